"""Work out a CSV file's delimiter and header from its first lines."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from hatefilter.formats.options import ReadOptions
from hatefilter.formats.tables import header
from hatefilter.formats.tables.header import Naming, NumberedRow
from hatefilter.records import limits
from hatefilter.records.prose import is_blank
from hatefilter.records.table import MOST_COLUMNS, Table

DELIMITERS = ",;\t|"
# A one-column file is read with a delimiter that no text holds, so its rows may hold the others.
NO_DELIMITER = "\uffff"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\1*(?:\r\n?|\n)', re.IGNORECASE)
_GRID_SHARE = 0.5

csv.field_size_limit(2 * limits.RECORD_BYTES)

Readings = dict[str, list[NumberedRow]]  # the first rows, under each delimiter


def detect_table(head: str, options: ReadOptions, wants_bom: bool = False) -> Table | None:
    """None if there is not even a header."""
    delimiters, skipped = options.delimiter or DELIMITERS + NO_DELIMITER, 0
    if separator := _SEPARATOR_LINE.match(head):
        head, delimiters, skipped = head[separator.end() :], options.delimiter or separator[1], 1
    readings = {
        delimiter: rows
        for delimiter in delimiters
        if (rows := list(islice(_rows(head, delimiter, skipped), header.SAMPLE_ROWS)))
    }
    if not readings:
        return None
    table = _without_header(readings) if options.no_header else _with_header(readings, options)
    if len(table.header) > 1 and all(name.startswith(" ") for name in table.header[1:]):
        again = islice(_rows(head, table.delimiter, skipped, is_spaced=True), header.SAMPLE_ROWS)
        sample = [row.cells for row in again if row.last_line > table.lines_before_rows]
        table = replace(table, sample=sample, is_spaced=True)
    first_end = re.search(r"\r\n|\n", head)
    return replace(
        table,
        lines_before_rows=max(table.lines_before_rows, skipped),
        line_end=first_end[0] if first_end else "\n",
        wants_bom=wants_bom,
    )


def spaces_after(rows: list[list[str]]) -> bool:
    """Whether the delimiters have a space after them, as the commas of prose do."""
    spaced = [cell.startswith(" ") for row in rows for cell in row[1:]]
    return 2 * sum(spaced) > len(spaced)


def _rows(
    text: str, delimiter: str, lines_before: int, is_spaced: bool = False
) -> Iterator[NumberedRow]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced)
    for cells in reader:
        if not is_blank(cells) and cells[0].strip(DELIMITERS + " ") + "".join(cells[1:]):
            yield NumberedRow(cells[: MOST_COLUMNS + 1], lines_before + reader.line_num)


def _with_header(readings: Readings, options: ReadOptions) -> Table:
    readings = {delimiter: header.with_one_header(rows) for delimiter, rows in readings.items()}
    delimiter, at = max(
        (
            (delimiter, at)
            for delimiter, rows in readings.items()
            for at in header.possible_headers(rows, options)
        ),
        key=lambda guess: _plausibility(readings[guess[0]], guess[1], guess[0], options),
    )
    rows = readings[delimiter]
    header.refuse_too_wide(rows[at].cells)
    header.refuse_ambiguous(rows, at, options)
    return header.table_below(rows, at, delimiter)


def _without_header(readings: Readings) -> Table:
    def plausibility(delimiter: str) -> tuple[float, ...]:
        rows = readings[delimiter]
        width = header.usual_width(rows)
        agreement = _agreement(rows, width)
        is_prose = delimiter in ",;" and spaces_after([row.cells for row in rows])
        is_grid = width > 1 and agreement > _GRID_SHARE and not is_prose
        return is_grid, agreement, delimiter == NO_DELIMITER, width

    delimiter = max(readings, key=plausibility)
    rows = readings[delimiter]
    table = header.headerless_table(rows, delimiter, header.usual_width(rows))
    header.refuse_too_wide(table.header)
    return table


def _agreement(rows: list[NumberedRow], width: int) -> float:
    return sum(len(row.cells) == width for row in rows) / len(rows)


def _plausibility(
    rows: list[NumberedRow], at: int, delimiter: str, options: ReadOptions
) -> tuple[float, ...]:
    """Evidence that this row is the header, strongest first."""
    cells, below = rows[at].cells, rows[at + 1 :]
    agreement = _agreement(below, len(cells)) if below else float(not at)
    is_unsplit = len(cells) == 1 and any(mark in cells[0] for mark in DELIMITERS)
    naming = Naming.NONE if is_unsplit else header.naming(cells, options)
    *by_name, is_grid = header.evidence(rows, at, naming, agreement >= _GRID_SHARE)
    is_lone_column = delimiter == NO_DELIMITER and not is_unsplit and not at
    return (
        *by_name,
        naming and is_lone_column,
        is_grid,
        -at,
        not is_unsplit,
        agreement,
        len(cells),
        delimiter == NO_DELIMITER,
    )
