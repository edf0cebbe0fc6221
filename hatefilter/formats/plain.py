"""Plain text, a comment a line."""

from hatefilter.formats.format import Format, LineReader
from hatefilter.formats.json.raw import to_json
from hatefilter.formats.lines import LongLine, WholeLines, line_end_of
from hatefilter.records import limits
from hatefilter.records.batch import Collector, TextColumn
from hatefilter.records.text import texts_of
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.encoding import decode


class _PlainReader(LineReader):
    def read_from(self, line: int, blocks: Blocks, collector: Collector) -> None:
        lines = WholeLines(blocks, line_end_of(self.head.content))
        for block in lines:
            if isinstance(block, LongLine):
                collector.reject(line, limits.TOO_LARGE, block.start)
                line += 1
                continue
            raws = lines.split(block)
            numbers = [number for number, raw in enumerate(raws, line) if raw.strip()]
            said = [decode(raw.removesuffix(b"\r")) for raw in raws if raw.strip()]
            records = [to_json({"text": text}) for text in said]
            collector.add_all(numbers, records, TextColumn("text", texts_of(said)))
            line += len(raws)


LINES = Format("lines", _PlainReader)
