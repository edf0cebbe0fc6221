"""Tell the comment dumps in a folder or an archive from its other files."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePath

from hatefilter.errors import NoTextFieldError
from hatefilter.formats import looks
from hatefilter.formats.foreign import ForeignError, NotADumpError
from hatefilter.formats.registry import DUMP_SUFFIXES
from hatefilter.formats.source import Source
from hatefilter.records.prose import is_prose
from hatefilter.streams.compression import format_suffix

_OTHER_SUFFIXES = frozenset(
    """.md .rst .pdf .doc .docx .odt .rtf .epub .ppt .pptx .odp .html .htm .css .py .sh .yml .yaml
    .toml .ini .lock .md5 .sha256 .apk .vcf .ics .ttf .woff .woff2
    .png .jpg .jpeg .gif .webp .svg .ico .heic .bmp .tif .tiff
    .mp3 .mp4 .m4a .webm .mkv .mov .avi .3gp .ogg .opus .wav .aac .amr .flac .vtt .srt""".split()
)
_OTHER_NAMES = frozenset({"readme", "license", "licence", "changelog", "thumbs"})
# Programs and their logs have these suffixes too, so only these formats count under them.
_ONLY_AS = {".js": ("x-archive",), ".log": ("irc", "whatsapp", "lines")}
_MOST_TITLES = 3
_CHAT_NAME = re.compile(r"(?<![a-z])(?:chat|comments)", re.IGNORECASE)


def is_other_file(name: PurePath) -> bool:
    return format_suffix(name) in _OTHER_SUFFIXES or (
        name.stem.lower() in _OTHER_NAMES and name.suffix.lower() not in DUMP_SUFFIXES
    )


def open_if_dump(name: PurePath, open_source: Callable[[], Source]) -> Source | None:
    """A file that is named like a dump must be one; any other may turn out not to be."""
    suffix = format_suffix(name)
    is_chat = suffix in (".txt", ".log") and bool(_CHAT_NAME.search(name.name))
    try:
        source = open_source()
    except (NotADumpError, NoTextFieldError) as error:
        if suffix in DUMP_SUFFIXES or (is_chat and isinstance(error, NoTextFieldError)):
            raise
        return None
    except ForeignError:
        if suffix not in _ONLY_AS:
            raise
        return None
    is_dump = is_chat or suffix not in _ONLY_AS or source.format in _ONLY_AS[suffix]
    return source if is_dump else None


def may_hold_comments(cells: Iterable[str]) -> bool:
    """For a member or sheet whose text was not found: a title or two is no reason to fail."""
    phrases = enumerate(filter(is_prose, cells), 1)
    return any(count > _MOST_TITLES or looks.is_sentence(cell) for count, cell in phrases)
