"""Refuse files that are in none of our formats, saying what they are."""

import re
from collections.abc import Sequence

from hatefilter.errors import InputError, NoTextFieldError

_AS_CSV = "Save the sheet as xlsx or CSV UTF-8 and scan that"
_UNPACK = "Unpack it and scan the files inside"
_CONVERT = "Convert it to JSONL or CSV first"
# These may well hold comments.
_DATA = (
    (rb"PK\x03\x04", "an OpenDocument file, such as a spreadsheet (ods)", _AS_CSV),
    (
        rb"\xd0\xcf\x11\xe0",
        "an old (xls) or password-protected workbook, or other Office file",
        _AS_CSV,
    ),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or rar archive", _UNPACK),
    (rb"ARROW1\x00|Obj\x01", "an Arrow or Avro file", _CONVERT),
    (rb"SQLite format 3\x00", "an SQLite database", "Export the comments table as CSV"),
    (
        rb"\x1f\x8b|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18",
        "compressed twice, or with lz4",
        "Decompress it first",
    ),
)
_OTHER = (
    (rb"%PDF-", "a PDF document"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", "an image (binary)"),
)
_TEXT = (
    (
        rb"(?:From \S+ [^\n]*\d:\d\d[^\n]*\n[\w-]+:"
        rb"|(?i:Return-Path|Received|Delivered-To|MIME-Version): )",
        "a mailbox (mbox) or an email",
        _CONVERT,
    ),
    (
        rb"={20,}\s+(?:Guild|Server): ",
        "DiscordChatExporter's plain text",
        "Export the channel as JSON, which tells messages from link previews",
    ),
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_BINARY_CONTROL_SHARE = 0.05
_STRAY_CONTROLS = 3
_SAMPLE_BYTES = 4096
_UTF16_SAMPLE_BYTES, _UTF16_ZERO_SHARE = 64, 0.35
_BINARY = "this is a binary file. Give JSONL, JSON or CSV; if it is text, name its --encoding."


class ForeignError(InputError):
    """The input may hold comments, in a format that is not read."""


class NotADumpError(InputError):
    """The input is plainly something other than comments."""


class NoTableError(NoTextFieldError):
    """The input is text, but in no format of ours. Its first lines tell whether that matters."""

    lines: Sequence[str] = ()


def _refuse_any_of(formats: tuple[tuple[bytes, str, str], ...], head: bytes) -> None:
    for pattern, name, remedy in formats:
        if re.match(pattern, head, re.DOTALL):
            raise ForeignError(f"this is {name}, which hatefilter does not read. {remedy}.")


def refuse_known_binary(head: bytes) -> None:
    _refuse_any_of(_DATA, head)
    for pattern, name in _OTHER:
        if re.match(pattern, head, re.DOTALL):
            raise NotADumpError(f"this is {name}. Give JSONL, JSON or CSV.")


def refuse_binary_like_utf16(head: bytes) -> None:
    """Binary data may open with one zero too, and decoded as UTF-16 it would pass for text."""
    sample = head[:_UTF16_SAMPLE_BYTES]
    if sample.count(0) < _UTF16_ZERO_SHARE * len(sample):
        raise NotADumpError(_BINARY)


def refuse_other_text(head: bytes) -> None:
    """`head` is UTF-8 by now, so UTF-16's zero bytes do not count."""
    sample = head[:_SAMPLE_BYTES].lstrip()
    _refuse_any_of(_TEXT, sample)
    if re.match(rb"<!doctype html|<html", sample, re.IGNORECASE):
        raise NotADumpError("this is an HTML page. Export the comments as JSON or CSV.")
    if re.match(rb"<\?xml|<!--|<[A-Za-z][\w:.-]*[\s>]", sample):
        if b"<?xml " in sample[1:] and not sample.startswith(b"<?xml"):
            raise ForeignError(
                "something stands before the XML's start, such as a server's warning. "
                "Remove all that precedes <?xml and scan again."
            )
        raise ForeignError(f"this is XML, but no export of WordPress or Disqus. {_CONVERT}.")
    if len(_CONTROL.findall(sample)) > _STRAY_CONTROLS + _BINARY_CONTROL_SHARE * len(sample):
        raise NotADumpError(_BINARY)
