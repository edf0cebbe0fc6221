"""Write a workbook. Text is always stored as text, so no comment can run as a formula."""

import math
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from dataclasses import field as dataclass_field
from itertools import chain
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from hatefilter.errors import OutputError
from hatefilter.formats.fields import as_text
from hatefilter.formats.format import Writer, Written
from hatefilter.formats.json.raw import to_json
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.origin import Spool, spooling, temporary_file
from hatefilter.formats.tables.flat import Cell, FlatColumns, cell_text, fits_a_float
from hatefilter.formats.xlsx.reader import SheetRows
from hatefilter.formats.xlsx.workbook import escaped
from hatefilter.records.batch import Record, Reject
from hatefilter.records.results import Kind, Results
from hatefilter.records.table import Table
from hatefilter.streams.blocks import BLOCK_BYTES
from hatefilter.streams.destination import Write
from hatefilter.streams.encoding import decode

MOST_ROWS, MOST_CELL_CHARACTERS = 1_048_576, 32_767  # Excel's
_OTHER_FORMATS = "Write CSV, JSONL or Parquet instead"
_TOO_LONG = (
    f"a value passes Excel's limit of {MOST_CELL_CHARACTERS:,} characters a cell. "
    f"{_OTHER_FORMATS}, or leave that field out with --fields"
)
_DEFAULT_TITLE, _LONGEST_TITLE = "Comments", 31
_NOT_IN_A_TITLE = re.compile(r"[\\/*?:\[\]\x00-\x1f]")
# Excel keeps 15 digits, so a longer id must stay text.
_NUMBER = re.compile(rb"-?(?:\d{1,15}|\d+\.\d+(?:[eE][+-]?\d+)?|\d[eE][+-]?\d+)")
_TRUTH = {b"true": True, b"false": False}


class _TooLongError(OutputError):
    """It costs a record only itself, but a header the whole output."""


@dataclass
class _Sheet:
    part: str | None  # the input's sheet that it stands for; None holds any other records
    title: str
    columns: FlatColumns
    rows: int = 1  # the header's
    spool: Spool = dataclass_field(default_factory=Spool)


class XlsxWriter(Writer):
    """A sheet's rows wait in a spool, since any record may bring a column for its header."""

    def __init__(self, write: Write, options: WriteOptions) -> None:
        super().__init__(write, options)
        self._book = Workbook(write_only=True)
        self._sheet: _Sheet | None = None
        self._input: tuple[str, Table | None] = "", None
        self._has_begun = False
        self._typed: SheetRows | None = None

    def begin(self, name: str, table: Table | None) -> None:
        self._enter_part()
        self._input, self._has_begun, self._typed = (name, table), True, None

    def keep_types(self, typed_rows: object) -> None:
        if isinstance(typed_rows, SheetRows):
            self._typed = typed_rows

    def write(self, results: Results) -> Written:
        self._enter_part()
        sheet = self._sheet
        assert sheet
        added = (
            [_result_value(field.kind, value) for value in results.column(field)]
            for field in self._options.fields
        )
        rows = zip(self._own_values(sheet, results), zip(*added, strict=True), strict=True)
        spooled, left_out = [], {}
        for at, (own, result) in enumerate(rows):
            try:
                own = {key: _storable(value) for key, value in own.items()}
                spooled.append((own, list(map(_storable, result))))
            except _TooLongError:
                left_out[at] = self._rejected(results.batch.records[at])
        sheet.rows += len(spooled)
        if sheet.rows > MOST_ROWS:
            raise OutputError(
                f"{results.source}: the records pass Excel's limit of {MOST_ROWS:,} rows a sheet. "
                f"{_OTHER_FORMATS}, or keep fewer with --only flagged."
            )
        sheet.spool.add(spooled)
        return Written(left_out=left_out)

    def finish(self) -> None:
        self._enter_part()
        self._end_sheet(self._sheet or _Sheet(None, _DEFAULT_TITLE, FlatColumns(self._options)))
        with spooling(), temporary_file() as file:
            self._book.save(file)
            file.seek(0)
            while block := file.read(BLOCK_BYTES):
                self._write(block)

    def _rejected(self, record: Record) -> Reject:
        name, table = self._input
        whole = to_json(table.fields_of(record.data)) if table else record.data
        return Reject(name, record.line, _TOO_LONG, decode(whole))

    def _enter_part(self) -> None:
        """Only after `begin` is it known whether the part is a sheet."""
        if self._has_begun:
            (name, table), self._has_begun = self._input, False
            part, title = (name, self._typed.title) if self._typed else (None, _DEFAULT_TITLE)
            if self._sheet is None or self._sheet.part != part:
                if self._sheet:
                    self._end_sheet(self._sheet)
                self._sheet = _Sheet(part, title, FlatColumns(self._options))
            self._sheet.columns.begin(name, table)

    def _own_values(self, sheet: _Sheet, results: Results) -> Iterator[dict[str, Any]]:
        if self._typed and (kept := sheet.columns.kept) is not None:
            for values in map(self._typed.values.__getitem__, results.batch.lines):
                yield {key: values[at] for key, at in kept.items() if at < len(values)}
        else:
            for row in sheet.columns.rows(results):
                yield {key: _value_of(cell) for key, cell in row.items()}

    def _end_sheet(self, sheet: _Sheet) -> None:
        sheet.columns.finish()
        labels = sheet.columns.labels
        header = [*labels.values(), *(field.name for field in self._options.fields)]
        header = list(map(_storable, header))
        target = self._book.create_sheet(self._free_title(sheet.title))
        target.freeze_panes = "A2"
        with spooling(), closing(sheet.spool):
            _append(target, header)
            for own, added in chain.from_iterable(sheet.spool):
                _append(target, [*map(own.get, labels), *added])
            target.close()

    def _free_title(self, wanted: str) -> str:
        taken = {title.casefold() for title in self._book.sheetnames}
        stem = _NOT_IN_A_TITLE.sub(" ", wanted) or _DEFAULT_TITLE
        endings = ("", *(f" ({number})" for number in range(2, len(taken) + 2)))
        titles = (stem[: _LONGEST_TITLE - len(ending)] + ending for ending in endings)
        return next(title for title in titles if title.casefold() not in taken)


def _append(sheet: Any, values: list[Any]) -> None:
    def stored(value: Any) -> Any:
        # openpyxl would take "=1+2" for a formula and "#N/A" for an error, and drop a 17th digit.
        is_long = (
            isinstance(value, float) and math.isfinite(value) and float(f"{value:.16g}") != value
        )
        if not (is_long or isinstance(value, str)):
            return value
        cell = WriteOnlyCell(sheet, str(value))
        cell.data_type = "n" if is_long else "s"
        return cell

    sheet.append(list(map(stored, values)))


def _storable(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = escaped(value)
    # Excel counts an emoji as two.
    if 2 * len(text) > MOST_CELL_CHARACTERS < len(text.encode("utf-16-le")) // 2:
        raise _TooLongError(f"the header: {_TOO_LONG}.")
    return text or None


def _value_of(cell: Cell) -> Any:
    if not isinstance(cell, bytes):
        return cell
    if _NUMBER.fullmatch(cell) and fits_a_float(cell):
        return float(cell)
    return _TRUTH.get(cell, cell_text(cell))


def _result_value(kind: Kind, value: Any) -> Any:
    return as_text(kind, value) if kind is Kind.LIST else value
