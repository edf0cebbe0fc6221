"""Take comments out of the pages, parents, tables and lists that hold them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat, zip_longest
from typing import Any

import msgspec

from hatefilter.errors import NoTextFieldError
from hatefilter.formats.envelope import chat_along, chat_of
from hatefilter.formats.json.cursor import Cursor
from hatefilter.formats.json.raw import (
    MalformedError,
    members,
    on_one_line,
    pairs,
    parse_fully,
    spans,
    to_json,
    with_key,
    without_members,
)
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.tables.header import SAMPLE_ROWS, table_among
from hatefilter.records import names
from hatefilter.records.batch import Collector
from hatefilter.records.finder import (
    Layer,
    Texts,
    Unfolded,
    are_turns,
    find_texts,
    named_texts,
    own_texts,
)
from hatefilter.records.paths import follow, without_brackets
from hatefilter.records.platforms import about
from hatefilter.records.prose import is_free_text, sentence_of
from hatefilter.records.replies import Place, Splitter
from hatefilter.records.shapes import OUTERMOST
from hatefilter.records.table import distinct, numbered_name

_SPLIT = {"columns", "index", "data"}
_SHEET = {"range", "majorDimension", "values"}
_MOST_FIELDS = 50  # of a record that holds nothing but strings
_is_numbered_field = re.compile(r"[^\W\d]+\d\d?(?:_.*)?").fullmatch  # as a survey's `Q1`


class Unpacker:
    """Turns one JSON value into the records that it is or holds."""

    def __init__(self, options: ReadOptions, collector: Collector) -> None:
        self._options, self.fields = options, options.text_fields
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
                chats = (chat_along(value, path) for path in paths)
                self._add_from(raw, spans(raw, paths), line, chats)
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
        is_outermost = place in (Place.DOCUMENT, Place.LINE)
        rows = table_rows(value, raw, self._options) if is_outermost else None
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
        for span in cut(value, layer, raw, line, place, self.splitter):
            if span.is_object:
                self.collector.add(span.line, on_one_line(span.raw), span.texts, span.chat)
            else:
                self.collector.reject(span.line, "not a JSON object", span.raw)

    def _add_from(
        self, raw: bytes, places: list[tuple[int, int]], line: int, chats: Iterator[str | None]
    ) -> None:
        """Add the elements of the arrays at `places`, or the single objects there."""
        counted_to, outer_chat = 0, self.collector.chat
        for start, end in places:
            self.collector.chat = next(chats, None) or outer_chat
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
        self.collector.chat = outer_chat


class _Span(msgspec.Struct, gc=False):
    line: int
    raw: bytes
    texts: Texts = None
    is_object: bool = True
    chat: str | None = None


def cut(
    value: Any, layer: Layer | None, raw: bytes, line: int, place: Place, splitter: Splitter
) -> list[_Span]:
    """A parent comes before its replies, and keeps an empty array or object in their place.

    `layer` is that of `value`, if it is an object.
    """
    found = splitter.split(layer, place) if layer else None
    if found and not found.records:
        return [_Span(line, raw, found.texts)]
    cutter = _Cutter(raw, line, splitter)
    if layer and found:
        cutter.record(layer, found, place)
    else:
        cutter.element(value)
    return cutter.spans


class _Cutter:
    """Steps through the bytes alongside the value that was parsed from them."""

    def __init__(self, raw: bytes, line: int, splitter: Splitter) -> None:
        self._raw, self._splitter = raw, splitter
        # The parser allows a line feed in a string, where the cursor would end the string.
        self._cursor = Cursor([raw.replace(b"\n", b" ")])
        self._cursor.peek()
        self._line, self._counted_to = line, 0
        self._place = Place.ELEMENT  # of the members that come next
        self._chat: str | None = None  # theirs too
        self.spans: list[_Span] = []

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
            self.spans.append(_Span(line, raw, is_object=False))

    def record(self, layer: Layer, found: Unfolded, place: Place, key: str | None = None) -> None:
        span, edges = _Span(self._line_here(), b"", found.texts), [self._cursor.at]
        outer_place, span.chat = self._place, self._chat
        if self._splitter.is_record(layer, found, place):
            self.spans.append(span)
            self._place = Place.REPLY
        leaving = {
            id(members[0].value if held.is_lone else held.members): members
            for held, members in found.records
        }
        around: set[int] = set()
        if leaving:
            _mark_around(layer.value, leaving, around)
        self._pass(layer.value, leaving, around, edges)
        self._place = outer_place
        edges.append(self._cursor.at)
        kept = zip(edges[::2], edges[1::2], strict=True)
        span.raw = b"".join([self._raw[start:end] for start, end in kept])
        if key is not None:
            span.raw = with_key(span.raw, key, layer.value)

    def _pass(
        self, value: Any, leaving: dict[int, list[Layer]], around: set[int], edges: list[int]
    ) -> None:
        """`edges` gains the start and end of the inside of each collection that leaves."""
        cursor, is_object = self._cursor, isinstance(value, dict)
        if (members := leaving.get(id(value))) is not None:
            edges.append(cursor.at + 1)
            if members and members[0].value is value:  # a lone reply
                self.element(value, members[0])
            else:
                keys = value if is_object else [None] * len(value)
                for _, key, member in zip(cursor.items(), keys, members, strict=True):
                    if is_object:
                        cursor.take_key()
                    self.element(member.value, member, key)
            edges.append(cursor.at - 1)
        elif id(value) in around:
            outer_chat = self._chat
            self._chat = (chat_of(value) if is_object else None) or outer_chat
            for _, inner in zip(cursor.items(), _inner(value), strict=True):
                if is_object:
                    cursor.take_key()
                self._pass(inner, leaving, around, edges)
            self._chat = outer_chat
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


def string_record(raw: bytes, fields: Sequence[str]) -> bytes:
    """`fields` are those that the user named."""
    return b"{%b:%b}" % (to_json(fields[0] if fields else "text"), raw)


def table_rows(value: Any, raw: bytes, options: ReadOptions) -> Iterator[bytes] | None:
    """For Google's Sheets API, and pandas' `to_json`, whose index becomes `_key`."""
    if type(value) is not dict or not value:
        return None
    if value.keys() == _SHEET and _is_of(list, value["values"]) and None not in value["values"]:
        return _sheet_rows(value, raw, options)
    if index := _index_of(value):
        columns = [dict(pairs(column)) for _, column in pairs(raw)]
        cells = ([column.get(key, b"null") for column in columns] for key in index)
        return _rows(list(value), cells, index)
    if value.keys() <= _SPLIT and _is_split(value):
        rows = map(_elements, _elements(dict(pairs(raw))["data"]))
        return _rows(list(map(str, value["columns"])), rows, value.get("index"))
    return None


def _sheet_rows(value: dict[str, Any], raw: bytes, options: ReadOptions) -> Iterator[bytes]:
    """Rows end at their last filled cell. A first row that may be a comment is a record."""
    rows = list(map(_elements, _elements(dict(pairs(raw))["values"])))
    if value["majorDimension"] == "COLUMNS":
        rows = list(map(list, zip_longest(*rows, fillvalue=b'""')))
    header: list[str] = []
    with suppress(NoTextFieldError):
        first = [[str(parse_fully(cell)) for cell in row] for row in rows[:SAMPLE_ROWS]]
        if table := table_among(first, options):
            header, rows = table.keys, rows[table.lines_before_rows :]
    spare = map(numbered_name, range(len(header), max(map(len, rows), default=0)))
    return _rows(distinct([*header, *spare]), filter(None, rows), None)


def listed_rows(value: Any, raw: bytes, fields: Sequence[str]) -> Iterator[bytes] | None:
    """For a whole document that is nobody's comment, and whose text is all in lists or a map."""
    if type(value) is not dict or not value:
        return None
    if _is_map_of_strings(value) and named_texts(value, fields) is None:
        return (with_key(string_record(each, fields), key, ["text"]) for key, each in pairs(raw))
    if _is_map_of_comments(value) and named_texts(value, fields) is None:
        return (with_key(each, key, value[key]) for key, each in pairs(raw))
    if _is_lists_of_cells(value):
        columns = (_elements(column) for _, column in pairs(raw))
        return _rows(list(value), zip(*columns, strict=True), None)
    lists, rest = {}, {}
    for field, (key, inner) in zip(
        OUTERMOST.shape(tuple(value)).fields, value.items(), strict=True
    ):
        is_kept = field.is_left_out or field.is_part or field.name in names.DIALOGUES
        is_listed = not is_kept and _is_of(str, inner) and not sentence_of(inner)
        if is_listed and find_texts({key: inner}, fields):
            lists[key] = inner
        elif not field.is_heading or type(inner) is not str:
            rest[key] = inner
    if len(value) == 1 and isinstance(inner, dict) and not field.is_left_out:  # as {"data": {…}}
        return listed_rows(inner, pairs(raw)[0][1], fields)
    if not lists or any(about(value)[:2]) or find_texts(rest, fields):
        return None
    headed = find_texts({key: value[key] for key in value if key not in lists}, fields)
    return _strings(raw, lists, fields, bool(headed))


def _is_map_of_strings(value: dict[str, Any]) -> bool:
    """Its keys are ids, or too many to be a record's fields."""
    if not _is_of(str, strings := list(value.values())):
        return False
    if "0" in value and all(map(str.isdecimal, value)):
        return True
    are_ids = all(names.is_id(key) and not _is_numbered_field(key) for key in value)
    are_names = len(value) > _MOST_FIELDS and not any(map(_is_numbered_field, value))
    return (are_ids or are_names) and is_free_text([each or "" for each in strings])


def _is_map_of_comments(value: dict[str, Any]) -> bool:
    """Keyed by names that are no fields' names, as those of users are."""
    if len(value) < 2 or any(type(each) is not dict for each in value.values()):
        return False
    first, *others = value.values()
    texts = (key for key in first if names.is_text(key) and type(first[key]) is not dict)
    if not any(all(key in each for each in others) for key in texts):
        return False
    fields = OUTERMOST.shape(tuple(value)).fields
    known = (each.is_worded or each.is_left_out or each.is_part for each in fields)
    return 2 * sum(known) < len(value)


def _strings(
    raw: bytes, lists: Collection[str], fields: Sequence[str], has_heading: bool
) -> Iterator[bytes]:
    if has_heading:
        yield without_members(raw, lambda keys: lists)
    for key, inner in pairs(raw):
        for record in map(string_record, _elements(inner) if key in lists else (), repeat(fields)):
            yield with_key(record, key, ["text"]) if len(lists) > 1 else record


def _index_of(value: dict[str, Any]) -> dict[str, Any] | None:
    """The longest column, if this is a table by column. The others may lack some of its rows."""
    columns = value.values()
    if any(type(column) is not dict for column in columns) or all(map(names.is_id, value)):
        return None
    index: dict[str, Any] = max(columns, key=len)
    is_table = (
        2 * sum(map(names.is_id, index)) > len(index)
        and all(column.keys() <= index.keys() for column in columns)
        # Else it is one collection of comments, keyed by id.
        and not all(_is_of(dict, list(column.values())) for column in columns if column)
    )
    return index if is_table else None


def _is_split(value: dict[str, Any]) -> bool:
    columns, rows = value.get("columns"), value.get("data")
    if not (_is_of(str | int, columns) and isinstance(rows, list)):
        return False
    index = value.get("index", rows)
    is_whole = isinstance(index, list) and len(index) == len(rows) > 0
    return is_whole and all(type(row) is list and len(row) == len(value["columns"]) for row in rows)


def _is_lists_of_cells(value: dict[str, Any]) -> bool:
    """One of them must be named as a column would be, since any two lists may be equally long."""
    if len(value) < 2 or not all(_is_of(str | int | float, each) for each in value.values()):
        return False
    first = {key: each[0] for key, each in value.items()}
    is_named = any(map(names.is_text, value)) or any(about(first))
    return is_named and len(set(map(len, value.values()))) == 1


def _is_of(kind: Any, value: Any) -> bool:
    """A list of those, and perhaps nulls."""
    return bool(type(value) is list and value) and all(
        each is None or isinstance(each, kind) for each in value
    )


def _elements(raw: bytes) -> list[bytes]:
    return [raw[each.value_start : each.end] for each in members(raw)]


def _rows(
    columns: list[str], rows: Iterable[Sequence[bytes]], index: Iterable[Any] | None
) -> Iterator[bytes]:
    openings = [to_json(name) + b":" for name in columns]
    records = (b"{%b}" % b",".join(map(bytes.__add__, openings, cells)) for cells in rows)
    return records if index is None else map(with_key, records, index, repeat(columns))
