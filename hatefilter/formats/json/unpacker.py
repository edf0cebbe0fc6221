"""Take comments out of the pages, parents, tables and lists that hold them."""

from typing import Any

from hatefilter.formats.envelope import chat_along
from hatefilter.formats.json.raw import MalformedError, members, on_one_line, parse_fully, spans
from hatefilter.formats.json.replies import Piece, ReplyCutter
from hatefilter.formats.json.rows import listed_rows, string_record, table_rows
from hatefilter.formats.options import ReadOptions
from hatefilter.records.batch import Chat, Collector
from hatefilter.records.finder import Layer, are_turns, own_texts
from hatefilter.records.paths import Path, follow, without_brackets
from hatefilter.records.replies import Place, Splitter


class Unpacker:
    """Turns one JSON value into the records that it is or holds."""

    def __init__(self, options: ReadOptions, collector: Collector) -> None:
        self._options, self.fields = options, options.text_fields
        self.records_path = options.records_path and without_brackets(options.records_path)
        self.collector = collector
        self.splitter = Splitter(self.fields)

    def add(self, raw: bytes, line: int, place: Place, chat: Chat | None = None) -> None:
        """`chat` is the one that the objects around this value name."""
        try:
            value = parse_fully(raw)
        except MalformedError as error:
            self.collector.reject(line, str(error), raw)
        else:
            self.add_parsed(value, raw, line, place, chat)

    def add_parsed(
        self, value: Any, raw: bytes, line: int, place: Place, chat: Chat | None = None
    ) -> None:
        """`value` comes from `parse_fully`."""
        is_outermost = place in (Place.DOCUMENT, Place.LINE)
        if is_outermost and self.records_path:
            if paths := [path for path, _ in follow(value, self.records_path)]:
                self._add_from(value, raw, line, paths)
                return
            if isinstance(value, dict):
                self.collector.add(line, on_one_line(raw), None)
                return
        rows = table_rows(value, raw, self._options) if is_outermost else None
        if place is Place.DOCUMENT:
            rows = rows or listed_rows(value, raw, self.fields)
        if rows:
            for row in rows:
                self.add(row, line, Place.REPLY, chat)
        elif isinstance(value, dict):
            self._add_object(Layer(value), raw, line, place, chat)
        elif isinstance(value, str) and place is Place.ELEMENT:
            self.add(string_record(raw, self.fields), line, Place.REPLY, chat)
        elif isinstance(value, list) and are_turns(value, ""):
            self.add(b'{"messages":%b}' % raw, line, Place.REPLY, chat)
        else:
            cutter = ReplyCutter(raw, line, self.splitter)
            cutter.element(value, Place.ELEMENT, chat)
            self._add_pieces(cutter.pieces)

    def _add_object(
        self, layer: Layer, raw: bytes, line: int, place: Place, chat: Chat | None
    ) -> None:
        if not layer.held:
            self.collector.add(line, on_one_line(raw), own_texts(layer, self.fields), chat)
        elif not (found := self.splitter.split(layer, place)).records:
            self.collector.add(line, on_one_line(raw), found.texts, chat)
        else:
            cutter = ReplyCutter(raw, line, self.splitter)
            cutter.record(layer, found, place, chat)
            self._add_pieces(cutter.pieces)

    def _add_pieces(self, pieces: list[Piece]) -> None:
        for piece in pieces:
            if piece.is_object:
                self.collector.add(piece.line, on_one_line(piece.raw), piece.texts, piece.chat)
            else:
                self.collector.reject(piece.line, "not a JSON object", piece.raw)

    def _add_from(self, value: Any, raw: bytes, line: int, paths: list[Path]) -> None:
        """Add the elements of the arrays at `paths`, or the single objects there."""
        counted_to, chats = 0, (chat_along(value, path) for path in paths)
        for start, end in spans(raw, paths):
            part, chat = raw[start:end], next(chats, None)
            if part == b"null":
                continue
            inner = (
                [(each.start, each.end) for each in members(part)]
                if part[:1] == b"["
                else [(0, len(part))]
            )
            for first, last in inner:
                line += raw.count(b"\n", counted_to, start + first)
                counted_to = start + first
                self.add(part[first:last], line, Place.ELEMENT, chat)
