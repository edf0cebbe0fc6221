"""Tell and read JSONL, with a record or a page of them on each line, and JSON documents."""

import codecs
import re
from io import BytesIO

from hatefilter.formats.format import Format, Head, LineReader, Reader
from hatefilter.formats.json.cursor import Cursor, CutOffError
from hatefilter.formats.json.document import DocumentReader
from hatefilter.formats.json.raw import is_value, parse
from hatefilter.formats.json.rows import listed_rows
from hatefilter.formats.json.template import Template, no_match
from hatefilter.formats.json.unpacker import Unpacker
from hatefilter.formats.json.writer import JsonlWriter
from hatefilter.formats.lines import LongLine, WholeLines, line_end_of
from hatefilter.formats.options import ReadOptions
from hatefilter.records import limits, names
from hatefilter.records.batch import Collector, TextColumn, gathered
from hatefilter.records.replies import Place
from hatefilter.streams.blocks import Blocks

_PADDING = re.compile(rb"(?<!\0)\0++(?=\s*+(?:\{|$))")
_OPENS_DOCUMENT = re.compile(
    rb'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[\[\]{]|$|"[^"]*"\s*[,\]]|null|[\d.]+\s*,))'
)
_SAMPLE_LINES = 200
JSONL_SUFFIXES, JSON_SUFFIXES = (".jsonl", ".ndjson"), (".json",)


def read_jsonl(lines: WholeLines, unpacker: Unpacker, template: Template, line: int) -> None:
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
        read_jsonl(lines, unpacker, self._template, line)


class _JsonReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        line_end = line_end_of(self.head.content)
        cursor = Cursor(block.replace(line_end, b"\n") for block in blocks)
        DocumentReader(cursor, Unpacker(self.head.options, collector)).read()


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


JSONL = Format("jsonl", _JsonlReader, is_jsonl, writer=JsonlWriter, suffixes=JSONL_SUFFIXES)
JSON = Format("json", _JsonReader, is_json, suffixes=JSON_SUFFIXES)
