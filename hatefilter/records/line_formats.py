"""The formats with one value a line: JSONL and plain text."""

import codecs

from hatefilter.records import limits
from hatefilter.records.batch import Collector
from hatefilter.records.cursor import Cursor, CutOffError
from hatefilter.records.document import DocumentReader
from hatefilter.records.encoding import decode
from hatefilter.records.finder import find_texts
from hatefilter.records.lines import LongLine, WholeLines
from hatefilter.records.nesting import Place, Unpacker
from hatefilter.records.raw_json import on_one_line, to_json
from hatefilter.records.template import Template


def read_jsonl(lines: WholeLines, unpacker: Unpacker) -> int:
    """Return the number of lines."""
    number, template, collector = 0, Template(unpacker.fields), unpacker.collector
    for block in lines:
        if isinstance(block, LongLine):
            number += 1
            _read_long_line(block, number, unpacker)
            continue
        raws = list(map(bytes.strip, lines.split(block)))
        found = [None] * len(raws) if unpacker.records_path else template.texts_in(raws)
        for raw, texts in zip(raws, found, strict=True):
            number += 1
            if texts:
                collector.add(number, on_one_line(raw), texts)
            # Files joined with `cat` have byte-order marks in the middle.
            elif raw := raw.removeprefix(codecs.BOM_UTF8):
                unpacker.add(raw, number, Place.LINE)
    return number


def _read_long_line(line: LongLine, number: int, unpacker: Unpacker) -> None:
    """It may be a page or a whole document, whose elements are each within the limit."""
    collector = unpacker.collector
    count_before = collector.count
    if line.start.lstrip()[:1] in (b"{", b"["):
        try:
            DocumentReader(Cursor(line.blocks, number), unpacker).read()
        except CutOffError:
            if collector.count > count_before:
                raise
    if collector.count == count_before:
        collector.reject(number, limits.TOO_LARGE, line.start)


def read_plain_lines(lines: WholeLines, collector: Collector) -> None:
    number = 0
    for block in lines:
        if isinstance(block, LongLine):
            number += 1
            collector.reject(number, limits.TOO_LARGE, block.start)
            continue
        for line in lines.split(block):
            number += 1
            if line.strip():
                record = {"text": decode(line.removesuffix(b"\r"))}
                collector.add(number, to_json(record), find_texts(record, is_flat=True))
