"""Cut a JSON value into its records, in one pass over its bytes."""

from collections.abc import Iterable
from typing import Any

import msgspec

from hatefilter.formats.json.cursor import Cursor
from hatefilter.formats.json.raw import to_json
from hatefilter.records.finder import Texts, Unfolded
from hatefilter.records.layer import Layer
from hatefilter.records.replies import Place, Splitter

_KEY_FIELD = "_key"


class Piece(msgspec.Struct, gc=False):
    line: int
    raw: bytes
    texts: Texts = None
    is_object: bool = True


def cut(
    value: Any, layer: Layer | None, raw: bytes, line: int, place: Place, splitter: Splitter
) -> list[Piece]:
    """A parent comes before its replies, and keeps an empty array or object in their place.

    `layer` is that of `value`, if it is an object.
    """
    found = splitter.split(layer, place) if layer else None
    if found and not found.records:
        return [Piece(line, raw, found.texts)]
    cutter = _Cutter(raw, line, splitter)
    if layer and found:
        cutter.record(layer, found, place)
    else:
        cutter.element(value)
    return cutter.pieces


def with_key(raw: bytes, key: str, own_keys: Iterable[str]) -> bytes:
    """A member of an object keyed by id, with its key as its first field."""
    name, taken = _KEY_FIELD, set(own_keys)
    while name in taken:
        name = f"_{name}"
    return b"{%s:%s%s%s" % (to_json(name), to_json(key), b"," if taken else b"", raw[1:])


class _Cutter:
    """Steps through the bytes alongside the value that was parsed from them."""

    def __init__(self, raw: bytes, line: int, splitter: Splitter) -> None:
        self._raw, self._splitter = raw, splitter
        # The parser allows a line feed in a string, where the cursor would end the string.
        self._cursor = Cursor([raw.replace(b"\n", b" ")])
        self._cursor.peek()
        self._line, self._counted_to = line, 0
        self._place = Place.ELEMENT  # of the members that come next
        self.pieces: list[Piece] = []

    def element(self, value: Any, layer: Layer | None = None, key: str | None = None) -> None:
        if isinstance(value, dict):
            layer = layer or Layer(value)
            self.record(layer, self._splitter.split(layer, self._place), self._place, key)
        elif isinstance(value, list) and all(isinstance(each, dict | list) for each in value):
            for _, each in zip(self._cursor.items(), value, strict=True):
                self.element(each)
        else:
            line, start = self._line_here(), self._cursor.at
            self._cursor.skip()
            raw = self._raw[start : self._cursor.at].rstrip()
            self.pieces.append(Piece(line, raw, is_object=False))

    def record(self, layer: Layer, found: Unfolded, place: Place, key: str | None = None) -> None:
        piece, edges = Piece(self._line_here(), b"", found.texts), [self._cursor.at]
        outer_place = self._place
        if self._splitter.is_record(layer, found, place):
            self.pieces.append(piece)
            self._place = Place.REPLY
        leaving = {id(held.members): members for held, members in found.records}
        around: set[int] = set()
        if leaving:
            _mark_around(layer.value, leaving, around)
        self._pass(layer.value, leaving, around, edges)
        self._place = outer_place
        edges.append(self._cursor.at)
        kept = zip(edges[::2], edges[1::2], strict=True)
        piece.raw = b"".join([self._raw[start:end] for start, end in kept])
        if key is not None:
            piece.raw = with_key(piece.raw, key, layer.value)

    def _pass(
        self, value: Any, leaving: dict[int, list[Layer]], around: set[int], edges: list[int]
    ) -> None:
        """`edges` gains the start and end of the inside of each collection that leaves."""
        cursor, is_object = self._cursor, isinstance(value, dict)
        if (members := leaving.get(id(value))) is not None:
            edges.append(cursor.at + 1)
            keys = value if is_object else [None] * len(value)
            for _, key, member in zip(cursor.items(), keys, members, strict=True):
                if is_object:
                    cursor.take_key()
                self.element(member.value, member, key)
            edges.append(cursor.at - 1)
        elif id(value) in around:
            for _, inner in zip(cursor.items(), _inner(value), strict=True):
                if is_object:
                    cursor.take_key()
                self._pass(inner, leaving, around, edges)
        else:
            cursor.skip()

    def _line_here(self) -> int:
        self._line += self._raw.count(b"\n", self._counted_to, self._cursor.at)
        self._counted_to = self._cursor.at
        return self._line


def _mark_around(value: Any, leaving: dict[int, list[Layer]], around: set[int]) -> bool:
    """Note the containers on the way to the collections that leave."""
    if id(value) in leaving:
        return True
    for inner in _inner(value):
        if isinstance(inner, dict | list) and _mark_around(inner, leaving, around):
            around.add(id(value))
    return id(value) in around


def _inner(container: Any) -> Iterable[Any]:
    inner: Iterable[Any] = container.values() if isinstance(container, dict) else container
    return inner
