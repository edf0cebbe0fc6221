"""A shortcut for tables with one column of text: their rows' texts, found a column at a time."""

from functools import cached_property
from operator import itemgetter

from hatefilter.formats.csv.columns import RowTexts, column_named
from hatefilter.formats.csv.escapes import escaped_among
from hatefilter.records.finder import Texts
from hatefilter.records.prose import prose_among
from hatefilter.records.rows import columns_of
from hatefilter.records.shapes import Reading
from hatefilter.records.table import Table
from hatefilter.records.text import texts_of

FEWEST_ROWS = 100  # fewer do not repay a pass over each column


class Shortcut:
    """A row with escapes, or with prose in another column, is left to the full rules."""

    def __init__(self, table: Table, fields: tuple[str, ...], full_rules: RowTexts) -> None:
        self._table, self._fields, self._full_rules = table, fields, full_rules

    def texts_in(self, rows: list[list[str]]) -> list[Texts]:
        if len(rows) < FEWEST_ROWS or not self._columns:
            return list(map(self._full_rules, rows))
        text_column, *others = self._columns
        key, texts = self._table.keys[text_column], texts_of(map(itemgetter(text_column), rows))
        found: list[Texts] = [[(key, text)] if text else [] for text in texts]
        unusual = set(escaped_among(texts))
        for column in others:
            cells = list(map(itemgetter(column), rows))
            if prose := prose_among(cells):
                unusual.update(at for at, cell in enumerate(cells) if cell in prose)
        for at in unusual:
            found[at] = self._full_rules(rows[at])
        return found

    @cached_property
    def _columns(self) -> list[int]:
        """That of the text, then those where only prose counts. Empty for any other table."""
        if self._fields:
            return [column_named(self._table, self._fields[0])] * (len(self._fields) == 1)
        readings = columns_of(self._table).readings
        texts = [at for at, reading in readings.items() if reading is not Reading.IF_PROSE]
        if len(texts) != 1 or readings.pop(texts[0]) is not Reading.ALWAYS:
            return []
        return [*texts, *readings]
