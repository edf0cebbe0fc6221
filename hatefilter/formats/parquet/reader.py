"""Read Parquet. Its rows go on as JSON, so that the same rules find their text."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hatefilter.errors import InputError
from hatefilter.formats.format import Reader
from hatefilter.formats.header import refuse_too_wide
from hatefilter.formats.json.lines import read_jsonl
from hatefilter.formats.json.nesting import Unpacker
from hatefilter.formats.origin import Allowance
from hatefilter.formats.parquet.printing import json_lines
from hatefilter.formats.whole_lines import WholeLines
from hatefilter.records import limits
from hatefilter.records.batch import (
    BATCH_BYTES,
    BATCH_RECORDS,
    Batch,
    Collector,
    Part,
    Record,
    Reject,
)
from hatefilter.streams.blocks import BLOCK_BYTES, Blocks
from hatefilter.streams.encoding import decode

_SCHEMA_LEVELS = 100
_BYTES_A_VALUE = 8
_MOST_BYTES_AT_ONCE = 64 * 1024 * 1024  # were every value its column's longest


class ArrowRows(NamedTuple):
    first_line: int  # a row's number stands for its line
    rows: pa.RecordBatch


class ParquetReader(Reader):
    has_parts = True

    def read(self, blocks: Blocks, collector: Collector) -> None:
        line = 1
        with self.head.origin.seekable(blocks) as file:
            for rows in self._row_batches(file):
                with _naming_damage():
                    lines = json_lines(rows)
                batch = self._batch(lines, line - 1, collector.source)
                batch.part = Part(collector.source, typed_rows=ArrowRows(line, rows))
                collector.pass_on(batch)
                line += len(rows)

    def _row_batches(self, file: IO[bytes]) -> Iterator[pa.RecordBatch]:
        allowance = self.head.origin.allowance
        with _naming_damage():
            parquet = _open(file)
            metadata, schema = parquet.metadata, parquet.schema_arrow
            refuse_too_wide(schema.names)
            groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
            allowance.expect_bytes(sum(max(0, group.total_byte_size) for group in groups))
            if sum(group.num_rows for group in groups) != metadata.num_rows:
                raise pa.ArrowInvalid
            if not metadata.num_rows:
                yield pa.RecordBatch.from_pylist([], schema)
            for at, group in enumerate(groups):
                if not group.num_rows:
                    continue
                count, read = _rows_at_once(file, metadata, at, allowance), 0
                for rows in parquet.iter_batches(count, [at], use_threads=False):
                    size = _decoded_bytes(rows)
                    allowance.spend_bytes(size)
                    step = max(1, len(rows) * BATCH_BYTES // max(size, 1))
                    yield from (rows.slice(start, step) for start in range(0, len(rows), step))
                    read += len(rows)
                if read != group.num_rows:
                    raise pa.ArrowInvalid

    def _batch(self, lines: bytes, rows_before: int, source: str) -> Batch:
        """A row stays one record, for its schema's sake, and the replies in it count for it."""
        found = Batch()

        def gather(batch: Batch) -> None:
            found.records += batch.records
            found.rejects += batch.rejects

        collector = Collector(source, gather)
        blocks = (lines[at : at + BLOCK_BYTES] for at in range(0, len(lines), BLOCK_BYTES))
        read_jsonl(WholeLines(blocks, b"\n"), Unpacker(self.head.options, collector))
        collector.flush()
        if found.rejects or b"\n".join([*map(attrgetter("data"), found.records), b""]) != lines:
            found = _row_by_row(found, lines.splitlines(), source)
        for record in found.records:
            record.number = record.line = record.line + rows_before
        for reject in found.rejects:
            reject.line += rows_before
        return found


def _row_by_row(found: Batch, rows: list[bytes], source: str) -> Batch:
    rejects = {reject.line: reject for reject in found.rejects}
    within = {line: list(group) for line, group in groupby(found.records, attrgetter("line"))}
    batch = Batch()
    for line, row in enumerate(rows, 1):
        if len(row) > limits.RECORD_BYTES:
            start = decode(row[: limits.KEPT_OF_OVERSIZED])
            batch.rejects.append(Reject(source, line, limits.TOO_LARGE, start))
        elif line in rejects:
            batch.rejects.append(Reject(source, line, rejects[line].reason, decode(row)))
        else:
            each = [record.texts for record in within.get(line, ()) if record.texts is not None]
            texts = [text for some in each for text in some] if each else None
            batch.records.append(Record(line, line, row, texts))
    return batch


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
