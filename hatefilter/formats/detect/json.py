"""Tell JSONL and JSON documents from their first bytes."""

import re

from hatefilter.formats.format import Head
from hatefilter.formats.json.columns import listed_rows
from hatefilter.formats.json.raw import is_value, parse
from hatefilter.formats.json.unpacker import Unpacker
from hatefilter.formats.options import ReadOptions
from hatefilter.records import names
from hatefilter.records.batch import gathered
from hatefilter.records.replies import Place

_OPENS_DOCUMENT = re.compile(
    rb'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[\[\]{]|$|"[^"]*"\s*[,\]]|null|[\d.]+\s*,))'
)
_SAMPLE_LINES = 200
JSONL_SUFFIXES, JSON_SUFFIXES = (".jsonl", ".ndjson"), (".json",)


def is_jsonl(head: Head) -> bool:
    """The file's suffix counts only where the content is neither JSON nor a table."""
    content, options = head.content, head.options
    lines = [line.lstrip(b"\0").rstrip(b" \t\0") for line in content.splitlines()[:_SAMPLE_LINES]]
    lines = [line for line in lines if line.strip()]
    if not lines:
        return True
    if is_json(head) and len(lines) == 1:
        if head.is_whole:
            return _is_one_record(lines[0].strip(), options)
        is_line = content.rstrip(b" \t").endswith((b"\n", b"\r")) and is_value(lines[0])
        return is_line and not _is_listing(lines[0].strip(), options)
    objects = sum(line.startswith(b"{") and line.endswith(b"}") for line in lines)
    is_mostly_objects = 2 * objects >= len(lines)
    if is_json(head):
        return is_value(lines[0]) or (is_mostly_objects and not content.lstrip().startswith(b"["))
    cells = re.split(rb"[,;|\t]", lines[0])
    is_header = any(names.rank(cell.decode("latin-1")) is not None for cell in cells)
    # A program's log line may pass for a header, but the rows of a table are no JSON objects.
    is_log_line = b" " in lines[0] and is_mostly_objects and any(map(_is_object, lines))
    if is_header and not (is_log_line or lines[0].endswith(b"}")):
        return False
    return is_mostly_objects or (
        head.suffix in JSONL_SUFFIXES + JSON_SUFFIXES and not options.text_fields
    )


def is_json(head: Head) -> bool:
    """True of most JSONL too."""
    return _OPENS_DOCUMENT.match(head.content) is not None


def _is_object(line: bytes) -> bool:
    return line.startswith(b"{") and is_value(line)


def _is_listing(line: bytes, options: ReadOptions) -> bool:
    value = parse(line)
    is_strings = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return is_strings or listed_rows(value, line, options.text_fields) is not None


def _is_one_record(line: bytes, options: ReadOptions) -> bool:
    """As against a document on one line, whose own fields do not come out."""
    if not is_value(line):
        return False
    records = gathered(lambda into: Unpacker(options, into).add(line, 1, Place.DOCUMENT)).records
    return (
        bool(records)
        and line.startswith(b"{")
        and line.startswith(records[0].data.partition(b"[")[0])
    )
