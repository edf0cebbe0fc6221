"""Tell an input's format from its first bytes."""

import re

from hatefilter.formats.json.nesting import Place, Unpacker
from hatefilter.formats.json.raw import MalformedError, parse
from hatefilter.formats.options import ReadOptions
from hatefilter.records import names
from hatefilter.records.batch import Batch, Collector

_OPENS_DOCUMENT = re.compile(
    rb'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[\[\]{]|$|"[^"]*"\s*[,\]]|null|[\d.]+\s*,))'
)
_SAMPLE_LINES = 200
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def detect_format(head: bytes, is_whole: bool, suffix: str, options: ReadOptions) -> str:
    """`jsonl`, `json` or `csv`. The file's suffix counts only where the content is none of them."""
    lines = [line.rstrip() for line in head.splitlines()[:_SAMPLE_LINES] if line.strip()]
    if not lines:
        return "jsonl"
    is_json = _OPENS_DOCUMENT.match(head) is not None
    if is_json and len(lines) == 1:
        if is_whole:
            return "jsonl" if _is_one_record(lines[0].strip(), options) else "json"
        return (
            "jsonl"
            if head.rstrip(b" \t").endswith((b"\n", b"\r")) and _is_value(lines[0])
            else "json"
        )
    objects = sum(line.startswith(b"{") and line.endswith(b"}") for line in lines)
    if is_json:
        is_array = head.lstrip().startswith(b"[")
        return (
            "jsonl"
            if _is_value(lines[0]) or (not is_array and 2 * objects >= len(lines))
            else "json"
        )
    is_header = any(
        names.rank(cell.decode("latin-1")) is not None for cell in re.split(rb"[,;|\t]", lines[0])
    )
    if is_header and not lines[0].endswith(b"}"):
        return "csv"
    return (
        "jsonl"
        if (objects and 2 * objects >= len(lines))
        or (suffix in _JSON_SUFFIXES and not options.text_fields)
        else "csv"
    )


def _is_value(line: bytes) -> bool:
    try:
        parse(line)
    except MalformedError:
        return False
    return True


def _is_one_record(line: bytes, options: ReadOptions) -> bool:
    """As against a document on one line, whose own fields do not come out."""
    if not _is_value(line):
        return False
    batches: list[Batch] = []
    collector = Collector("", batches.append)
    Unpacker(options, collector).add_parsed(parse(line), line, 1, Place.DOCUMENT)
    collector.flush()
    records = batches[0].records if batches else []
    return (
        bool(records)
        and line.startswith(b"{")
        and line.startswith(records[0].data.partition(b"[")[0])
    )
