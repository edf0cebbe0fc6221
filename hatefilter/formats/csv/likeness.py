"""Tell a table's rows from a cell's further lines and from another table's header."""

import csv
import re

from hatefilter.formats import looks
from hatefilter.formats.csv.dialect import spaces_after
from hatefilter.records import names
from hatefilter.records.table import Table

_MARK = "\ufeff"  # files joined with `cat` have one before each header
_TELLING_COLUMNS = 32


class Likeness:
    def __init__(self, table: Table, has_header: bool) -> None:
        self._delimiter, self._width = table.delimiter, len(table.header)
        self._header = _comparable(table.header)
        fitting = [row for row in table.sample if len(row) == self._width]
        self._is_spaced = spaces_after([table.header, *fitting])
        self._numbers = [
            at
            for at in range(min(self._width, _TELLING_COLUMNS))
            if looks.are_numbers([row[at] for row in table.sample if at < len(row)])
        ]
        between = re.escape(table.delimiter)
        self._opens_a_cell = re.compile(f'(?:[^"]*|"[^"]*"){between}"[^{between}"\r\n]').match
        # A row without any of these is no header. In a lone column, any may be a comment.
        words = [*filter(str.strip, table.header), *names.TEXT_NAMES]
        self.header_words = {
            mark + spell(word)
            for word in (words if has_header and self._width > 1 else ())
            for spell in (str, str.lower, str.title, str.upper)
            for mark in ("", _MARK)
        }
        for row in table.sample:  # as in a column that says "post" or "comment"
            if not self.header_words.isdisjoint(row) and not _are_names(row):
                self.header_words.difference_update(row)

    def begins_a_row(self, line: str) -> bool:
        cells = next(csv.reader([line], delimiter=self._delimiter), [])
        if self._width == 1 or self._opens_a_cell(line):
            return True
        if self._numbers:
            found = [cells[at] for at in self._numbers if at < len(cells) and cells[at].strip()]
            return len(cells) > 1 and bool(found) and all(map(looks.is_number, found))
        if line.count('"') % 2:  # it may as well close the cell above
            return False
        return len(cells) == self._width and (self._is_spaced or not spaces_after([cells]))

    def has_lines_for_a_number(self, cells: list[str]) -> bool:
        return any(self._delimiter in cells[at] and "\n" in cells[at] for at in self._numbers)

    def is_the_header(self, cells: list[str]) -> bool:
        return not self.header_words.isdisjoint(cells) and _comparable(cells) == self._header

    def is_another_header(self, cells: list[str]) -> bool:
        filled = list(filter(None, _comparable(cells)))
        if self.header_words.isdisjoint(cells) or len(filled) <= 1 or not _are_names(filled):
            return False
        shared = len(set(filled).intersection(self._header))
        has_words_for_numbers = any(at < len(cells) and cells[at] for at in self._numbers)
        return has_words_for_numbers or shared > 1


def _are_names(cells: list[str]) -> bool:
    return not any(looks.is_number(cell) or looks.is_sentence(cell) for cell in cells)


def _comparable(cells: list[str]) -> list[str]:
    return [cell.strip(f' "{_MARK}').casefold() for cell in cells]
