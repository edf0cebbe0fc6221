"""Read Parquet. Plain rows give their text by column; the rest are read as their JSON would be."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO, Any, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hatefilter.errors import InputError
from hatefilter.formats.format import Reader
from hatefilter.formats.json.format import read_jsonl
from hatefilter.formats.json.template import Template
from hatefilter.formats.json.unpacker import Unpacker
from hatefilter.formats.lines import WholeLines, in_blocks
from hatefilter.formats.origin import Allowance, Partition
from hatefilter.formats.parquet.printing import json_lines, legible, written
from hatefilter.formats.parquet.texts import text_column
from hatefilter.formats.tables.header import refuse_too_wide
from hatefilter.records import limits
from hatefilter.records.batch import (
    BATCH_BYTES,
    BATCH_RECORDS,
    Batch,
    ByColumn,
    Collector,
    Part,
    Record,
    gathered,
)
from hatefilter.series import series_of
from hatefilter.streams.blocks import BLOCK_BYTES, Blocks

_SCHEMA_LEVELS = 100
_BYTES_A_VALUE = 8
_MOST_ODD_SHARE = 0.5
_MOST_BYTES_AT_ONCE = 64 * 1024 * 1024  # were every value its column's longest


class ArrowRows(NamedTuple):
    first_line: int  # a row's number stands for its line
    rows: pa.RecordBatch
    pieces: list[Record]  # all their records, unless each is a whole row


class ParquetReader(Reader):
    has_parts = True

    def read(self, blocks: Blocks, collector: Collector) -> None:
        line, count = 1, 0
        self._source, self._template = collector.source, Template(self.head.options.text_fields)
        with self.head.origin.seekable(blocks) as file:
            for stored in self._row_batches(file):
                rows = _with_partition(stored, self.head.origin.partition)
                if batch := self._by_column(rows, line, count):
                    is_cut = False
                else:
                    batch, is_cut = self._by_row(rows, line, count)
                typed = ArrowRows(line, rows, list(batch.records) if is_cut else [])
                batch.part = Part(collector.source, typed_rows=typed)
                line, count = line + len(rows), count + len(batch) + len(batch.rejects)
                collector.pass_on(batch)

    def _row_batches(self, file: IO[bytes]) -> Iterator[pa.RecordBatch]:
        allowance = self.head.origin.allowance
        with _naming_damage():
            parquet = _open(file)
            metadata = parquet.metadata
            refuse_too_wide(parquet.schema_arrow.names)
            groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
            allowance.expect_bytes(sum(max(0, group.total_byte_size) for group in groups))
            if sum(group.num_rows for group in groups) != metadata.num_rows:
                raise pa.ArrowInvalid
            open_in = partial(_open, file, metadata=metadata)
            unit, schema = times_in(lambda unit: open_in(coerce_int96_timestamp_unit=unit))
            parquet = open_in(coerce_int96_timestamp_unit=unit)
            if not metadata.num_rows:
                yield pa.RecordBatch.from_pylist([], schema)
            for at, group in enumerate(groups):
                if not group.num_rows:
                    continue
                count, read = _rows_at_once(file, metadata, at, allowance), 0
                for rows in parquet.iter_batches(count, [at], use_threads=False):
                    rows = rows if rows.schema == schema else rows.cast(schema)
                    size = _decoded_bytes(rows)
                    allowance.spend_bytes(size)
                    step = max(1, len(rows) * BATCH_BYTES // max(size, 1))
                    yield from (rows.slice(start, step) for start in range(0, len(rows), step))
                    read += len(rows)
                if read != group.num_rows:
                    raise pa.ArrowInvalid

    def _by_column(self, rows: pa.RecordBatch, line: int, count: int) -> Batch | None:
        """None unless each row is one record, and most have just one text."""
        size, options = _decoded_bytes(rows), self.head.options
        if options.records_path or 2 * size > limits.RECORD_BYTES or not len(rows):
            return None
        with _naming_damage():
            found = text_column(rows, options.text_fields)
        if not found or len(found.others) > _MOST_ODD_SHARE * len(rows):
            return None
        if places := sorted(found.others):
            others, is_cut = self._by_row(rows_at(rows, places), line, count)
            if is_cut:
                return None
            texts = (record.texts for record in others.records)
            found.others = dict(zip(places, texts, strict=True))
        batch, data = Batch(), ByColumn(rows, _printed, range(len(rows)), size // len(rows))
        batch.extend(count + 1, range(line, line + len(rows)), data, found)
        return batch

    def _by_row(self, rows: pa.RecordBatch, line: int, count: int) -> tuple[Batch, bool]:
        """And whether some row was cut up, as a thread is. `count` records came before."""
        has_binary = False

        def spell(value: bytes) -> str:
            nonlocal has_binary
            has_binary = True
            return written(value)

        with _naming_damage():
            lines = json_lines(rows, spell)
        batch = self._as_jsonl(lines, line, count)
        if has_binary:
            readable = self._as_jsonl(json_lines(rows, legible), line, count)
            if len(readable) != len(batch):
                return readable, True
            batch = replace(readable, data=batch.data, rejects=batch.rejects)
        return batch, b"\n".join([*batch.data, b""]) != lines

    def _as_jsonl(self, content: bytes, line: int, count: int) -> Batch:
        def read(collector: Collector) -> None:
            lines = WholeLines(in_blocks(content), b"\n")
            read_jsonl(lines, Unpacker(self.head.options, collector), self._template, line)

        return gathered(read, self._source, count)


def _with_partition(rows: pa.RecordBatch, partition: Partition) -> pa.RecordBatch:
    """As text, since one file does not show what type the other folders' values fit."""
    for pair in partition:
        name, value = series_of(pair).to_arrow().cast(pa.string())
        if name.as_py() not in rows.schema.names:
            rows = rows.append_column(name.as_py(), pa.repeat(value, len(rows)))
    return rows


def rows_at(rows: pa.RecordBatch, places: list[int]) -> pa.RecordBatch:
    """`places` ascend."""
    if not places or places[-1] - places[0] + 1 == len(places):
        return rows.slice(places[0] if places else 0, len(places))
    try:
        return rows.take(pl.Series(places).to_arrow())
    except pa.ArrowNotImplementedError:  # `take` does not know every type
        return pa.concat_batches([rows.slice(at, 1) for at in places])


def _printed(rows: pa.RecordBatch) -> list[bytes]:
    with _naming_damage():
        return json_lines(rows).split(b"\n")


def _open(file: IO[bytes], **options: Any) -> pq.ParquetFile:
    """With a buffer, a page at a time is read, however large a row group is."""
    return pq.ParquetFile(
        file,
        buffer_size=BLOCK_BYTES,
        pre_buffer=False,
        page_checksum_verification=True,
        schema_depth_limit=_SCHEMA_LEVELS,
        **options,
    )


def _rows_at_once(file: IO[bytes], metadata: pq.FileMetaData, at: int, allowance: Allowance) -> int:
    """A dictionary stores a long text once, though it may fill every row, so those are measured."""
    group = metadata.row_group(at)
    texts = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
    probe = _open(file, metadata=metadata, read_dictionary=texts)
    # A read of no rows raises on damaged metadata, where `column` would end the process.
    next(probe.reader.iter_batches(0, [at], use_threads=False), None)
    if group.num_columns and group.column(0).file_path:
        raise InputError("it only lists the parts of a Parquet folder. Scan that folder.")
    counts = [group.column(number).num_values for number in range(group.num_columns)]
    usual = max(group.total_byte_size, _BYTES_A_VALUE * sum(counts), 1)
    allowance.expect_bytes(usual)
    if (first := next(probe.iter_batches(1, [at], use_threads=False), None)) is None:
        raise pa.ArrowInvalid
    worst = usual + max([0, *counts]) * sum(map(_longest, first.columns))
    fitting = group.num_rows * min(BATCH_BYTES / usual, _MOST_BYTES_AT_ONCE / worst)
    return max(1, min(BATCH_RECORDS, int(fitting)))


def _longest(column: pa.Array) -> int:
    """Among the dictionaries in it."""
    if pa.types.is_dictionary(column.type):
        return pc.max(pc.binary_length(column.dictionary)).as_py() or 0
    if pa.types.is_struct(column.type):
        return sum(map(_longest, column.flatten()))
    return _longest(column.values) if pa.types.is_nested(column.type) else 0


def _decoded_bytes(rows: pa.RecordBatch) -> int:
    coded = (column for column in rows.columns if pa.types.is_dictionary(column.type))
    return int(rows.nbytes) + sum(column.dictionary_decode().nbytes for column in coded)


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except pa.ArrowMemoryError as error:  # a damaged page may claim gigabytes
        raise InputError(
            "a part of the Parquet file needs more memory than is free. If the file is small, "
            "it is damaged: get it again."
        ) from error
    except (pa.ArrowException, OSError, ValueError) as error:
        if "too deeply nested" in str(error):
            raise InputError(
                f"its columns are nested deeper than the limit of {_SCHEMA_LEVELS} levels. "
                "Flatten them, or give it as JSONL."
            ) from error
        raise InputError(
            "the Parquet file is damaged, cut off (truncated) or encrypted. "
            "Get the whole file and scan again."
        ) from error


def times_in(open_in: Callable[[str], pq.ParquetFile]) -> tuple[str, pa.Schema]:
    """The unit to read in, and the schema to cast to. `open_in` opens the file in a unit.

    Arrow takes INT96, the times of Spark and Hive, for nanoseconds, which end in 2262.
    """
    fine, wide = open_in("ns"), open_in("us")
    schema, notes = wide.schema_arrow, wide.metadata.metadata or {}
    paths = [column.path for column in wide.schema if column.physical_type == "INT96"]
    if paths and b"org.apache.spark.version" in notes:  # it means instants, in microseconds
        fields = map(_in_utc, schema, fine.schema_arrow)
        return "us", pa.schema(fields, schema.metadata)
    if paths and _need_nanoseconds(fine, wide, paths):
        return "ns", fine.schema_arrow
    return "us", schema


def _need_nanoseconds(fine: pq.ParquetFile, wide: pq.ParquetFile, paths: list[str]) -> bool:
    """False too if some time lies beyond their range."""
    differ = False
    readings = (each.iter_batches(BATCH_RECORDS, columns=paths) for each in (fine, wide))
    for exact, rounded in zip(*readings, strict=True):
        try:
            differ |= not rounded.cast(exact.schema).equals(exact)
        except pa.ArrowInvalid:
            return False
    return differ


def _in_utc(field: pa.Field, in_other_unit: pa.Field) -> pa.Field:
    """The two differ just where there is INT96."""
    kind, other = field.type, in_other_unit.type
    if kind == other:
        return field
    if pa.types.is_timestamp(kind):
        return field.with_type(pa.timestamp(kind.unit, "UTC"))
    inner = [_in_utc(kind.field(at), other.field(at)) for at in range(kind.num_fields)]
    if pa.types.is_struct(kind):
        return field.with_type(pa.struct(inner))
    return field.with_type(pa.map_(*inner[0].type) if pa.types.is_map(kind) else pa.list_(*inner))
