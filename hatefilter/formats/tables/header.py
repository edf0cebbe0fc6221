"""Find a table's header, and the titles above it, among its first rows.

Neither is scored, so a row passes for one only if it cannot be a comment.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from statistics import multimode
from typing import NamedTuple

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.options import ReadOptions
from hatefilter.records import names
from hatefilter.records.platforms import about
from hatefilter.records.prose import (
    are_numbers,
    filled_cells,
    has_clause,
    is_blank,
    is_code,
    is_free_text,
    is_full_sentence,
    is_number,
    is_prompt,
    is_prose,
)
from hatefilter.records.table import MOST_COLUMNS, TOO_WIDE, Table, numbered_name

SAMPLE_ROWS = 200
MOST_TITLE_ROWS = 20
_MOST_NAME_WORDS = 4
_IMPORT_ID = re.compile(r"""\s*\{["']ImportId["']:""")
_OF_A_SURVEY = ("startdate", "responseid")
_KNOWN_NAMES = {*names.TEXT_NAMES, *names.WORDED, "name", "email"}
_TO_THE_READER = re.compile(r"\b(?:please|your?|us)\b", re.IGNORECASE)


class Naming(IntEnum):
    """How clearly a row names a text column."""

    NONE = 0
    CONTAINING = 1
    EXACT = 2
    AS_ASKED = 3


class NumberedRow(NamedTuple):
    cells: list[str]
    last_line: int


def table_among(sheet: Sequence[list[str]], options: ReadOptions) -> Table | None:
    """For a sheet's first rows, empty ones included. None if there are no others."""
    rows = [NumberedRow(cells, line) for line, cells in enumerate(sheet, 1) if not is_blank(cells)]
    if not rows:
        return None
    refuse_too_wide(max((row.cells for row in rows), key=len))
    if options.no_header:
        return headerless_table(rows, ",", max(len(row.cells) for row in rows))
    rows = with_one_header(rows)
    at = max(
        possible_headers(rows, options),
        key=lambda at: (*evidence(rows, at, naming(rows[at].cells, options), True), -at),
    )
    refuse_ambiguous(rows, at, options)
    return table_below(rows, at, ",")


def with_one_header(rows: list[NumberedRow]) -> list[NumberedRow]:
    """Under its header, Qualtrics words the questions, and in a CSV gives their ids too."""
    first, last = rows[0], 0
    for at, (cells, _) in enumerate(rows[1:3], 1):
        has_ids = all(_IMPORT_ID.match(cell) for cell in cells if cell.strip())
        if has_ids or any(
            names.simplify(name) == names.simplify(cell) in _OF_A_SURVEY
            for name, cell in zip(first.cells, cells if at == 1 else (), strict=False)
        ):
            last = at
    return [NumberedRow(first.cells, rows[last].last_line), *rows[last + 1 :]]


def table_below(rows: list[NumberedRow], at: int, delimiter: str) -> Table:
    header, *below = rows[at:]
    return Table(header.cells, delimiter, header.last_line, [row.cells for row in below])


def headerless_table(rows: list[NumberedRow], delimiter: str, width: int) -> Table:
    return Table(list(map(numbered_name, range(width))), delimiter, 0, [row.cells for row in rows])


def usual_width(rows: list[NumberedRow]) -> int:
    return max(multimode(len(row.cells) for row in rows))


def refuse_too_wide(cells: list[str]) -> None:
    if len(cells) > MOST_COLUMNS:
        raise InputError(f"the table has {TOO_WIDE}. Export fewer, or give it as JSONL.")


def possible_headers(rows: list[NumberedRow], options: ReadOptions) -> Iterator[int]:
    """Rows above a header are dropped, so none of them may pass for a header itself."""
    widest_title = 0
    has_index_header = False
    for at, (cells, line) in enumerate(rows[:MOST_TITLE_ROWS]):
        is_named = naming(cells, options) >= Naming.EXACT
        is_wider = widest_title < _filled(cells) and (is_named or not has_index_header)
        # As wide as the header ("Exported,2026-01-05"): only an empty row sets such a title apart.
        is_apart = is_named and line > rows[at - 1].last_line + 1
        if not at or ((is_wider or is_apart) and not any(map(is_number, cells))):
            yield at
        if is_named:
            return
        widest_title = max(widest_title, _filled(cells))
        has_index_header |= len(cells) > 1 and not cells[0] and all(map(str.strip, cells[1:]))


def evidence(rows: list[NumberedRow], at: int, named: Naming, fits: bool) -> tuple[int, ...]:
    """That this row is the header, strongest first. `fits`: the rows below are as wide."""
    has_several = _filled(rows[at].cells) > 1
    return (
        named if named >= Naming.EXACT else Naming.NONE,
        named and has_several and fits,
        named and has_several and not at,
        has_several and fits,
    )


def naming(cells: list[str], options: ReadOptions) -> Naming:
    wanted = {field.strip().casefold() for field in options.text_fields}
    if any(cell.strip().casefold() in wanted for cell in cells):
        return Naming.AS_ASKED
    return max(map(naming_of, cells), default=Naming.NONE)


def naming_of(cell: str) -> Naming:
    if (
        len(cell.split(None, _MOST_NAME_WORDS)) > _MOST_NAME_WORDS
        or (rank := names.rank(cell.rpartition(".")[2])) is None
    ):
        return Naming.NONE
    return Naming.EXACT if rank < names.CONTAINING else Naming.CONTAINING


def refuse_ambiguous(rows: list[NumberedRow], at: int, options: ReadOptions) -> None:
    """Naming the text column settles which row is the header."""
    header, *below = rows[at:]
    if naming(header.cells, options) is Naming.AS_ASKED:
        return
    first_row = _FirstRow(header.cells, [row.cells for row in below])
    if first_row.may_be_a_record():
        raise NoTextFieldError(
            f"line {header.last_line} does not look like a header. If the table has none, use "
            "--no-header; if it is one, name the text column with --text-field; for plain text "
            "with a comment a line, use --from lines."
        )
    for title in rows[:at]:
        if first_row.may_have_a_comment_in(title.cells):
            raise NoTextFieldError(
                f"line {title.last_line}, above the header on line {header.last_line}, may be a "
                "comment. If it is a title, name the text column with --text-field; to score "
                "every row, use --no-header."
            )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


class _Column(NamedTuple):
    name: str
    cells: list[str]

    @property
    def is_word_above_numbers(self) -> bool:
        is_word = self.name[:1].isalpha() and not any(map(str.isdigit, self.name))
        return is_word and not is_code(self.name) and are_numbers(self.cells)

    @property
    def is_like_its_cells(self) -> bool:
        """As in a column that says "post" or "comment"."""
        like = _KNOWN_NAMES if self.name.casefold() in _KNOWN_NAMES else {self.name.casefold()}
        return 2 * sum(cell.casefold() in like for cell in self.cells) > len(self.cells)

    @property
    def has_known_name(self) -> bool:
        is_known = names.simplify(self.name) in _KNOWN_NAMES or any(about({self.name: self.name}))
        return is_known and not self.is_like_its_cells

    @property
    def is_statement_above_prose(self) -> bool:
        """A form's statements are to be rated, so their columns hold no prose."""
        is_statement = has_clause(self.name) and not _TO_THE_READER.search(self.name)
        return is_statement and is_free_text(self.cells)


class _FirstRow:
    def __init__(self, cells: list[str], below: list[list[str]]) -> None:
        self._columns = [
            _Column(name.strip(), filled_cells(below, at)) for at, name in enumerate(cells)
        ]
        self._is_widest = bool(below) and all(len(row) < len(cells) for row in below)

    def may_be_a_record(self) -> bool:
        columns, header = self._columns, [column.name for column in self._columns]
        sentences = [
            column
            for column in columns
            if is_full_sentence(column.name) and not is_prompt(column.name)
        ]
        has_number = any(map(is_number, header))
        # Whatever its other cells say: a header without a line end runs into the first record.
        if sentences and (has_number or self._is_widest):
            return True
        texts = [name for name, cells in columns if is_free_text(cells)]
        if any(names.simplify(name) in names.TEXT_NAMES for name in texts):
            return False
        if labels := [column for column in columns if column.is_word_above_numbers]:
            # A record may have one word in the place of a number, but not two, nor "Timestamp".
            is_sure = len(labels) > 1 or labels[0].has_known_name
            return any(
                column.name[-1] in ".!" and (column.is_statement_above_prose or not is_sure)
                for column in sentences
            )
        is_named = any(names.is_text(column.name) and column.has_known_name for column in columns)
        if sentences or (has_number and not is_named):
            return True
        if any(column.has_known_name for column in columns):
            return False
        if len(columns) > 1 and any(column.is_like_its_cells for column in columns):
            return True
        if not any(map(str.isalnum, "".join(header))):  # a rule, as tops a transcript
            return True
        if not all(map(_is_name, texts if len(columns) > 1 else header)):
            return True
        return any(map(is_prose, header)) and not any(map(names.is_text, texts))

    def may_have_a_comment_in(self, title: list[str]) -> bool:
        """The surer the header, the more may pass for a title above it."""
        if any(map(is_full_sentence, title)):
            return True
        return any(map(is_prose, title)) and not any(
            column.is_word_above_numbers or column.has_known_name or names.is_text(column.name)
            for column in self._columns
        )


def _is_name(cell: str) -> bool:
    """One word, or two such as `Comment Text`."""
    return len(cell.split()) <= 1 + (names.rank(cell) is not None)
