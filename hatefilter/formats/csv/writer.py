"""Write CSV: straight through from a table, or by way of a spool where columns may come late."""

import codecs
import pickle
import re
import tempfile
from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import ne
from pathlib import PurePath
from typing import Any

from hatefilter.errors import UsageError
from hatefilter.formats.csv.dialect import NO_DELIMITER
from hatefilter.formats.fields import Selection
from hatefilter.formats.format import Written
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.origin import spooling
from hatefilter.formats.tables.flat import FlatColumns, cell_text
from hatefilter.formats.values import as_text, remembering
from hatefilter.records.results import Kind, Results
from hatefilter.records.table import CELLS_AT_ONCE, Table
from hatefilter.streams.compression import format_suffix
from hatefilter.streams.destination import Write

Columns = list[Sequence[str]]


def csv_writer(write: Write, options: WriteOptions) -> "CsvWriter | SpoolingCsvWriter":
    return (SpoolingCsvWriter if options.converts else CsvWriter)(write, options)


class _Printer:
    """Columns as lines, in the dialect of the first table, or else in that of the suffix."""

    def __init__(self, write: Write, options: WriteOptions) -> None:
        self._write, self._options = write, options
        self._delimiter = "\t" if options.suffix == ".tsv" else ","
        self._line_end, self._wants_bom = "\n", options.bom
        self._first: tuple[str, list[str]] | None = None

    def follow(self, name: str, table: Table, header: list[str]) -> bool:
        """Whether this is the first table."""
        comparable = [label.strip().casefold() for label in header]
        if self._first is None:
            self._first = name, comparable
            self._line_end = table.line_end
            self._wants_bom |= table.wants_bom
            suffixes = format_suffix(PurePath(name)), self._options.suffix
            is_converted = suffixes[1] == ".tsv" or suffixes == (".tsv", ".csv")
            if table.delimiter != NO_DELIMITER and not is_converted:
                self._delimiter = table.delimiter
            return True
        # The parts of an archive or a workbook are joined by their columns' names instead.
        if comparable != self._first[1] and self._options.input_format == "csv":
            raise UsageError(
                f"{name}: its header differs from that of {self._first[0]}, so they cannot share "
                "one CSV. Choose shared columns with --fields, or use --to jsonl, or --output-dir "
                "for an output each."
            )
        return False

    def header(self, labels: list[str]) -> None:
        names = [*labels, *(field.name for field in self._options.fields)]
        self.rows([[name] for name in names], codecs.BOM_UTF8 * self._wants_bom)

    def rows(self, columns: Columns, opening: bytes = b"") -> Written:
        safe, changes = zip(*map(self.defused, columns), strict=True)
        cells = [quoted(column, self._delimiter) for column in safe]
        lines = map(self._delimiter.join, zip(*cells, strict=True))
        self._write(opening + self._line_end.join([*lines, ""]).encode("utf-8", "replace"))
        return Written(sum(changes))

    def defused(self, column: Sequence[str]) -> tuple[Sequence[str], int]:
        return (column, 0) if self._options.raw_cells else defused(column, self._delimiter)

    def result_columns(self, results: Results) -> Columns:
        return [
            list(map(_cell_printer(field.kind), results.values[field]))
            for field in self._options.fields
        ]


class CsvWriter:
    """For tables that share one header."""

    def __init__(self, write: Write, options: WriteOptions) -> None:
        self._printer = _Printer(write, options)
        self._selection = Selection(options)
        self._kept: list[int] = []

    def begin(self, name: str, table: Table | None) -> None:
        if table:
            self._kept = self._selection.columns(name, table)
            header = [table.header[at] for at in self._kept]
            if self._printer.follow(name, table, header):
                self._printer.header(header)

    def write(self, results: Results) -> Written:
        if not (columns := list(zip(*[record.data for record in results.records], strict=True))):
            return Written()
        own = [columns[at] for at in self._kept]
        return self._printer.rows([*own, *self._printer.result_columns(results)])

    def finish(self) -> None:
        self._selection.check()


class SpoolingCsvWriter:
    """Where any record or part may bring a new column: the header is known only at the end."""

    def __init__(self, write: Write, options: WriteOptions) -> None:
        self._printer = _Printer(write, options)
        self._columns = FlatColumns(options)
        self._batches = 0
        with spooling():
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115

    def begin(self, name: str, table: Table | None) -> None:
        self._columns.begin(name, table)
        if table and self._columns.kept is not None:
            header = [table.header[at] for at in self._columns.kept.values()]
            self._printer.follow(name, table, header)

    def write(self, results: Results) -> Written:
        rows, added = self._columns.rows(results), self._printer.result_columns(results)
        with spooling():
            pickle.dump((rows, added), self._spool)
        self._batches += 1
        cells = [cell_text(cell) for row in rows for cell in row.values()]
        return Written(self._printer.defused(cells)[1])

    def finish(self) -> None:
        with spooling(), self._spool:
            self._columns.finish()
            labels = self._columns.labels
            self._printer.header(list(labels.values()))
            self._spool.seek(0)
            step = CELLS_AT_ONCE // (len(labels) + 1)
            for _ in range(self._batches):
                rows, added = pickle.load(self._spool)
                for start in range(0, len(rows), step):
                    some = rows[start : start + step]
                    own = [[cell_text(row.get(key)) for row in some] for key in labels]
                    self._printer.rows([*own, *(each[start : start + step] for each in added)])


@cache
def _cell_printer(kind: Kind) -> Callable[[Any], str]:
    return remembering(kind, partial(as_text, kind))


_FORMULA_STARTS = frozenset("=+-@＝＋－＠\t\r\n")
# A plain number, or one word such as the id -wnr-, on which other tables are joined.
_CALLS_NOTHING = re.compile(r"(?a:[+-](?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?)|-[\w-]*")
# A spreadsheet splits at its own country's separator, which may not be ours, even within quotes.
# Smileys, mentions and plain numbers compute nothing.
_FORMULA = r"[=＝]|[+\-＋－][\w.]{1,64}[-+*/^&(|!]|[@＠][\w.]{1,64}[(|]"
_FORMULA_AFTER = {separator: re.compile(f"{separator}(?={_FORMULA})") for separator in ",;\t"}


def defuse(cell: str) -> str:
    """So that it cannot run as a formula."""
    if cell[:1] not in _FORMULA_STARTS or _CALLS_NOTHING.fullmatch(cell):
        return cell
    is_mention = cell[0] == "@" and "(" not in cell and "|" not in cell
    return cell if is_mention else f"'{cell}"


def defused(column: Sequence[str], delimiter: str) -> tuple[Sequence[str], int]:
    """And how many cells changed. A few searches of them all at once tell that most need not."""
    whole = "".join(column)
    if not any(sign in whole for sign in _FORMULA_STARTS):
        return column, 0
    safe = [defuse(cell) if cell[:1] in _FORMULA_STARTS else cell for cell in column]
    for separator, formula in _FORMULA_AFTER.items():
        if separator != delimiter and separator in whole and formula.search(whole):
            safe = [
                formula.sub(f"{separator}'", cell) if separator in cell else cell for cell in safe
            ]
    return safe, sum(map(ne, column, safe))


def quoted(column: Sequence[str], delimiter: str) -> Sequence[str]:
    whole = "".join(column)
    if not any(mark in whole for mark in f'{delimiter}"\r\n'):
        return column
    return [
        '"' + cell.replace('"', '""') + '"'
        if delimiter in cell or '"' in cell or "\n" in cell or "\r" in cell
        else cell
        for cell in column
    ]
