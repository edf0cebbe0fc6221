"""Write CSV: straight through from a table, or by way of a spool where columns may come late."""

import codecs
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from io import BytesIO
from operator import ne
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from hatefilter.errors import UsageError
from hatefilter.formats.csv.dialect import DELIMITERS, NO_DELIMITER
from hatefilter.formats.fields import as_text, remembering
from hatefilter.formats.format import Printer, Writer, Written
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.origin import Spool
from hatefilter.formats.tables.flat import FlatColumns, cell_text
from hatefilter.records.batch import ByColumn
from hatefilter.records.results import SCORE_DECIMALS, Kind, ResultField, Results
from hatefilter.records.table import CELLS_AT_ONCE, Table
from hatefilter.series import series_of
from hatefilter.streams.compression import format_suffix
from hatefilter.streams.destination import Write

if TYPE_CHECKING:
    import polars as pl

Columns = list[Sequence[str]]
_FORMULA_STARTS = frozenset("=+-@＝＋－＠\t\r\n")
# A plain number, or one word such as the id -wnr-, on which other tables are joined.
_CALLS_NOTHING = re.compile(r"(?a:[+-](?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?)|-[\w-]*")
# A spreadsheet splits at its own country's separator, which may not be ours, even within quotes.
# Smileys, mentions and plain numbers compute nothing.
_FORMULA = r"[=＝]|[+\-＋－][\w.]{1,64}[-+*/^&(|!]|[@＠][\w.]{1,64}[(|]"
_FORMULA_AFTER = {separator: re.compile(f"{separator}(?={_FORMULA})") for separator in ",;\t"}
_SIGN = r"[=+\-@＝＋－＠]"  # one of these is in all that those match


def csv_writer(write: Write, options: WriteOptions) -> Writer:
    return (SpoolingCsvWriter if options.converts else CsvWriter)(write, options)


class _Dialect(NamedTuple):
    delimiter: str
    line_end: str
    raw_cells: bool

    def lines(self, columns: Columns) -> tuple[bytes, Written]:
        safe, changes = zip(*map(self.defused, columns), strict=True)
        cells = [quoted(column, self.delimiter) for column in safe]
        lines = map(self.delimiter.join, zip(*cells, strict=True))
        return self.line_end.join([*lines, ""]).encode("utf-8", "replace"), Written(sum(changes))

    def lines_of_frame(self, frame: "pl.DataFrame") -> tuple[bytes, Written]:
        """As `lines`. Only the cells that may be formulas leave polars."""
        import polars as pl

        columns, changes = frame.get_columns(), 0
        separators = "".join(_FORMULA_AFTER).replace(self.delimiter, "")
        # Apart, since each of the two is far quicker than one pattern for both.
        opening, within = rf"\A(?:{_SIGN}|[\t\r\n])", f"[{separators}]{_SIGN}"
        for at, column in enumerate(columns):
            if self.raw_cells or column.dtype != pl.String:
                continue
            may_compute = column.str.contains(opening) | column.str.contains(within)
            if len(risky := may_compute.arg_true()):
                safe, count = self.defused(column.gather(risky).to_list())
                columns[at], changes = column.clone().scatter(risky, safe), changes + count
        # polars would quote an empty string, but not a null.
        cells = pl.col(pl.String)
        pl.DataFrame(columns).with_columns(pl.when(cells != "").then(cells)).write_csv(
            content := BytesIO(),
            include_header=False,
            separator=self.delimiter,
            line_terminator=self.line_end,
            float_precision=SCORE_DECIMALS,
        )
        return content.getvalue(), Written(changes)

    def defused(self, column: Sequence[str]) -> tuple[Sequence[str], int]:
        return (column, 0) if self.raw_cells else defused(column, self.delimiter)


class CsvWriter(Writer):
    """For tables that share one header. It writes in the first one's dialect, or the suffix's."""

    def __init__(self, write: Write, options: WriteOptions) -> None:
        super().__init__(write, options)
        self._dialect = _Dialect("\t" if options.suffix == ".tsv" else ",", "\n", options.raw_cells)
        self._wants_bom = options.bom
        self._first: tuple[str, list[str]] | None = None
        self._kept: list[int] = []

    def begin(self, name: str, table: Table | None) -> None:
        if table:
            self._kept = self._selection.columns(name, table)
            header = [table.header[at] for at in self._kept]
            if self._follow(name, table, header):
                self._write_header(header)

    def printer(self) -> Printer | None:
        return partial(_print, self._dialect, self._options.fields, self._kept)

    def _follow(self, name: str, table: Table, header: list[str]) -> bool:
        """Whether this is the first table."""
        comparable = [label.strip().casefold() for label in header]
        if self._first is None:
            self._first = name, comparable
            self._dialect = self._dialect._replace(line_end=table.line_end)
            self._wants_bom |= table.wants_bom
            suffixes = format_suffix(PurePath(name)), self._options.suffix
            is_converted = suffixes[1] == ".tsv" or suffixes == (".tsv", ".csv")
            if table.delimiter != NO_DELIMITER and not is_converted:
                self._dialect = self._dialect._replace(delimiter=table.delimiter)
            return True
        # The parts of an archive or a workbook are joined by their columns' names instead.
        if comparable != self._first[1] and self._options.input_format == "csv":
            raise UsageError(
                f"{name}: its header differs from that of {self._first[0]}, so they cannot share "
                "one CSV. Choose shared columns with --fields, or use --to jsonl, or --output-dir "
                "for an output each."
            )
        return False

    def _write_header(self, labels: list[str]) -> None:
        names = [*labels, *(field.name for field in self._options.fields)]
        line, _ = self._dialect.lines([[name] for name in names])
        self._write(codecs.BOM_UTF8 * self._wants_bom + line)


class SpoolingCsvWriter(CsvWriter):
    """Where any record or part may bring a new column: the header is known only at the end."""

    def __init__(self, write: Write, options: WriteOptions) -> None:
        super().__init__(write, options)
        self._columns, self._spool = FlatColumns(options), Spool()

    def begin(self, name: str, table: Table | None) -> None:
        self._columns.begin(name, table)
        if table and self._columns.kept is not None:
            self._follow(name, table, [table.header[at] for at in self._columns.kept.values()])

    def printer(self) -> None:
        return None

    def write(self, results: Results) -> Written:
        rows = self._columns.rows(results)
        self._spool.add((rows, [_cells_of(results, field) for field in self._options.fields]))
        cells = [cell_text(cell) for row in rows for cell in row.values()]
        return Written(self._dialect.defused(cells)[1])

    def finish(self) -> None:
        with closing(self._spool):
            self._columns.finish()
            labels = self._columns.labels
            self._write_header(list(labels.values()))
            step = CELLS_AT_ONCE // (len(labels) + 1)
            for rows, added in self._spool:
                for start in range(0, len(rows), step):
                    some = slice(start, start + step)
                    own = [[cell_text(row.get(key)) for row in rows[some]] for key in labels]
                    self.append(*self._dialect.lines([*own, *(each[some] for each in added)]))


def _print(
    dialect: _Dialect, fields: Sequence[ResultField], kept: list[int], results: Results
) -> tuple[bytes, Written]:
    rows = results.batch.data
    if isinstance(rows, ByColumn) and len(rows) and dialect.delimiter in DELIMITERS:
        import polars as pl

        frame = rows.columns if len(rows) == len(rows.columns) else rows.columns[rows.places]
        added = (
            pl.Series(results.values[field])
            if field.kind in (Kind.SCORE, Kind.FLAG)
            else series_of(_cells_of(results, field))
            for field in fields
        )
        named = {str(at): each for at, each in enumerate([*map(frame.to_series, kept), *added])}
        return dialect.lines_of_frame(pl.DataFrame(named))
    if not (columns := list(zip(*rows, strict=True))):
        return b"", Written()
    own = [columns[at] for at in kept]
    return dialect.lines([*own, *(_cells_of(results, field) for field in fields)])


def _cells_of(results: Results, field: ResultField) -> list[str]:
    return list(map(_cell_printer(field.kind), results.column(field)))


@cache
def _cell_printer(kind: Kind) -> Callable[[Any], str]:
    return remembering(kind, partial(as_text, kind))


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
