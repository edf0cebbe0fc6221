"""A stream of blocks as the file that a library's reader takes."""

from collections import deque
from collections.abc import Iterator
from typing import Final, TypeAlias

Part: TypeAlias = bytes | None
STOP: Final = None  # reads, once, as the end of the file
# Fewer bytes than this may give no output, and leave a reader waiting for more.
_LEAD_BYTES = 16 * 1024
# gzip asks for its header's fields by size, and takes a short one for damage.
_FIELD_BYTES = 8


class Feed:
    """A reader cannot pass a pause on, so its caller asks `runs_dry` between reads."""

    def __init__(self, parts: Iterator[Part]) -> None:
        self._parts = parts
        self._held: deque[memoryview | None] = deque()
        self._held_bytes = 0
        self._is_paused = False
        self.has_ended = False
        self.gave_nothing = False  # at the last read

    def read(self, size: int) -> bytes:
        while not self._held and self._pull():
            pass
        self.has_ended = not self._held
        part = self._take()
        self.gave_nothing = part is STOP
        if part is STOP:
            return b""
        if len(part) > size:
            self._put_back(part[size:])
        elif len(part) < size <= _FIELD_BYTES:
            return bytes(part) + self.read(size - len(part))
        return bytes(part[:size])

    def skip_zeros(self) -> bool:
        """Whether anything follows them."""
        while self._held or self._pull():
            if rest := bytes(self._take() or b"").lstrip(b"\0"):
                self._put_back(memoryview(rest))
                return True
        return False

    def runs_dry(self) -> bool:
        """Whether the source has paused, and the next read may have to wait for it."""
        while self._held_bytes < _LEAD_BYTES:
            if self._is_paused:
                return True
            if not self._pull():
                break
        return False

    def _take(self) -> memoryview | None:
        part = self._held.popleft() if self._held else STOP
        self._held_bytes -= len(part or b"")
        return part

    def _put_back(self, part: memoryview) -> None:
        self._held.appendleft(part)
        self._held_bytes += len(part)

    def _pull(self) -> bool:
        for part in self._parts:
            self._is_paused = part == b""
            if not self._is_paused:
                self._held.append(STOP if part is STOP else memoryview(part))
                self._held_bytes += len(part or b"")
            return True
        return False
