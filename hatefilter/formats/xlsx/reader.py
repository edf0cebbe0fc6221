"""Read each sheet of a workbook as a table, and pass over those that hold no comments."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime, time
from itertools import chain, islice
from typing import Any, NamedTuple

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats import looks
from hatefilter.formats.csv.columns import RowTexts, text_finder
from hatefilter.formats.format import Reader
from hatefilter.formats.header import SAMPLE_ROWS, naming, table_among
from hatefilter.formats.other_files import may_hold_comments
from hatefilter.formats.xlsx.workbook import Sheet, Values, Workbook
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
from hatefilter.records.table import Table
from hatefilter.streams.blocks import Blocks

# A sheet with such a title may well have sentences, and yet no comments.
_ASIDE = re.compile(
    r"about|cover|help|info(rmation)?|instructions|key|legend|notes?|read ?me|summary", re.I
)
_BYTES_A_CELL = 32


class SheetRows(NamedTuple):
    title: str
    values: dict[int, Values]  # by line


class _Row(NamedTuple):
    number: int
    values: Values
    cells: list[str]


class XlsxReader(Reader):
    has_parts = True

    def read(self, blocks: Blocks, collector: Collector) -> None:
        origin, doubts, tables = self.head.origin, [], 0
        with origin.seekable(blocks) as file, ExitStack() as stack:
            workbook = Workbook(file, origin.allowance, stack)
            for sheet in workbook.sheets:
                title, rows = sheet.title, _rows_of(workbook, sheet)
                try:
                    tables += self._read_sheet(title, rows, collector)
                except _NoCommentsError as error:
                    doubts.append(f"sheet {title!r}: {error}")
                except InputError as error:
                    raise type(error)(f"sheet {title!r}: {error}") from error
        if passed_over := workbook.sheet_count - tables:
            collector.pass_on(Batch(passed_over=passed_over))
        if doubts and not tables and not origin.archives_around:
            raise NoTextFieldError(doubts[0])

    def _read_sheet(self, title: str, rows: Iterator[_Row], collector: Collector) -> bool:
        """False if it is empty, or has only a title."""
        first = _first_rows(rows)
        try:
            table = self._table_among(first)
            if not table or not (table.sample or naming(table.header, self.head.options)):
                return False
            texts_of = text_finder(table, self.head.options.text_fields)
        except NoTextFieldError as error:
            cells = (cell for row in chain(first, rows) for cell in row.cells)
            is_asked = self.head.options.text_fields or _ASIDE.fullmatch(title.strip())
            if is_asked or not may_hold_comments(cells):
                raise _NoCommentsError(error) from error
            raise
        below = (row for row in chain(first, rows) if row.number > table.lines_before_rows)
        name = f"{collector.source}/{title}"
        for batch, values in _batches(below, table, texts_of, name):
            batch.part = Part(name, table, SheetRows(title, values))
            collector.pass_on(batch)
        return True

    def _table_among(self, rows: list[_Row]) -> Table | None:
        """Rows are padded to one width, and a gap of any height counts as one empty row."""
        width = max((len(row.cells) for row in rows), default=0)
        sheet: list[list[str]] = []
        numbers = [0]
        for row in rows:
            if row.number > numbers[-1] + 1:
                sheet.append([])
                numbers.append(row.number - 1)
            sheet.append(row.cells + [""] * (width - len(row.cells)))
            numbers.append(row.number)
        table = table_among(sheet, self.head.options)
        return table and replace(table, lines_before_rows=numbers[table.lines_before_rows])


class _NoCommentsError(Exception):
    """Says why a sheet's text was not found."""


def _rows_of(workbook: Workbook, sheet: Sheet) -> Iterator[_Row]:
    for number, values in workbook.rows(sheet):
        if not looks.is_blank(cells := list(map(_cell_text, values))):
            yield _Row(number, values, cells)


def _first_rows(rows: Iterator[_Row]) -> list[_Row]:
    first, room = [], limits.RECORD_BYTES
    for row in islice(rows, SAMPLE_ROWS):
        first.append(row)
        if (room := room - sum(map(len, row.cells))) < 0:
            break
    return first


def _batches(
    rows: Iterator[_Row], table: Table, texts_of: RowTexts, name: str
) -> Iterator[tuple[Batch, dict[int, Values]]]:
    """At least one, so that a header alone comes out too."""
    width, batch, size = len(table.header), Batch(), 0
    typed: dict[int, Values] = {}
    for count, (number, values, cells) in enumerate(rows, 1):
        if size >= BATCH_BYTES or len(typed) >= BATCH_RECORDS:
            yield batch, typed
            batch, typed, size = Batch(), {}, 0
        size += sum(map(len, cells)) + _BYTES_A_CELL * max(width, len(cells))
        if looks.is_blank(cells[width:]):
            cells = cells[:width] + [""] * (width - len(cells))
            batch.records.append(Record(count, number, cells, texts_of(cells)))
            typed[number] = values
        else:
            reason = f"a cell lies beyond the {width} columns; give its column a name"
            batch.rejects.append(Reject(name, number, reason, "\t".join(cells)))
    yield batch, typed


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
