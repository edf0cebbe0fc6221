"""Take comments out of the pages and parents that hold them."""

from typing import Any

from hatefilter.formats.json.columns import listed_rows, string_record, table_rows
from hatefilter.formats.json.cutting import cut
from hatefilter.formats.json.raw import MalformedError, members, on_one_line, parse_fully, spans
from hatefilter.formats.options import ReadOptions
from hatefilter.records.batch import Collector
from hatefilter.records.finder import own_texts
from hatefilter.records.layer import Layer
from hatefilter.records.paths import follow, without_brackets
from hatefilter.records.replies import Place, Splitter
from hatefilter.records.turns import are_turns

__all__ = ["Place", "Unpacker"]


class Unpacker:
    """Turns one JSON value into the records that it is or holds."""

    def __init__(self, options: ReadOptions, collector: Collector) -> None:
        self.fields = options.text_fields
        self.records_path = (
            None if options.records_path is None else without_brackets(options.records_path)
        )
        self.collector = collector
        self.splitter = Splitter(self.fields)

    def add(self, raw: bytes, line: int, place: Place) -> None:
        try:
            value = parse_fully(raw)
        except MalformedError as error:
            self.collector.reject(line, str(error), raw)
        else:
            self.add_parsed(value, raw, line, place)

    def add_parsed(self, value: Any, raw: bytes, line: int, place: Place) -> None:
        """`value` comes from `parse_fully`."""
        if self.records_path and place is not Place.ELEMENT:
            if paths := [path for path, _ in follow(value, self.records_path)]:
                self._add_from(raw, spans(raw, paths), line)
                return
            if isinstance(value, dict):
                self.collector.add(line, on_one_line(raw), None)
                return
        if place is Place.ELEMENT and isinstance(value, str):
            self.add(string_record(raw, self.fields), line, Place.REPLY)
            return
        if place is not Place.REPLY and isinstance(value, list) and are_turns(value, ""):
            self.add(b'{"messages":%b}' % raw, line, Place.REPLY)
            return
        rows = table_rows(value, raw) if place in (Place.DOCUMENT, Place.LINE) else None
        if place is Place.DOCUMENT:
            rows = rows or listed_rows(value, raw, self.fields)
        if rows:
            for row in rows:
                self.add(row, line, Place.REPLY)
            return
        layer = Layer(value) if isinstance(value, dict) else None
        if layer and not layer.held:
            self.collector.add(line, on_one_line(raw), own_texts(layer, self.fields))
            return
        for piece in cut(value, layer, raw, line, place, self.splitter):
            if piece.is_object:
                self.collector.add(piece.line, on_one_line(piece.raw), piece.texts)
            else:
                self.collector.reject(piece.line, "not a JSON object", piece.raw)

    def _add_from(self, raw: bytes, places: list[tuple[int, int]], line: int) -> None:
        """Add the elements of the arrays at `places`, or the single objects there."""
        counted_to = 0
        for start, end in places:
            part = raw[start:end]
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
                self.add(part[first:last], line, Place.ELEMENT)
