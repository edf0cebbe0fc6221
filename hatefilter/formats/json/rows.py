"""Tables, maps and lists in JSON, as an object for each of their rows."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat, zip_longest
from typing import Any

from hatefilter.errors import NoTextFieldError
from hatefilter.formats.json.raw import (
    elements,
    pairs,
    parse_fully,
    to_json,
    with_key,
    without_members,
)
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.tables.header import SAMPLE_ROWS, table_among
from hatefilter.records import names
from hatefilter.records.finder import find_texts, named_texts
from hatefilter.records.platforms import about
from hatefilter.records.prose import is_free_text, sentence_of
from hatefilter.records.shapes import OUTERMOST
from hatefilter.records.table import distinct, numbered_name

_SPLIT = {"columns", "index", "data"}
_SHEET = {"range", "majorDimension", "values"}
_MOST_FIELDS = 50  # of a record that holds nothing but strings
_is_numbered_field = re.compile(r"[^\W\d]+\d\d?(?:_.*)?").fullmatch  # as a survey's `Q1`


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
        rows = map(elements, elements(dict(pairs(raw))["data"]))
        return _rows(list(map(str, value["columns"])), rows, value.get("index"))
    return None


def _sheet_rows(value: dict[str, Any], raw: bytes, options: ReadOptions) -> Iterator[bytes]:
    """Rows end at their last filled cell. A first row that may be a comment is a record."""
    rows = list(map(elements, elements(dict(pairs(raw))["values"])))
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
        columns = (elements(column) for _, column in pairs(raw))
        return _rows(list(value), zip(*columns, strict=True), None)
    shape, first = OUTERMOST.shape(tuple(value)), next(iter(value.values()))
    if len(value) == 1 and isinstance(first, dict) and not shape.fields[0].is_left_out:
        return listed_rows(first, pairs(raw)[0][1], fields)  # as in {"data": {…}}
    lists, rest = set(), {}
    for field, (key, inner) in zip(shape.fields, value.items(), strict=True):
        is_kept = field.is_left_out or field.is_part or field.name in names.DIALOGUES
        is_listed = not is_kept and _is_of(str, inner) and not sentence_of(inner)
        if is_listed and find_texts({key: inner}, fields):
            lists.add(key)
        elif not field.is_heading or type(inner) is not str:
            rest[key] = inner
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
        for record in map(string_record, elements(inner) if key in lists else (), repeat(fields)):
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


def _rows(
    columns: list[str], rows: Iterable[Sequence[bytes]], index: Iterable[Any] | None
) -> Iterator[bytes]:
    openings = [to_json(name) + b":" for name in columns]
    records = (b"{%b}" % b",".join(map(bytes.__add__, openings, cells)) for cells in rows)
    return records if index is None else map(with_key, records, index, repeat(columns))
