"""Choose a table's text columns."""

from hatefilter.errors import NoTextFieldError
from hatefilter.formats import looks
from hatefilter.formats.csv.escapes import readings
from hatefilter.records.paths import matching_key
from hatefilter.records.prose import is_prose
from hatefilter.records.rows import RowTexts, row_finder
from hatefilter.records.shapes import is_label
from hatefilter.records.suggestions import listing
from hatefilter.records.table import Table
from hatefilter.records.text import text_of

__all__ = ["RowTexts", "column_named", "prose_finder", "text_finder"]


def text_finder(table: Table, fields: tuple[str, ...]) -> RowTexts:
    """A function from a row's cells to its texts."""
    if fields:
        return _reading(table, [column_named(table, field) for field in fields])
    if found := row_finder(table, readings):
        _refuse_shifted(table, found)
        return found
    if not table.sample:
        return _reading(table, list(range(len(table.header))))
    raise NoTextFieldError(
        "cannot tell which column holds the text. Give --text-field one of: "
        f"{_columns(table)}; for plain text use --from lines."
    )


def prose_finder(table: Table) -> RowTexts:
    """For a table without a column of text."""
    return lambda cells: [each for each in zip(table.keys, cells, strict=True) if is_prose(each[1])]


def _refuse_shifted(table: Table, texts_of: RowTexts) -> None:
    """A name too many in the header may move the comments under one that is left out."""
    width = len(table.header)
    if any(len(row) >= width for row in table.sample):
        return
    padded = (row + [""] * (width - len(row)) for row in table.sample)
    found = (pair for row in padded for pair in texts_of(row) or ())
    is_any_scored = any(is_prose(text) and not is_label(key) for key, text in found)
    if not is_any_scored and any(looks.is_sentence(cell) for row in table.sample for cell in row):
        raise NoTextFieldError(
            f"the rows have fewer cells than the header's {width}, and their sentences are under "
            f"no text column. Mend the header, or give --text-field one of: {_columns(table)}."
        )


def _reading(table: Table, columns: list[int]) -> RowTexts:
    named = [(table.keys[at], at) for at in columns]
    return lambda cells: [
        (key, reading)
        for key, at in named
        if (text := text_of(cells[at]))
        for reading in readings(text)
    ]


def column_named(table: Table, field: str) -> int:
    key = matching_key(dict.fromkeys(table.keys), field)
    if key is None:
        raise NoTextFieldError(
            f"no column {field!r}. Give --text-field one of: {_columns(table, field)}."
        )
    return table.keys.index(key)


def _columns(table: Table, *asked_for: str) -> str:
    return listing(table.keys, asked_for) or "the names in its header"
