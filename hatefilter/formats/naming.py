"""Check what the user says about an input."""

import codecs

from hatefilter.errors import UsageError
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.registry import INPUT_NAMES, without_preset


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
            "".encode(codecs.lookup(encoding).name)
        except (LookupError, UnicodeError):
            raise UsageError(
                f"unknown --encoding {encoding!r}. Try utf-8, utf-16 or cp1252."
            ) from None
    return without_preset(
        ReadOptions(tuple(text_fields or ()), records, format_, encoding, delimiter, no_header)
    )
