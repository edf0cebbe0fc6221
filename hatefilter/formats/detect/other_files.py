"""Tell the comment dumps in a folder or an archive from its other files."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Protocol, TypeVar

from hatefilter.formats.detect.foreign import ForeignError, NoTableError, NotADumpError
from hatefilter.formats.registry import DUMP_SUFFIXES
from hatefilter.records.batch import Batch
from hatefilter.records.prose import has_clause, is_full_sentence, is_prose, names_notes
from hatefilter.records.table import Table
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.compression import format_suffix
from hatefilter.streams.encoding import decode

_OTHER_SUFFIXES = frozenset(
    """.md .rst .pdf .doc .docx .odt .rtf .epub .ppt .pptx .odp .html .htm .css .py .sh .yml .yaml
    .toml .ini .lock .md5 .sha256 .apk .vcf .ics .ttf .woff .woff2
    .png .jpg .jpeg .gif .webp .svg .ico .heic .bmp .tif .tiff
    .mp3 .mp4 .m4a .webm .mkv .mov .avi .3gp .ogg .opus .wav .aac .amr .flac .vtt .srt""".split()
)
_OTHER_NAMES = frozenset(
    "readme license licence copying notice changelog makefile dockerfile thumbs".split()
)
# Programs and their logs have these suffixes too, so only these formats count under them.
_ONLY_AS = {".js": ("x-archive",), ".log": ("irc", "whatsapp", "lines")}
_PLAIN_SUFFIXES = ("", ".txt", ".text")
_CHAT_NAME = re.compile(r"(?<![a-z])(?:chat|comments)", re.IGNORECASE)
_PARQUET_INDEXES = ("_metadata", "_common_metadata")
# A log level, or the mark of a remark in code.
_IS_A_PROGRAMS = re.compile(
    r'\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b|"level"|^\s*(?:#|//|--|/?\*)'
).search
_TALK_SHARE = 0.1
_MARKUP = re.compile(r"<(?:script|style)\b.*?(?:</(?:script|style)>|\Z)|<[^<>]*>", re.I | re.DOTALL)
_PAGE_BYTES = 1024 * 1024  # its styles may come first
_TALK = "(?<![a-z])(?:chat|comment|conversation|message|post|repl[iy]|review|thread|tweet)"
_names_talk = re.compile(_TALK, re.I).search
_marks_talk = re.compile(rf"""\sclass=["']?[\w -]{{0,200}}?{_TALK}""", re.I).search
# These only show the dumps beside them: X's, Takeout's, Meta's, and that of `hatefilter report`.
_VIEWER_NAMES = frozenset({"your archive", "archive_browser", "start_here"})
_OWN_TITLE = "<title>hatefilter review</title>"


class Opened(Protocol):
    """An input whose format is known: a `Source`."""

    format: str
    table: Table | None
    has_parts: bool
    is_empty: bool

    @property
    def first_lines(self) -> list[str]: ...

    def read(self, deliver: Callable[[Batch], None]) -> None: ...


Input = TypeVar("Input", bound=Opened)


def is_other_file(name: PurePath) -> bool:
    return format_suffix(name) in _OTHER_SUFFIXES or (
        name.stem.lower() in _OTHER_NAMES and name.suffix.lower() not in DUMP_SUFFIXES
    )


def is_page(name: PurePath) -> bool:
    """Of HTML, and no readme or viewer."""
    is_known = name.stem.lower() in _OTHER_NAMES | _VIEWER_NAMES
    return name.suffix.lower() in (".html", ".htm") and not is_known


def has_json_twin(page: Path) -> bool:
    """An export in both formats. Telegram's has `messages.html` and `result.json`."""
    stems = [page.stem, "result"] if page.stem.startswith("messages") else [page.stem]
    return any(os.path.isfile(page.with_name(f"{stem}.json")) for stem in stems)


def refuse_page_of_talk(name: PurePath, blocks: Blocks, is_in_folder: bool = False) -> None:
    """Telegram, Facebook and Takeout export messages as HTML too.

    A folder holds articles and help pages as well, so there its name or its markup must agree.
    """
    start = b""
    while len(start) < _PAGE_BYTES and (block := next(blocks, None)) is not None:
        start += block
    page = decode(start)
    if _OWN_TITLE in page or (is_in_folder and not (_names_talk(name.stem) or _marks_talk(page))):
        return
    if may_hold_comments(name, _MARKUP.sub("\n", page).splitlines()):
        raise ForeignError(
            "this HTML page may hold comments, and hatefilter does not read HTML. Export them as "
            "JSON or CSV; if it holds none, scan the other files without it."
        )


def open_if_dump(name: PurePath, open_source: Callable[[], Input]) -> Input | None:
    """A file that is named like a dump, or reads like one, must be one. Others need not."""
    suffix = format_suffix(name)
    is_chat = suffix in (".txt", ".log") and bool(_CHAT_NAME.search(name.name))
    try:
        source = open_source()
    except NoTableError as error:
        if suffix in DUMP_SUFFIXES or is_chat or may_hold_comments(name, error.lines):
            raise
        return None
    except NotADumpError:
        if suffix in DUMP_SUFFIXES:
            raise
        return None
    except ForeignError:
        if suffix == ".js" or (suffix == ".log" and not is_chat):
            return None
        raise
    if source.format == "parquet" and name.name in _PARQUET_INDEXES:
        return None
    is_dump = is_chat or suffix not in _ONLY_AS or source.format in _ONLY_AS[suffix]
    return source if is_dump or may_hold_comments(name, source.first_lines) else None


def may_hold_comments(name: PurePath, lines: Sequence[str]) -> bool:
    """For a file whose text was not found. Its name says only how much prose that takes."""
    suffix = format_suffix(name)
    if suffix in DUMP_SUFFIXES or suffix in _PLAIN_SUFFIXES:
        if len(lines) == 1:  # this may be the folder's label
            return is_prose(lines[0]) and not names_notes(name.stem)
        return any(
            is_prose(cell) if at else is_full_sentence(cell)  # a header has phrases too
            for at, line in enumerate(lines)
            for cell in re.split(r"[,;|\t]", line)
        )
    # Programs and their logs have some sentences too.
    talk = [line for line in lines if has_clause(line) and not _IS_A_PROGRAMS(line)]
    return suffix != ".js" and len(talk) > _TALK_SHARE * sum(map(is_prose, lines))
