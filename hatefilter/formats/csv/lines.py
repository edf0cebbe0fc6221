"""A table's lines, held until the row that they belong to is settled."""

from collections.abc import Iterator

from hatefilter.formats.whole_lines import LongLine, WholeLines
from hatefilter.records import limits
from hatefilter.streams.encoding import decode_each

MOST_LINES_A_ROW = 200_000


class HeldLines:
    def __init__(self, blocks: WholeLines) -> None:
        self._blocks = iter(blocks)
        self.held: list[str] = []
        self.first_number = 1  # that of `held[0]`
        self.long_line: LongLine | None = None  # it follows those that are held

    def renew(self) -> bool:
        """Let go of all lines, and get the next. False at the end of the input."""
        self.first_number += len(self.held) + bool(self.long_line)
        self.held, self.long_line = [], None
        return self._get_more() or bool(self.long_line)

    def release(self, count: int) -> None:
        del self.held[:count]
        self.first_number += count

    def at_hand(self, start: int) -> Iterator[str]:
        return map(self.held.__getitem__, range(start, len(self.held)))

    def for_one_row(self, start: int) -> Iterator[str]:
        """As many as a row may have, waiting for them where need be."""
        size = 0
        for at in range(start, start + MOST_LINES_A_ROW):
            if size > limits.RECORD_BYTES or (at == len(self.held) and not self._get_more()):
                return
            size += len(self.held[at])
            yield self.held[at]

    def _get_more(self) -> bool:
        if self.long_line:
            return False
        block = next(self._blocks, None)
        if isinstance(block, bytes):
            self.held += decode_each(block.splitlines(keepends=True))
            return True
        self.long_line = block
        return False
