"""Read each sheet of a workbook as a table, and pass over those that hold no prose."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime, time
from itertools import chain, islice
from typing import Any, NamedTuple

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.format import Reader
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.tables.columns import RowTexts, prose_finder, text_finder
from hatefilter.formats.tables.header import MOST_TITLE_ROWS, SAMPLE_ROWS, naming, table_among
from hatefilter.formats.xlsx.workbook import Sheet, Values, Workbook
from hatefilter.records import limits
from hatefilter.records.batch import (
    BATCH_BYTES,
    BATCH_RECORDS,
    Batch,
    Collector,
    Part,
    Reject,
)
from hatefilter.records.prose import is_blank, names_notes, prose_among
from hatefilter.records.table import Table
from hatefilter.streams.blocks import Blocks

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
        origin, options = self.head.origin, self.head.options
        tables, refusals, loose = 0, [], []
        with origin.seekable(blocks) as file, ExitStack() as stack:
            workbook = Workbook(file, origin.allowance, stack)
            for sheet in workbook.sheets:
                rows, table = _rows_of(workbook, sheet), None
                with _naming(sheet):
                    first = _first_rows(rows)
                    try:
                        table = _table_among(first, options)
                        if table and (table.sample or naming(table.header, options)):
                            texts_of = text_finder(table, options.text_fields)
                            _deliver(sheet, chain(first, rows), table, texts_of, collector)
                            tables += 1
                            continue
                    except NoTextFieldError as error:
                        refusals.append((sheet, f"sheet {sheet.title!r}: {error}"))
                    above = table.lines_before_rows if table and table.sample else 0
                    below = (row for row in chain(first, rows) if row.number > above)
                    if not options.text_fields and any(prose_among(row.cells) for row in below):
                        loose.append(sheet)
            # Options cannot speak of one sheet, so only a workbook without a table asks for them.
            if refusals and not tables and (loose or not origin.archives_around):
                raise NoTextFieldError(max(refusals, key=lambda each: each[0] in loose)[1])
            for sheet in loose:
                with _naming(sheet):
                    _read_loose(sheet, _rows_of(workbook, sheet), collector)
        if passed_over := workbook.sheet_count - tables - len(loose):
            collector.pass_on(Batch(passed_over=passed_over))


@contextmanager
def _naming(sheet: Sheet) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"sheet {sheet.title!r}: {error}") from error


def _read_loose(sheet: Sheet, rows: Iterator[_Row], collector: Collector) -> None:
    """Prose that fits no table: each row is a record, but a page of notes is one text."""
    first = _first_rows(rows)
    if names_notes(sheet.title) and len(first) <= MOST_TITLE_ROWS:
        page = "\n".join("\t".join(row.cells).strip() for row in first)
        first = [_Row(first[0].number, [page], [page])]
    table = _table_among(first, ReadOptions(no_header=True))
    assert table
    try:
        texts_of = text_finder(table, ())
    except NoTextFieldError:
        texts_of = prose_finder(table)
    _deliver(sheet, chain(first, rows), table, texts_of, collector)


def _deliver(
    sheet: Sheet, rows: Iterator[_Row], table: Table, texts_of: RowTexts, collector: Collector
) -> None:
    below = (row for row in rows if row.number > table.lines_before_rows)
    name = f"{collector.source}/{sheet.title}"
    for batch, values in _batches(below, table, texts_of, name):
        batch.part = Part(name, table, SheetRows(sheet.title, values))
        collector.pass_on(batch)


def _table_among(rows: list[_Row], options: ReadOptions) -> Table | None:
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
    table = table_among(sheet, options)
    return table and replace(table, lines_before_rows=numbers[table.lines_before_rows])


def _rows_of(workbook: Workbook, sheet: Sheet) -> Iterator[_Row]:
    for number, values in workbook.rows(sheet):
        if not is_blank(cells := list(map(_cell_text, values))):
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
        if is_blank(cells[width:]):
            cells = cells[:width] + [""] * (width - len(cells))
            batch.append(count, number, cells, texts_of(cells))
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
