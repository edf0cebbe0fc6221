"""Choose a table's text columns."""

import re
from collections.abc import Callable

from hatefilter.errors import NoTextFieldError
from hatefilter.formats import looks
from hatefilter.formats.csv.escapes import readings
from hatefilter.records import names
from hatefilter.records.finder import Candidate, Texts, choose, ranks_among
from hatefilter.records.paths import matching_key
from hatefilter.records.table import Table
from hatefilter.records.text import text_of

RowTexts = Callable[[list[str]], Texts]
# Longer cells may be comments in a file without a header, and messages never quote those.
_QUOTABLE_NAME = re.compile(r"\s*[\w.#-]{1,30}(?: [\w.#-]{1,30})?\s*")
_MOST_LISTED = 12


def text_finder(table: Table, fields: tuple[str, ...]) -> RowTexts:
    """A function from a row's cells to its texts."""
    if fields:
        return _reading(table, [_column_named(table, field) for field in fields])
    if ranked := _ranked_columns(table):
        if len(ranked) == 1:
            return _reading(table, list(ranked))
        return lambda cells: choose(
            [
                Candidate(table.keys[at], rank, depth, text_of(cells[at]))
                for at, (rank, depth) in ranked.items()
            ]
        )
    return _reading(table, _unnamed_text_columns(table))


def _reading(table: Table, columns: list[int]) -> RowTexts:
    named = [(table.keys[at], at) for at in columns]
    return lambda cells: [
        (key, reading)
        for key, at in named
        if (text := text_of(cells[at]))
        for reading in readings(text)
    ]


def _column_named(table: Table, field: str) -> int:
    key = matching_key(dict.fromkeys(table.keys), field)
    if key is None:
        raise NoTextFieldError(
            f"no column {field!r}. Give --text-field one of: "
            f"{_listing(table, range(len(table.header)))}."
        )
    return table.keys.index(key)


def _ranked_columns(table: Table) -> dict[int, tuple[int, int]]:
    """Rank and depth by column. A dotted header is read as the path that it was flattened from."""
    paths = [name.strip(". ").split(".") for name in table.header]
    ranks = ranks_among([path[-1] for path in paths])
    ranked = {
        at: (ranks[path[-1]], len(path))
        for at, path in enumerate(paths)
        if path[-1] in ranks and not any(map(names.is_closed, path[:-1]))
    }
    # "Comments" is as often a count as a text.
    wordy = {at: place for at, place in ranked.items() if not _holds_numbers(table, at)}
    return wordy or (ranked if not _free_text_columns(table) else {})


def _cells(table: Table, column: int) -> list[str]:
    return [row[column] for row in table.sample if column < len(row) and row[column].strip()]


def _holds_numbers(table: Table, column: int) -> bool:
    cells = _cells(table, column)
    return names.rank(table.header[column]) != 0 and bool(cells) and all(map(str.isdecimal, cells))


def _free_text_columns(table: Table) -> list[int]:
    columns = [at for at, name in enumerate(table.header) if not names.is_closed(name)]
    return [at for at in columns if looks.is_free_text(_cells(table, at))]


def _unnamed_text_columns(table: Table) -> list[int]:
    if (columns := _free_text_columns(table)) or not table.sample:
        return columns or [0]
    raise NoTextFieldError(
        "cannot tell which column holds the text. Give --text-field one of: "
        f"{_listing(table, range(len(table.header)))}; for plain text use --from lines."
    )


def _listing(table: Table, columns: list[int] | range) -> str:
    shown = [
        repr(table.keys[at].strip())
        if _QUOTABLE_NAME.fullmatch(table.keys[at])
        else f"the name of column {at + 1}"
        for at in columns
    ]
    return ", ".join(shown[:_MOST_LISTED]) + (", ..." if len(shown) > _MOST_LISTED else "")
