"""Read JSONL, with a record or a page of them on each line, and JSON documents."""

import codecs
import re
from io import BytesIO

from hatefilter.formats.detect.json import JSON_SUFFIXES, JSONL_SUFFIXES, is_json, is_jsonl
from hatefilter.formats.format import Format, Head, LineReader, Reader
from hatefilter.formats.json.cursor import Cursor, CutOffError
from hatefilter.formats.json.document import DocumentReader
from hatefilter.formats.json.raw import is_value
from hatefilter.formats.json.template import Template, no_match
from hatefilter.formats.json.unpacker import Unpacker
from hatefilter.formats.json.writer import JsonlWriter
from hatefilter.formats.lines import LongLine, WholeLines, line_end_of
from hatefilter.records import limits
from hatefilter.records.batch import Collector, TextColumn
from hatefilter.records.replies import Place
from hatefilter.streams.blocks import Blocks

_PADDING = re.compile(rb"(?<!\0)\0++(?=\s*+(?:\{|$))")


def read_jsonl(lines: WholeLines, unpacker: Unpacker, template: Template, line: int = 1) -> int:
    """Return the number of the last line."""
    # With CR as the line end, a record may hold line feeds, which the full rules remove.
    has_shortcut = not unpacker.records_path and lines.line_end == b"\n"
    for block in lines:
        if isinstance(block, LongLine):
            _read_long_line(block, line, unpacker)
            line += 1
            continue
        # A stream finds line feeds twice as fast as `split`.
        each_line = BytesIO(block) if lines.line_end == b"\n" else lines.split(block)
        raws = list(map(bytes.strip, each_line))
        found = template.texts_in(raws) if has_shortcut else no_match(raws)
        _add_block(raws, found, line, unpacker)
        line += len(raws)
    return line - 1


def _add_block(raws: list[bytes], found: TextColumn, first_line: int, unpacker: Unpacker) -> None:
    """Runs of lines that fit the template go in as they are; the rest by the full rules."""
    start = 0
    for end in [*found.others, len(raws)]:
        if start < end:
            run = TextColumn(found.field, found.texts[start:end])
            lines = range(first_line + start, first_line + end)
            unpacker.collector.add_all(lines, raws[start:end], run)
        if end < len(raws):
            # Files joined with `cat` have byte-order marks in the middle.
            for raw in _between_nuls(raws[end].removeprefix(codecs.BOM_UTF8)):
                unpacker.add(raw, first_line + end, Place.LINE)
        start = end + 1


def _between_nuls(line: bytes) -> list[bytes]:
    """A crash leaves runs of NULs in a file, and the next record follows them on the same line."""
    if 0 not in line or is_value(line):
        return [line] if line else []
    return [raw for part in _PADDING.split(line) if (raw := part.strip())]


def _read_long_line(line: LongLine, number: int, unpacker: Unpacker) -> None:
    """It may be a page or a whole document, whose elements are each within the limit."""
    collector = unpacker.collector
    count_before = collector.count
    if line.start.lstrip(b" \t\r\n\0")[:1] in (b"{", b"[", b""):
        try:
            DocumentReader(Cursor(line.blocks, number), unpacker).read()
        except CutOffError:
            if collector.count > count_before:
                raise
    if collector.count == count_before:
        collector.reject(number, limits.TOO_LARGE, line.start)


class _JsonlReader(LineReader):
    def __init__(self, head: Head) -> None:
        super().__init__(head)
        self._template = Template(head.options.text_fields)

    def read_from(self, line: int, blocks: Blocks, collector: Collector) -> None:
        lines = WholeLines(blocks, line_end_of(self.head.content))
        unpacker = Unpacker(self.head.options, collector)
        self.lines_read = read_jsonl(lines, unpacker, self._template, line)


class _JsonReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        line_end = line_end_of(self.head.content)
        cursor = Cursor(block.replace(line_end, b"\n") for block in blocks)
        DocumentReader(cursor, Unpacker(self.head.options, collector)).read()


JSONL = Format(
    "jsonl",
    _JsonlReader,
    is_jsonl,
    writer=JsonlWriter,
    suffixes=JSONL_SUFFIXES,
    splits_at_lines=True,
)
JSON = Format("json", _JsonReader, is_json, suffixes=JSON_SUFFIXES)
