"""Write Parquet: straight through from Parquet, or by way of a spool where columns may vary."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from hatefilter.errors import UsageError
from hatefilter.formats.format import Writer, Written
from hatefilter.formats.json.raw import to_json
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.origin import Spool
from hatefilter.formats.parquet.printing import as_text
from hatefilter.formats.parquet.reader import ArrowRows, rows_at
from hatefilter.formats.parquet.replies import may_hold_replies, typed_records
from hatefilter.formats.tables.flat import (
    EXACT_IN_A_FLOAT,
    Cell,
    FlatColumns,
    cell_text,
    fits_a_float,
)
from hatefilter.records.batch import Batch
from hatefilter.records.results import Kind, ResultField, Results
from hatefilter.records.table import Table, distinct
from hatefilter.series import series_of
from hatefilter.streams.destination import Write

_GROUP_BYTES, _GROUP_ROWS = 8 * 1024 * 1024, 128 * 1024
# Spark, Avro, Thrift and Protobuf trust their copy of the schema, which would hide the results.
_IS_A_SCHEMA = re.compile(rb"row\.metadata$|\.schema$|thrift\.|\.proto\.").search
_TYPES = {Kind.SCORE: pa.float64(), Kind.FLAG: pa.bool_(), Kind.TEXT: pa.string()}
_INTEGER = re.compile(rb"-?\d+")
_FRACTION = re.compile(rb"-?\d[\d.]*(?:[eE][+-]?\d+)?")


class ParquetWriter(Writer):
    def __init__(self, write: Write, options: WriteOptions) -> None:
        super().__init__(write, options)
        self._flat = FlatColumns(options)
        self._types = ColumnTypes()
        self._name = ""
        self._typed: ArrowRows | None = None
        self._file: _RowGroups | None = None
        self._spool = Spool() if options.converts else None

    def begin(self, name: str, table: Table | None) -> None:
        self._name, self._typed = name, None
        self._flat.begin(name, table)

    def keep_types(self, typed_rows: object) -> None:
        if not isinstance(typed_rows, ArrowRows):
            return
        self._typed = typed_rows
        schema = self._chosen_columns(typed_rows.rows).schema
        # Replies become rows, and may bring columns.
        if not (self._spool or self._file) and may_hold_replies(pa.struct(typed_rows.rows.schema)):
            self._spool = Spool()
        if self._spool:
            self._types.note_schema(schema)
        elif not self._file:
            self._file = _RowGroups(self._write, self._with_results(schema))
        elif not self._file.schema.equals(self._with_results(schema)):
            raise UsageError(
                f"{self._name}: its columns differ from those of the inputs before it. "
                "Add --to parquet to join them all the same, or use --output-dir."
            )

    def write(self, results: Results) -> Written:
        columns = [result_column(each, results) for each in self._options.fields]
        start = 0
        for count, rows in self._runs(results.batch):
            some = slice(start, start := start + count)
            added = [column[some] for column in columns]
            if rows is None:
                run = replace(results, batch=results.batch.take(some))
                own = self._types.columns_of(self._flat.rows(run))
            else:
                rows = self._chosen_columns(rows)
                if self._file:
                    self._file.add([*rows.columns, *added])
                    continue
                self._types.note_schema(rows.schema)
                own = dict(zip(distinct(rows.schema.names), rows.columns, strict=True))
            assert self._spool
            self._spool.add((own, added))
        return Written()

    def _runs(self, batch: Batch) -> Iterator[tuple[int, pa.RecordBatch | None]]:
        """How many records in a row share their columns, and their typed rows if they have any."""
        if not self._typed:
            yield len(batch), None
            return
        first_line, rows, pieces = self._typed
        if self._file or not pieces:
            yield len(batch), rows_at(rows, list(map((-first_line).__add__, batch.lines)))
            return
        numbers = (piece.number for piece in pieces)
        typed = dict(zip(numbers, typed_records(rows, first_line, pieces), strict=True))
        each_row = map(typed.__getitem__, batch.numbers)
        for schema, run in groupby(each_row, lambda row: getattr(row, "schema", None)):
            some = list(run)
            yield len(some), schema and pa.concat_batches(some)

    def finish(self) -> None:
        self._flat.finish()
        self._types.try_casts(own for own, _ in self._spool or ())
        schema = self._types.schema(self._flat.labels)
        file = self._file or _RowGroups(self._write, self._with_results(schema))
        for own, added in self._spool or ():
            file.add([*conformed(own, schema, len(added[0])), *added])
        file.close()
        if self._spool:
            self._spool.close()

    def _chosen_columns(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        """A dotted name in `--fields` takes that field out of its struct."""
        if any("." in name for name in self._options.own_fields):
            rows = _flattened(rows, [name.casefold() for name in self._options.own_fields])
        table = Table(rows.schema.names, ",", 0, [])
        chosen = self._selection.columns(self._name, table)
        if chosen == list(range(rows.num_columns)):
            return rows
        return rows.select(chosen).replace_schema_metadata()  # pandas' would name lost columns

    def _with_results(self, own: pa.Schema) -> pa.Schema:
        added = [pa.field(field.name, result_type(field)) for field in self._options.fields]
        notes = {key: note for key, note in (own.metadata or {}).items() if not _IS_A_SCHEMA(key)}
        return pa.schema([*own, *added], notes)


def _flattened(rows: pa.RecordBatch, paths: list[str]) -> pa.RecordBatch:
    def leaves(name: str, column: pa.Array) -> Iterator[tuple[str, pa.Array]]:
        is_entered = any(path.startswith(f"{name.casefold()}.") for path in paths)
        if is_entered and pa.types.is_struct(column.type):
            for field, inner in zip(column.type, column.flatten(), strict=True):
                yield from leaves(f"{name}.{field.name}", inner)
        else:
            yield name, column

    found = [
        leaf for pair in zip(rows.schema.names, rows.columns, strict=True) for leaf in leaves(*pair)
    ]
    return pa.record_batch([column for _, column in found], [name for name, _ in found])


class _RowGroups:
    """Gathers batches into row groups. The footer goes out only on `close`.

    pyarrow also writes one when its writer is collected, which would make a failed scan look whole.
    """

    def __init__(self, write: Write, schema: pa.Schema) -> None:
        self.schema = schema
        self._write = write
        self._sink = _Sink()
        self._writer = pq.ParquetWriter(self._sink, schema, write_page_checksum=True)
        self._held: list[pa.RecordBatch] = []
        self._bytes = self._rows = 0

    def add(self, columns: list[pa.Array]) -> None:
        rows = pa.RecordBatch.from_arrays(columns, schema=self.schema)
        if len(rows):
            self._held.append(rows)
            self._bytes, self._rows = self._bytes + rows.nbytes, self._rows + len(rows)
        if self._bytes >= _GROUP_BYTES or self._rows >= _GROUP_ROWS:
            self._write_group()

    def close(self) -> None:
        self._write_group()
        self._writer.close()
        self._write(self._sink.taken())

    def _write_group(self) -> None:
        if self._held:
            self._writer.write_table(pa.Table.from_batches(self._held))
            self._held, self._bytes, self._rows = [], 0, 0
            self._write(self._sink.taken())


class _Sink:
    closed = False

    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self.write = self._pieces.append

    def taken(self) -> bytes:
        content = b"".join(self._pieces)
        self._pieces.clear()
        return content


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
