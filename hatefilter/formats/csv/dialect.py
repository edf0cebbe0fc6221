"""Work out a CSV file's delimiter and header from its first lines."""

import csv
import io
import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from hatefilter.formats.options import ReadOptions
from hatefilter.records import limits, names
from hatefilter.records.table import Table

DELIMITERS = ",;\t|"
# A one-column file is read with a delimiter that no text holds, so its rows may hold the others.
NO_DELIMITER = "\uffff"
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 20
_MOST_NAME_WORDS = 4
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\1*(?:\r\n?|\n)', re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"\s*[-+]?\d[\d.,:/TZ+ -]*")

csv.field_size_limit(2 * limits.RECORD_BYTES)


class Naming(IntEnum):
    """How clearly a row names a text column."""

    NONE = 0
    CONTAINING = 1
    EXACT = 2
    AS_ASKED = 3


class _Row(NamedTuple):
    cells: list[str]
    last_line: int


def detect_table(head: str, options: ReadOptions, wants_bom: bool = False) -> Table | None:
    """None if there is not even a header."""
    delimiters, skipped = options.delimiter or DELIMITERS + NO_DELIMITER, 0
    if separator := _SEPARATOR_LINE.match(head):
        head, delimiters, skipped = head[separator.end() :], options.delimiter or separator[1], 1
    readings = [
        (delimiter, list(islice(_rows(head, delimiter), _SAMPLE_ROWS))) for delimiter in delimiters
    ]
    guesses = [
        (_plausibility(rows, at, delimiter, options), delimiter, rows[at:])
        for delimiter, rows in readings
        for at in range(min(len(rows), _MOST_TITLE_ROWS))
        if not at or _may_follow_titles(rows, at, options)
    ]
    if not guesses:
        return None
    _, delimiter, (header, *rows) = max(guesses, key=lambda guess: guess[0])
    first_end = re.search(r"\r\n|\n", head)
    line_end = first_end[0] if first_end else "\n"
    sample = [row.cells for row in rows]
    return Table(header.cells, delimiter, skipped + header.last_line, sample, line_end, wants_bom)


def has_number(cells: list[str]) -> bool:
    return any(map(_NUMBER_OR_DATE.fullmatch, cells))


def is_blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    for cells in reader:
        if not is_blank(cells) and cells[0].strip(DELIMITERS + " ") + "".join(cells[1:]):
            yield _Row(cells, reader.line_num)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _naming(cells: list[str], options: ReadOptions) -> Naming:
    wanted = {field.strip().casefold() for field in options.text_fields}
    if any(cell.strip().casefold() in wanted for cell in cells):
        return Naming.AS_ASKED
    short = [cell for cell in cells if len(cell.split()) <= _MOST_NAME_WORDS]
    ranks = [rank for cell in short if (rank := names.rank(cell.rpartition(".")[2])) is not None]
    if not ranks:
        return Naming.NONE
    return Naming.EXACT if min(ranks) < names.CONTAINING else Naming.CONTAINING


def _may_follow_titles(rows: list[_Row], at: int, options: ReadOptions) -> bool:
    """Rows above a header are dropped, so none of them may pass for a header itself."""
    cells, titles = rows[at].cells, [row.cells for row in rows[:at]]
    if has_number(cells) or any(_naming(title, options) >= Naming.EXACT for title in titles):
        return False
    if all(_filled(title) < _filled(cells) for title in titles):
        return True
    # As wide as the header ("Exported,2026-01-05"): only an empty row sets such a title apart.
    follows_gap = rows[at].last_line > rows[at - 1].last_line + 1
    return follows_gap and _naming(cells, options) >= Naming.EXACT


def _plausibility(
    rows: list[_Row], at: int, delimiter: str, options: ReadOptions
) -> tuple[float, ...]:
    """Evidence that this row is the header, strongest first."""
    cells, below = rows[at].cells, rows[at + 1 :]
    agreement = (
        sum(len(row.cells) == len(cells) for row in below) / len(below) if below else float(not at)
    )
    is_grid = _filled(cells) > 1 and agreement >= 0.5
    is_unsplit = len(cells) == 1 and any(mark in cells[0] for mark in DELIMITERS)
    naming = Naming.NONE if is_unsplit else _naming(cells, options)
    is_lone_column = delimiter == NO_DELIMITER and not is_unsplit and not at
    return (
        naming if naming >= Naming.EXACT else Naming.NONE,
        naming and is_grid,
        naming and _filled(cells) > 1 and not at,
        naming and is_lone_column,
        is_grid,
        -at,
        not is_unsplit,
        agreement,
        len(cells),
        delimiter == NO_DELIMITER,
    )
