"""Cut an input into blocks of whole records, which any process can read by itself.

The cuts follow from the bytes alone, and a block is read the same wherever that is done.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from hatefilter.errors import InputError
from hatefilter.formats.format import SAMPLE_BYTES, LineReader
from hatefilter.formats.lookahead import Lookahead, may_carry_context
from hatefilter.records import limits
from hatefilter.records.batch import Batch, Collector
from hatefilter.streams.blocks import PAUSE, Blocks

MOST_LINES, MOST_BYTES = 8192, 2 * 1024 * 1024
_LEAST_LINE_BYTES, _WIDE_LINE_BYTES = 100, 500
_PROBED_BYTES = 16 * 1024  # of each block, for context that starts late


@dataclass(frozen=True)
class Block:
    name: str  # the input's
    reader: LineReader
    first_line: int
    content: bytes
    line_count: int

    @property
    def size(self) -> int:
        """Its bytes, but short lines cost more, and wide ones are mostly fields that go unread."""
        if len(self.content) > _WIDE_LINE_BYTES * self.line_count:
            return len(self.content) // 2
        return max(len(self.content), _LEAST_LINE_BYTES * self.line_count)

    def read(self, records_before: int = 0) -> Iterator[Batch]:
        """Usually one batch. Those before an error still come."""
        batches, error = self.unsettled(records_before)
        if not self.reader.head.options.text_fields and any(b.has_several_texts for b in batches):
            unsettled, batches = batches, []
            lookahead = Lookahead(self.reader.table, batches.append)
            for batch in unsettled:
                lookahead.add(batch)
            lookahead.flush()
        yield from (replace(batch, is_settled=True) for batch in batches)
        if error:
            raise error

    def unsettled(self, records_before: int = 0) -> tuple[list[Batch], InputError | None]:
        """With all their texts, context included."""
        batches: list[Batch] = []
        collector = Collector(self.name, batches.append, records_before)
        try:
            self.reader.read_block(self.first_line, self.content, collector)
        except InputError as error:
            return batches, error
        finally:
            collector.flush()
        return batches, None

    def opens_with_context(self, within_bytes: int) -> bool:
        if self.reader.head.options.text_fields:
            return False
        end = self.content.find(b"\n", within_bytes) + 1 or self.content.rfind(b"\n") + 1
        batches, _ = replace(self, content=self.content[:end]).unsettled()
        return any(
            may_carry_context(self.reader.table, record)
            for batch in batches
            if batch.has_several_texts
            for record in batch.records
        )


class Cutter:
    """It stops where a block would see too little: at context, bad quotes or a huge line."""

    def __init__(self, name: str, reader: LineReader, deliver: Callable[[Block], None]) -> None:
        self._name, self._reader, self._deliver = name, reader, deliver
        self._held, self._most_bytes = bytearray(), min(MOST_BYTES, limits.RECORD_BYTES)
        self.line = 1  # the first that is in no block
        self.latest: deque[Block] = deque()  # whoever reads on can still have these in view
        self._latest_bytes = 0

    def cut(self, blocks: Blocks) -> Blocks | None:
        """Return what is left of the input, if any."""
        head = self._reader.head
        if not head.is_whole and self._block(head.content).opens_with_context(SAMPLE_BYTES):
            return blocks
        while True:
            try:
                block = next(blocks)
            except StopIteration:
                break
            except InputError as error:  # the records before the damage are still worth having
                return chain([bytes(self._held)], _failing(error))
            self._held += block
            if not self._cut_held(self._most_bytes if block else 1):
                return chain([bytes(self._held)], [] if block else [PAUSE], blocks)
        if self._held and not self._held.endswith(b"\n"):
            self._held += b"\n"
        return None if self._cut_held(1) else iter([bytes(self._held)])

    def _cut_held(self, fewest_bytes: int) -> bool:
        """False if the rest cannot be cut."""
        while len(self._held) >= fewest_bytes:
            if not (lines := _first_lines(self._held, self._most_bytes)):
                return len(self._held) < self._most_bytes
            block = self._block(lines[: self._reader.end_of_records(lines)])
            if not block.content or (self.latest and block.opens_with_context(_PROBED_BYTES)):
                return False
            del self._held[: len(block.content)]
            self.line += block.line_count
            self.latest.append(block)
            self._latest_bytes += len(block.content)
            while self._latest_bytes > MOST_BYTES:
                self._latest_bytes -= len(self.latest.popleft().content)
            self._deliver(block)
        return True

    def _block(self, content: bytes) -> Block:
        return Block(
            self._name, self._reader, self.line, content, self._reader.count_lines(content)
        )


def _failing(error: InputError) -> Blocks:
    raise error
    yield


def _first_lines(held: bytearray, most_bytes: int) -> bytes:
    import numpy as np

    ends = np.flatnonzero(np.frombuffer(held, np.uint8)[:most_bytes] == ord("\n"))[:MOST_LINES]
    return bytes(memoryview(held)[: ends[-1] + 1]) if len(ends) else b""
