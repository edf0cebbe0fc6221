"""Arrow types for the results, and for columns that several inputs or JSON records fill."""

import re
from collections.abc import Iterable, Sequence

import polars as pl
import pyarrow as pa

from hatefilter.formats.json.raw import to_json
from hatefilter.formats.parquet.printing import as_text
from hatefilter.formats.tables.flat import Cell, cell_text
from hatefilter.formats.values import EXACT_IN_A_FLOAT, fits_a_float
from hatefilter.records.results import Kind, ResultField, Results
from hatefilter.records.table import distinct
from hatefilter.records.text import series_of

_TYPES = {Kind.SCORE: pa.float64(), Kind.FLAG: pa.bool_(), Kind.TEXT: pa.string()}
_INTEGER = re.compile(rb"-?\d+")
_FRACTION = re.compile(rb"-?\d[\d.]*(?:[eE][+-]?\d+)?")


class ColumnTypes:
    """A column gets the type that holds all its values without loss, and else is text."""

    def __init__(self) -> None:
        self._types: dict[str, set[pa.DataType]] = {}
        self._with_long_numbers: set[str] = set()
        self._typed: set[str] = set()
        self._schemas: list[pa.Schema] = []
        self._has_untyped = False

    def note_schema(self, schema: pa.Schema) -> None:
        if schema in self._schemas:
            return
        self._schemas.append(schema)
        for name, kind in zip(distinct(schema.names), schema.types, strict=True):
            self._types.setdefault(name, set()).add(kind)
            self._typed.add(name)
            if kind in (pa.int64(), pa.uint64()) or pa.types.is_decimal(kind):
                self._with_long_numbers.add(name)

    def columns_of(self, rows: list[dict[str, Cell]]) -> dict[str, pa.Array]:
        """As text, so that every digit is still there should the column end up as text."""
        columns, self._has_untyped = {}, True
        for name in dict.fromkeys(name for row in rows for name in row):
            cells = [row.get(name) for row in rows]
            types = self._types.setdefault(name, set())
            if pa.string() not in types:
                types.update(self._type_of(name, cell) for cell in set(cells) - {None})
            columns[name] = _texts([None if cell is None else cell_text(cell) for cell in cells])
        return columns

    def try_casts(self, batches: Iterable[dict[str, pa.Array]]) -> None:
        """Arrow's common type may not hold every value: that of uint64 and int64 is int64."""
        mixed = {
            name: self._common_type(name) for name in self._typed if len(self._types[name]) > 1
        }
        for columns in batches if mixed else ():
            for name in mixed.keys() & columns.keys():
                try:
                    _of_type(columns[name], mixed[name])
                except pa.ArrowException:
                    self._types[name] = {pa.string()}

    def schema(self, in_order: Iterable[str]) -> pa.Schema:
        names = dict.fromkeys([*in_order, *self._types])
        if len(self._schemas) == 1 and not self._has_untyped and self._schemas[0].names == [*names]:
            return self._schemas[0]  # with its notes
        return pa.schema([(_whole(name), self._common_type(name)) for name in names])

    def _type_of(self, name: str, cell: Cell) -> pa.DataType:
        if not isinstance(cell, bytes):
            return pa.string()
        if _INTEGER.fullmatch(cell):
            if len(cell) > EXACT_IN_A_FLOAT:
                self._with_long_numbers.add(name)
            return pa.int64() if len(cell) <= 20 and abs(int(cell)) < 2**63 else pa.string()
        if cell in (b"true", b"false"):
            return pa.bool_()
        return pa.float64() if _FRACTION.fullmatch(cell) and fits_a_float(cell) else pa.string()

    def _common_type(self, name: str) -> pa.DataType:
        schemas = [pa.schema([("", kind)]) for kind in self._types.get(name) or [pa.string()]]
        try:
            kind = pa.unify_schemas(schemas, promote_options="permissive").types[0]
        except pa.ArrowException:
            return pa.string()
        is_lossy = pa.types.is_floating(kind) and name in self._with_long_numbers
        return pa.string() if is_lossy else kind


def conformed(columns: dict[str, pa.Array], schema: pa.Schema, length: int) -> list[pa.Array]:
    by_name = {_whole(name): column for name, column in columns.items()}
    return [_of_type(by_name.get(field.name, pa.nulls(length)), field.type) for field in schema]


def _of_type(column: pa.Array, kind: pa.DataType) -> pa.Array:
    if column.null_count == len(column):
        return pa.nulls(len(column), kind)
    return (as_text(column) if kind == pa.string() != column.type else column).cast(kind)


def result_type(field: ResultField) -> pa.DataType:
    return _TYPES.get(field.kind, pa.list_(pa.string()))


def result_column(field: ResultField, results: Results) -> pa.Array:
    """A list's structs become JSON, so that the schema does not depend on what was found."""
    if field.kind is Kind.TEXT:
        return _texts(results.column(field))
    if field.kind is Kind.LIST:
        lists = [items and list(map(_item_text, items)) for items in results.column(field)]
        return pa.array(lists, result_type(field))
    # `pa.array` would import pandas, which takes longer than a small scan.
    kind = pl.Float64 if field.kind is Kind.SCORE else pl.Boolean
    return pl.Series(results.values[field], dtype=kind).rechunk().to_arrow()


def _item_text(item: object) -> str:
    return item if isinstance(item, str) else to_json(item).decode()


def _texts(values: Sequence[str | None]) -> pa.Array:
    return series_of(values).to_arrow().cast(pa.string())


def _whole(name: str) -> str:
    return name if name.isascii() else str(series_of([name]).item())
