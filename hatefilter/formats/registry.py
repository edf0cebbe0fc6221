"""Every format that hatefilter reads or writes."""

import re
from dataclasses import replace
from pathlib import PurePath

from hatefilter.errors import UsageError
from hatefilter.formats.archives import TAR, ZIP
from hatefilter.formats.chat import IRC, WHATSAPP
from hatefilter.formats.csv.format import CSV
from hatefilter.formats.format import Format, Head
from hatefilter.formats.json.format import JSON, JSONL
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.parquet import PARQUET
from hatefilter.formats.plain import LINES
from hatefilter.formats.x_archive import X_ARCHIVE
from hatefilter.formats.xlsx import XLSX
from hatefilter.formats.xml import DISQUS, WORDPRESS
from hatefilter.streams.compression import format_suffix

# Magic and sniffers are tried in this order. A workbook is a zip too, a chat's time stamp may open
# like a JSON array, and CSV's sniffer takes any text.
FORMATS = (
    PARQUET,
    XLSX,
    ZIP,
    TAR,
    WORDPRESS,
    DISQUS,
    X_ARCHIVE,
    WHATSAPP,
    IRC,
    JSONL,
    JSON,
    CSV,
    LINES,
)

# Their sniffers also take what is no format of ours, by its suffix or for want of a better.
CATCH_ALLS = (JSONL, JSON, CSV)

BY_NAME = {each.name: each for each in FORMATS}
INPUT_NAMES = tuple(name for each in FORMATS for name in (each.name, *each.presets))
OUTPUT_NAMES = tuple(each.name for each in FORMATS if each.writer)
DUMP_SUFFIXES = frozenset(suffix for each in FORMATS for suffix in each.suffixes)
BINARY_SUFFIXES = frozenset(suffix for each in FORMATS if each.magic for suffix in each.suffixes)
_OTHER_SPREADSHEETS = frozenset({".xls", ".xlsm", ".ods"})


def binary_format(content: bytes, options: ReadOptions) -> Format | None:
    """Magic overrules `--from`, which may be meant for other inputs or an archive's members."""
    found = (each for each in FORMATS if each.magic and re.match(each.magic, content, re.DOTALL))
    return next(found, BY_NAME[str(options.format)] if is_binary(options.format) else None)


def text_format(head: Head) -> Format:
    if head.options.format:
        return BY_NAME[head.options.format]
    return next(each for each in FORMATS if each.sniff and each.sniff(head))


def is_binary(name: str | None) -> bool:
    return name in BY_NAME and BY_NAME[name].magic is not None


def written_as(input_format: str, to_stdout: bool = False) -> str:
    """Where no format is asked for. Stdout then gets text, which a person or a pipe can read."""
    is_kept = input_format in OUTPUT_NAMES and not (to_stdout and is_binary(input_format))
    return input_format if is_kept else JSONL.name


def format_implied_by(path: PurePath | None) -> str | None:
    """The output format that a file's name asks for."""
    suffix = format_suffix(path) if path else None
    return next((name for name in OUTPUT_NAMES if suffix in BY_NAME[name].suffixes), None)


def format_for_output(path: PurePath | None) -> str | None:
    """As `format_implied_by`, but `.json` gets the kind of JSON that can be streamed."""
    suffix = format_suffix(path) if path else None
    name = JSONL.name if suffix in JSON.suffixes else format_implied_by(path)
    if not name and suffix in DUMP_SUFFIXES | _OTHER_SPREADSHEETS:
        raise UsageError(
            f"{path}: hatefilter writes no {suffix} files. End the name in .jsonl, .csv, .tsv, "
            ".xlsx or .parquet, and add .gz to compress it."
        )
    return name


def without_preset(options: ReadOptions) -> ReadOptions:
    for each in FORMATS:
        if preset := each.presets.get(options.format or ""):
            return replace(preset(options), format=each.name)
    return options


def read_options(
    text_fields: list[str] | None,
    records: str | None,
    format_: str | None,
    encoding: str | None,
    delimiter: str | None,
    no_header: bool = False,
) -> ReadOptions:
    if format_ is not None and format_ not in INPUT_NAMES:
        raise UsageError(f"unknown format {format_!r}. Choose from {', '.join(INPUT_NAMES)}.")
    if delimiter in ("tab", "\\t"):
        delimiter = "\t"
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise UsageError("--delimiter takes one character other than a quote, or the word tab.")
    if encoding:
        try:
            "".encode(encoding)  # refuses the codecs that are not for text too
        except (LookupError, UnicodeError):
            raise UsageError(
                f"unknown --encoding {encoding!r}. Try utf-8, utf-16 or cp1252."
            ) from None
    return without_preset(
        ReadOptions(tuple(text_fields or ()), records, format_, encoding, delimiter, no_header)
    )
