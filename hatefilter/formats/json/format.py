"""JSONL and JSON documents, as the registry lists them."""

from hatefilter.formats.format import Format, Reader
from hatefilter.formats.json.cursor import Cursor
from hatefilter.formats.json.document import DocumentReader
from hatefilter.formats.json.lines import read_jsonl
from hatefilter.formats.json.nesting import Unpacker
from hatefilter.formats.json.sniffer import JSON_SUFFIXES, JSONL_SUFFIXES, is_json, is_jsonl
from hatefilter.formats.json.writer import JsonlWriter
from hatefilter.formats.whole_lines import WholeLines, line_end_of
from hatefilter.records.batch import Collector
from hatefilter.streams.blocks import Blocks


class _JsonlReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        lines = WholeLines(blocks, line_end_of(self.head.content))
        self.lines_read = read_jsonl(lines, Unpacker(self.head.options, collector))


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
