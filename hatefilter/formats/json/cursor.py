"""Step through JSON by its brackets alone, handing out each value's own bytes.

A streaming parser would rewrite numbers and give up at the first bad element. This finds where
a value ends without judging it, so a bad one costs only itself.
"""

import re
from collections.abc import Iterable, Iterator

from hatefilter.errors import InputError
from hatefilter.records import limits

# A string also ends at a line end, where none may be: that recovers from a lost quote.
_STRING_BODY = rb'(?:[^"\\\n]++|\\.)*+'
_IN_STRING = re.compile(_STRING_BODY, re.DOTALL)
_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"' + _STRING_BODY + rb'["\n])*+', re.DOTALL)
_STRING = re.compile(rb'"' + _STRING_BODY + rb'["\n]', re.DOTALL)
_WHOLE_STRINGS = re.compile(rb'(?:[^"]++|' + _STRING.pattern + rb")*+", re.DOTALL)
_BRACKET_RUN = re.compile(rb"[\[{]+|[\]}]+")
_BARE = re.compile(rb'[^,:\[\]{}"\n]*')
_SPACE = re.compile(rb"[ \t\r\n\0]*")


class CutOffError(InputError):
    def __init__(self, line: int) -> None:
        super().__init__(
            f"the JSON is cut off (truncated), or a bracket or quote after line {line} never "
            "closes. "
            "Export or download it again."
        )


class Cursor:
    def __init__(self, blocks: Iterable[bytes], line: int = 1) -> None:
        self._blocks = iter(blocks)
        self._buffer = b""
        self.at = 0
        self._line, self._counted_to = line, 0

    @classmethod
    def in_parsed(cls, raw: bytes) -> "Cursor":
        """At the start of a value that the parser took, which allows a line feed in a string."""
        cursor = cls([raw.replace(b"\n", b" ")])
        cursor.peek()
        return cursor

    @property
    def line(self) -> int:
        self._line += self._buffer.count(b"\n", self._counted_to, self.at)
        self._counted_to = self.at
        return self._line

    def peek(self) -> bytes:
        """The next byte after any white space; empty at the end."""
        while True:
            self.at = _end_of(_SPACE, self._buffer, self.at)
            if self.at < len(self._buffer) or not self._fill():
                return self._buffer[self.at : self.at + 1]

    def preview(self) -> bytes:
        return self._buffer[self.at : self.at + limits.KEPT_OF_OVERSIZED]

    def take(self) -> bytes | None:
        """The next value; None, without moving, if it is over the size limit."""
        end = self._find_end(discard=False)
        if end is None or end - self.at > limits.RECORD_BYTES:
            return None
        value, self.at = self._buffer[self.at : end], end
        return value

    def skip(self) -> None:
        """Pass a value of any size in bounded memory."""
        self.at = self._find_end(discard=True) or self.at

    def items(self) -> Iterator[None]:
        """Enter an array or object, and stop before each element or member to have it read."""
        self.at += 1
        while (byte := self.peek()) not in (b"]", b"}"):
            if not byte:
                raise CutOffError(self.line)
            if byte == b",":
                self.at += 1
            else:
                yield
        self.at += 1

    def take_key(self) -> bytes:
        """A member's key, with its quotes; moves on to the value."""
        if (key := self.take()) is None:
            self.skip()
        if self.peek() == b":":
            self.at += 1
        if not self.peek():
            raise CutOffError(self.line)
        return key or b'""'

    def _find_end(self, discard: bool) -> int | None:
        at, depth = self.at + 1, 0
        first = self._buffer[self.at : at]
        in_string, is_bare = first == b'"', first not in b'"[{'
        if not in_string and not is_bare:
            depth = 1
        while True:
            buffer = self._buffer
            if depth > limits.NESTING and not in_string:
                at, depth = _leap(buffer, at, depth)
            at = _end_of(_BARE if is_bare else _IN_STRING if in_string else _TO_BRACKET, buffer, at)
            byte = buffer[at : at + 1]
            if not byte or (in_string and byte == b"\\"):
                if discard:
                    self.at = at
                elif at - self.at > limits.RECORD_BYTES:
                    return None
                ahead = at - self.at
                if not self._fill():
                    if is_bare:
                        return at
                    raise CutOffError(self.line)
                at = self.at + ahead
            elif is_bare:
                return at
            elif in_string or byte == b'"':
                at, in_string = at + 1, not in_string
            else:
                run = _end_of(_BRACKET_RUN, buffer, at) - at
                step = run if byte in b"[{" else -min(run, depth)
                at, depth = at + abs(step), depth + step
            if not (depth or in_string or is_bare):
                return at

    def _fill(self) -> bool:
        block = next(filter(None, self._blocks), None)
        if block is None:
            return False
        self._line, self._counted_to = self.line, 0
        self._buffer, self.at = self._buffer[self.at :] + block, 0
        return True


def _leap(buffer: bytes, at: int, depth: int) -> tuple[int, int]:
    """Fewer bytes than `depth` cannot close the value, so their brackets need only be counted."""
    match = _WHOLE_STRINGS.match(buffer, at, at + depth - 1)
    end = match.end() if match else at
    bare = _STRING.sub(b"", buffer[at:end])
    return end, depth + sum(map(bare.count, b"[{")) - sum(map(bare.count, b"]}"))


def _end_of(pattern: re.Pattern[bytes], buffer: bytes, at: int) -> int:
    match = pattern.match(buffer, at)
    return match.end() if match else at
