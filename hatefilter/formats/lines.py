"""Regroup byte blocks so that each ends at a line end."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from hatefilter.records import limits
from hatefilter.streams.blocks import BLOCK_BYTES, Blocks

_WORTH_AN_ARRAY = 8192


@dataclass(frozen=True)
class LongLine:
    """A line over the size limit. `blocks` streams all of it, and may be left unread."""

    start: bytes
    blocks: Blocks


def line_end_of(head: bytes) -> bytes:
    """LF, which covers CRLF, unless there are only bare CRs as on old Macs."""
    return b"\r" if b"\r" in head[:-1] and b"\n" not in head else b"\n"


def has_a_line(head: bytes) -> bool:
    return b"\n" in head or b"\r" in head[:-1]


def count_of(byte: bytes, content: bytes) -> int:
    if len(content) < _WORTH_AN_ARRAY:
        return content.count(byte)
    import numpy as np

    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord(byte)))


def in_blocks(content: bytes) -> Blocks:
    """What is made of a block this small stays in the processor's cache."""
    return (content[at : at + BLOCK_BYTES] for at in range(0, len(content), BLOCK_BYTES))


class WholeLines:
    def __init__(self, blocks: Blocks, line_end: bytes) -> None:
        self._blocks = blocks
        self.line_end = line_end
        self._held = bytearray()

    def __iter__(self) -> Iterator[bytes | LongLine]:
        for block in self._blocks:
            first_end = block.find(self.line_end)
            if len(self._held) + (len(block) if first_end < 0 else first_end) > limits.RECORD_BYTES:
                start = bytes(self._held[: limits.KEPT_OF_OVERSIZED])
                line = LongLine(start, self._rest_of_line(block))
                yield line
                deque(line.blocks, maxlen=0)
                block, self._held = bytes(self._held), bytearray()
            lines, line_end, rest = block.rpartition(self.line_end)
            if line_end:
                yield b"".join((self._held, lines, line_end))
                self._held.clear()
            self._held += rest
        if self._held:
            yield bytes(self._held)

    def split(self, block: bytes) -> list[bytes]:
        return block.removesuffix(self.line_end).split(self.line_end)

    def _rest_of_line(self, block: bytes | None) -> Blocks:
        """Leaves what follows the line in `_held`."""
        held, self._held = bytes(self._held), bytearray()
        yield held
        while block is not None:
            part, line_end, rest = block.partition(self.line_end)
            yield part
            if line_end:
                self._held += rest
                return
            block = next(self._blocks, None)
