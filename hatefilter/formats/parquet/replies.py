"""Give their types back to the records that were cut out of a row, as its replies are."""

from collections.abc import Iterator
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

import pyarrow as pa

from hatefilter.formats.json.raw import KEY_FIELD, parse
from hatefilter.formats.parquet.printing import json_lines
from hatefilter.records.batch import Record

Typed = tuple[dict[str, Any], pa.Array]  # an object in JSON, and as an array of one struct


def may_hold_replies(kind: pa.DataType) -> bool:
    inner = (kind.field(at).type for at in range(kind.num_fields))
    return any(pa.types.is_struct(each) or may_hold_replies(each) for each in inner)


def typed_records(
    rows: pa.RecordBatch, first_line: int, records: list[Record]
) -> Iterator[pa.RecordBatch | None]:
    """A row for each of all the records from `rows`. None for one that is no struct of theirs."""
    structs, lines = rows.to_struct_array(), json_lines(rows).splitlines()
    for line, group in groupby(records, attrgetter("line")):
        at, pieces = line - first_line, [parse(record.data) for record in group]
        whole, row = parse(lines[at]), structs.slice(at, 1)
        is_page = not any(_is_cut_from(piece, whole) for piece in pieces)
        page = _plain_columns(rows.slice(at, 1)) if is_page else []
        objects = _objects_in(whole, row)
        for piece in pieces:
            # Records come in their row's order, but for a parent over the size limit.
            candidates = chain(objects, _objects_in(whole, row))
            found = next((each for each in candidates if _is_cut_from(piece, each[0])), None)
            yield found and _as_row(piece, found, page)


def _plain_columns(page: pa.RecordBatch) -> list[tuple[str, pa.Array]]:
    """A page is no record, so its comments carry its ids."""
    columns = zip(page.schema.names, page.columns, strict=True)
    return [(f"parent_{name}", each) for name, each in columns if not pa.types.is_nested(each.type)]


def _as_row(
    piece: dict[str, Any], found: Typed, page: list[tuple[str, pa.Array]]
) -> pa.RecordBatch:
    value, struct = found
    row = pa.RecordBatch.from_struct_array(_cut_like(piece, value, struct))
    for key in piece.keys() - value.keys():
        row = row.add_column(0, key, pa.array([piece[key]]))
    for name, column in page:
        row = row.append_column(name, column)
    return row


def _objects_in(value: Any, typed: pa.Array) -> Iterator[Typed]:
    if isinstance(value, dict) and pa.types.is_struct(typed.type):
        yield value, typed
    for inner, each in _members(value, typed):
        if inner and isinstance(inner, dict | list):
            yield from _objects_in(inner, each)


def _members(value: Any, typed: pa.Array) -> list[tuple[Any, pa.Array]]:
    if pa.types.is_struct(typed.type):
        members = typed.flatten()
    elif pa.types.is_nested(typed.type):
        items = typed[0].values.field(1) if pa.types.is_map(typed.type) else typed[0].values
        members = [items.slice(at, 1) for at in range(len(items))]
    else:
        return []
    values = value.values() if isinstance(value, dict) else value
    # A map may repeat a key, and then JSON has fewer.
    return list(zip(values, members, strict=True)) if len(values) == len(members) else []


def _is_cut_from(piece: Any, value: Any) -> bool:
    """Equal, but for collections that were emptied."""
    if type(piece) is not type(value) or not isinstance(piece, dict | list):
        return bool(piece == value)
    if not piece:
        return True
    if isinstance(piece, list):
        return len(piece) == len(value) and all(map(_is_cut_from, piece, value))
    return value.keys() <= piece.keys() <= {KEY_FIELD, *value} and all(
        _is_cut_from(piece[key], value[key]) for key in value
    )


def _cut_like(piece: Any, value: Any, typed: pa.Array) -> pa.Array:
    if piece == value:
        return typed
    kind = typed.type
    if not piece:
        return pa.nulls(1, kind) if pa.types.is_struct(kind) else pa.array([[]], kind)
    pieces = piece if isinstance(piece, list) else [piece[key] for key in value]
    members = zip(pieces, _members(value, typed), strict=False)
    cut = [_cut_like(each, *member) for each, member in members]
    if pa.types.is_struct(kind):
        return pa.StructArray.from_arrays(cut, fields=list(kind))
    if not cut:
        return pa.nulls(1, kind)
    if pa.types.is_map(kind):
        return pa.MapArray.from_arrays(
            [0, len(cut)], typed[0].values.field(0), pa.concat_arrays(cut), kind
        )
    return pa.ListArray.from_arrays([0, len(cut)], pa.concat_arrays(cut)).cast(kind)
