"""Write CSV: straight through from a table, or by way of a spool where columns may come late."""

import codecs
import csv
import json
import tempfile
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from hatefilter.errors import UsageError
from hatefilter.formats.csv.cells import FORMULA_STARTS, defuse, flatten
from hatefilter.formats.csv.dialect import NO_DELIMITER
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.values import as_text, remembering
from hatefilter.records.batch import BATCH_BYTES
from hatefilter.records.results import Kind, Results
from hatefilter.records.table import Table, distinct
from hatefilter.streams.destination import Write, writing


def csv_writer(write: Write, options: WriteOptions) -> "CsvWriter":
    return (SpoolingCsvWriter if options.converts else CsvWriter)(write, options)


class CsvWriter:
    """For tables that share one header. The first one's dialect is kept."""

    def __init__(self, write: Write, options: WriteOptions) -> None:
        self._write = write
        self._fields = options.fields
        self._names = [field.name for field in options.fields]
        self._dropped_among = options.dropped_among
        self._raw_cells = options.raw_cells
        self._delimiter = "\t" if options.suffix == ".tsv" else ","
        self._line_end, self._bom = "\n", b""
        self._first: tuple[str, list[str]] | None = None
        self._table: Table | None = None
        self._kept: list[int] = []

    def begin(self, name: str, table: Table | None) -> None:
        self._table = table
        if table is None:
            return
        dropped = self._dropped_among(map(str.strip, table.header))
        self._kept = [at for at, column in enumerate(table.header) if column.strip() not in dropped]
        header = [table.header[at] for at in self._kept]
        if self._first is None:
            self._first = name, header
            self._delimiter = (
                self._delimiter if table.delimiter == NO_DELIMITER else table.delimiter
            )
            self._line_end, self._bom = table.line_end, codecs.BOM_UTF8 * table.wants_bom
            self._start(header)
        elif _comparable(header) != _comparable(self._first[1]):
            raise UsageError(
                f"{name}: its header differs from that of {self._first[0]}, so they cannot share "
                "one CSV. Use --to jsonl, or --output-dir for an output each."
            )

    def write(self, results: Results) -> None:
        pairs = zip(self._own_cells(results), self._result_cells(results), strict=True)
        self._write_rows([*cells, *added] for cells, added in pairs)

    def finish(self) -> None:
        pass

    def _start(self, header: list[str]) -> None:
        self._write_rows([header + self._names])

    def _own_cells(self, results: Results) -> list[list[str]]:
        if self._table and len(self._kept) == len(self._table.header):
            return [record.data for record in results.records]
        return [[record.data[at] for at in self._kept] for record in results.records]

    def _result_cells(self, results: Results) -> Iterable[tuple[str, ...]]:
        columns = (map(_cell_printer(field.kind), results.values[field]) for field in self._fields)
        return zip(*columns, strict=True)

    def _write_rows(self, rows: Iterable[list[str]]) -> None:
        if not self._raw_cells:
            rows = (
                [defuse(cell) if cell[:1] in FORMULA_STARTS else cell for cell in row]
                for row in rows
            )
        lines: list[str] = []
        # csv quotes CR and LF only if its own line end has both, so ours is put in after.
        csv.writer(SimpleNamespace(write=lines.append), delimiter=self._delimiter).writerows(rows)
        text = "".join(line[:-2] + self._line_end for line in lines)
        self._write(self._bom + text.encode("utf-8", "replace"))
        self._bom = b""


class SpoolingCsvWriter(CsvWriter):
    """For JSON, where any record may bring a new key: the header is known only at the end."""

    def __init__(self, write: Write, options: WriteOptions) -> None:
        super().__init__(write, options)
        self._labels: dict[str, str] = {}  # header cell by distinct column name, in order
        with _spooling():
            self._spool = tempfile.TemporaryFile("w+", encoding="ascii")  # noqa: SIM115

    def write(self, results: Results) -> None:
        if self._table and self._first:
            keys = distinct(self._first[1])
            rows = [dict(zip(keys, cells, strict=True)) for cells in self._own_cells(results)]
        else:
            rows = [self._flattened(record.data) for record in results.records]
        with _spooling():
            for row in zip(rows, self._result_cells(results), strict=True):
                print(json.dumps(row), file=self._spool)

    def finish(self) -> None:
        with _spooling(), self._spool:
            self._spool.seek(0)
            super()._start(list(self._labels.values()))
            while lines := self._spool.readlines(BATCH_BYTES // 8):
                rows = map(json.loads, lines)
                self._write_rows(
                    [*(cells.get(key, "") for key in self._labels), *added] for cells, added in rows
                )

    def _start(self, header: list[str]) -> None:
        self._labels |= zip(distinct(header), header, strict=True)

    def _flattened(self, raw: bytes) -> dict[str, str]:
        cells = list(flatten(raw))
        dropped = self._dropped_among(name for name, _ in cells)
        cells = [(name, cell) for name, cell in cells if name not in dropped]
        row = dict(
            zip(distinct(name for name, _ in cells), (cell for _, cell in cells), strict=True)
        )
        self._labels |= {key: key for key in row if key not in self._labels}
        return row


def _spooling() -> AbstractContextManager[None]:
    return writing(f"a temporary file in {tempfile.gettempdir()} (TMPDIR)")


def _comparable(header: list[str]) -> list[str]:
    return [name.strip().casefold() for name in header]


@cache
def _cell_printer(kind: Kind) -> Callable[[Any], str]:
    return remembering(kind, partial(as_text, kind))
