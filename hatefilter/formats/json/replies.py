"""Cut the comments that a JSON value holds out of its bytes."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from hatefilter.formats.envelope import chat_of
from hatefilter.formats.json.cursor import Cursor
from hatefilter.formats.json.raw import with_key
from hatefilter.records.batch import Chat
from hatefilter.records.finder import Layer, Texts, Unfolded
from hatefilter.records.replies import Place, Splitter


class Piece(msgspec.Struct, gc=False):
    line: int
    raw: bytes
    texts: Texts = None
    chat: Chat | None = None
    is_object: bool = True


class _Parent(msgspec.Struct, gc=False):
    """An object that is being cut. Its containers are known by their `id`."""

    leaving: dict[int, list[Layer]]  # the collections that become records
    around: set[int]  # the containers on the way to those
    place: Place  # of their members
    edges: list[int]  # the start and end of each stretch of bytes that it keeps


class ReplyCutter:
    """Steps through the bytes alongside the value that was parsed from them.

    A parent comes before its replies, and keeps an empty array or object in their place.
    """

    def __init__(self, raw: bytes, line: int, splitter: Splitter) -> None:
        self._raw, self._splitter = raw, splitter
        self._cursor = Cursor.in_parsed(raw)
        self._line, self._counted_to = line, 0
        self.pieces: list[Piece] = []

    def element(
        self,
        value: Any,
        place: Place,
        chat: Chat | None,
        layer: Layer | None = None,
        key: str | None = None,
    ) -> None:
        if isinstance(value, dict):
            layer = layer or Layer(value)
            self.record(layer, self._splitter.split(layer, place), place, chat, key)
        elif isinstance(value, list) and all(isinstance(each, dict | list) for each in value):
            for _, each in self._enter(value):
                self.element(each, place, chat)
        else:
            line, start = self._line_here(), self._cursor.at
            self._cursor.skip()
            raw = self._raw[start : self._cursor.at].rstrip()
            self.pieces.append(Piece(line, raw, is_object=False))

    def record(
        self, layer: Layer, found: Unfolded, place: Place, chat: Chat | None, key: str | None = None
    ) -> None:
        piece, start = Piece(self._line_here(), b"", found.texts, chat), self._cursor.at
        if is_record := self._splitter.is_record(layer, found, place):
            self.pieces.append(piece)
        if found.records:
            below = Place.REPLY if is_record or place is Place.REPLY else Place.ELEMENT
            leaving = {
                id(members[0].value if held.is_lone else held.members): members
                for held, members in found.records
            }
            parent = _Parent(leaving, set(), below, [start])
            _mark_around(layer.value, parent)
            self._pass(layer.value, parent, chat)
            parent.edges.append(self._cursor.at)
            kept = zip(parent.edges[::2], parent.edges[1::2], strict=True)
            piece.raw = b"".join([self._raw[first:end] for first, end in kept])
        else:
            self._cursor.skip()
            piece.raw = self._raw[start : self._cursor.at]
        if key is not None:
            piece.raw = with_key(piece.raw, key, layer.value)

    def _pass(self, value: Any, parent: _Parent, chat: Chat | None) -> None:
        if (members := parent.leaving.get(id(value))) is not None:
            parent.edges.append(self._cursor.at + 1)
            if members and members[0].value is value:  # a lone reply
                self.element(value, parent.place, chat, members[0])
            else:
                for (key, inner), layer in zip(self._enter(value), members, strict=True):
                    self.element(inner, parent.place, chat, layer, key)
            parent.edges.append(self._cursor.at - 1)
        elif id(value) in parent.around:
            own_chat = chat_of(value) if isinstance(value, dict) else None
            for _, inner in self._enter(value):
                self._pass(inner, parent, own_chat or chat)
        else:
            self._cursor.skip()

    def _enter(self, container: Any) -> Iterator[tuple[str | None, Any]]:
        """Each value within, and its key if it has one, with the cursor at that value."""
        if isinstance(container, dict):
            for _, pair in zip(self._cursor.items(), container.items(), strict=True):
                self._cursor.take_key()
                yield pair
        else:
            for _, inner in zip(self._cursor.items(), container, strict=True):
                yield None, inner

    def _line_here(self) -> int:
        self._line += self._raw.count(b"\n", self._counted_to, self._cursor.at)
        self._counted_to = self._cursor.at
        return self._line


def _mark_around(value: Any, parent: _Parent) -> bool:
    """Whether it is, or holds, a collection that leaves."""
    if id(value) in parent.leaving:
        return True
    within: Iterable[Any] = value.values() if isinstance(value, dict) else value
    for inner in within:
        if isinstance(inner, dict | list) and _mark_around(inner, parent):
            parent.around.add(id(value))
    return id(value) in parent.around
