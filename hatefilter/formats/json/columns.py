"""JSON that holds its records by column, as pandas writes it, or as plain strings."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from hatefilter.formats.json.raw import members, pairs, to_json, with_key, without_members
from hatefilter.records import names
from hatefilter.records.finder import find_texts
from hatefilter.records.platforms import about
from hatefilter.records.shapes import OUTERMOST

_SPLIT = {"columns", "index", "data"}


def string_record(raw: bytes, fields: Sequence[str]) -> bytes:
    """`fields` are those that the user named."""
    return b"{%b:%b}" % (to_json(fields[0] if fields else "text"), raw)


def table_rows(value: Any, raw: bytes) -> Iterator[bytes] | None:
    """For pandas' `to_json`, by default or with `orient="split"`. The index becomes `_key`."""
    if type(value) is not dict or not value:
        return None
    if index := _index_of(value):
        columns = [dict(pairs(column)) for _, column in pairs(raw)]
        cells = ([column.get(key, b"null") for column in columns] for key in index)
        return _rows(list(value), cells, index)
    if value.keys() <= _SPLIT and _is_split(value):
        rows = map(_elements, _elements(dict(pairs(raw))["data"]))
        return _rows(list(map(str, value["columns"])), rows, value.get("index"))
    return None


def listed_rows(value: Any, raw: bytes, fields: Sequence[str]) -> Iterator[bytes] | None:
    """For a whole document that is nobody's comment, and whose text is all in lists of strings."""
    if type(value) is not dict or not value:
        return None
    if "0" in value and all(map(str.isdecimal, value)) and _is_of(str, list(value.values())):
        return (with_key(string_record(each, fields), key, ["text"]) for key, each in pairs(raw))
    if _is_lists_of_cells(value):
        columns = (_elements(column) for _, column in pairs(raw))
        return _rows(list(value), zip(*columns, strict=True), None)
    lists, rest = {}, {}
    for field, (key, inner) in zip(
        OUTERMOST.shape(tuple(value)).fields, value.items(), strict=True
    ):
        is_kept = field.is_left_out or field.is_part or field.name in names.DIALOGUES
        if not is_kept and _is_of(str, inner) and find_texts({key: inner}, fields):
            lists[key] = inner
        elif not field.is_heading or type(inner) is not str:
            rest[key] = inner
    if len(value) == 1 and isinstance(inner, dict) and not field.is_left_out:  # as {"data": {…}}
        return listed_rows(inner, pairs(raw)[0][1], fields)
    if not lists or any(about(value)[:2]) or find_texts(rest, fields):
        return None
    headed = find_texts({key: value[key] for key in value if key not in lists}, fields)
    return _strings(raw, lists, fields, bool(headed))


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
