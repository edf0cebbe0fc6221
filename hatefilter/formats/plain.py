"""Plain text, a comment a line."""

from hatefilter.formats.format import Format, Reader
from hatefilter.formats.json.raw import to_json
from hatefilter.formats.lines import LongLine, WholeLines, line_end_of
from hatefilter.records import limits
from hatefilter.records.batch import Collector
from hatefilter.records.finder import find_texts
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.encoding import decode


class _PlainReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        lines = WholeLines(blocks, line_end_of(self.head.content))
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
                    collector.add(number, to_json(record), find_texts(record))


LINES = Format("lines", _PlainReader)
