"""Read a table's rows, so that a bad row costs only itself."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from hatefilter.errors import InputError
from hatefilter.formats.csv.dialect import spaces_after
from hatefilter.formats.lines import LongLine, WholeLines
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.tables.columns import Shortcut, text_finder
from hatefilter.records import limits, names
from hatefilter.records.batch import Collector
from hatefilter.records.prose import are_numbers, is_blank, is_full_sentence, is_number
from hatefilter.records.table import CELLS_AT_ONCE, Table
from hatefilter.streams.encoding import decode_each

_OPEN_QUOTE = "a quote opens and never closes"
_INNER_QUOTE = "a quote within a quoted cell is not doubled"
_BACKSLASHED = re.compile(r'\\(["\\])')
MOST_LINES_A_ROW = 200_000
_MARK = "\ufeff"  # files joined with `cat` have one before each header
_TELLING_COLUMNS = 32


class Plan:
    """What all of a table's rows are read by."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table = table
        self.shape = RowShape(table, not options.no_header)
        self.texts_of = text_finder(table, options.text_fields)
        self.shortcut = Shortcut(table, options.text_fields, self.texts_of)


class RowReader:
    def __init__(self, plan: Plan, lines: "HeldLines", collector: Collector) -> None:
        self._table = table = plan.table
        self._width, self._shape = len(table.header), plan.shape
        self._texts_of, self._shortcut = plan.texts_of, plan.shortcut
        self._reader = partial(
            csv.reader, delimiter=table.delimiter, skipinitialspace=table.is_spaced, strict=True
        )
        self._lines, self._collector = lines, collector
        # A quote opened above this line would run on as one that has failed already did, and
        # following each of them would take quadratic time. One for each way of escaping.
        self._followed_to = {False: 0, True: 0}
        self._padding = 0

    def read(self) -> None:
        lines = self._lines
        while lines.renew():
            at = max(0, self._table.lines_before_rows + 1 - lines.first_number)
            while at < len(lines.held):
                if lines.first_number + at >= self._followed_to[False]:
                    at = self._add_plain_rows(at)
                if at < len(lines.held):
                    at = self._settle(at)
                if 2 * at > len(lines.held):
                    lines.release(at)
                    at = 0
            if lines.long_line:
                number = lines.first_number + len(lines.held)
                self._collector.reject(number, limits.TOO_LARGE, lines.long_line.start)

    def _add_plain_rows(self, start: int) -> int:
        """Where the first row starts that needs a closer look, or more lines."""
        width, first_number = self._width, self._lines.first_number
        numbers, rows = [], []
        is_no_header = self._shape.header_words.isdisjoint
        reader = self._reader(self._lines.at_hand(start))
        at = start
        with suppress(csv.Error):
            for cells in reader:
                end = start + reader.line_num
                if len(cells) != width or not is_no_header(cells):
                    break
                if not cells[0].strip() and is_blank(cells):
                    break
                if end > at + 1 and self._shape.has_lines_for_a_number(cells):
                    break
                numbers.append(first_number + at)
                rows.append(cells)
                at = end
        self._collector.add_all(numbers, rows, self._shortcut.texts_in(rows))
        return at

    def _settle(self, at: int) -> int:
        """Add or reject the row that starts here, and return where the next one does."""
        cells, end = self._parse(at, is_escaped=False)
        if not self._fits(cells) and any('\\"' in line for line in self._lines.held[at:end]):
            escaped, escaped_end = self._parse(at, is_escaped=True)
            if self._fits(escaped):
                cells, end = escaped, escaped_end
        if cells is None or self._swallows_rows(cells, self._lines.held[at + 1 : end]):
            return self._settle_bad_quotes(at)
        self._add_irregular(cells, at, end)
        return end

    def _parse(self, at: int, is_escaped: bool) -> tuple[list[str] | None, int]:
        """The cells, or None if the quotes break the rules, and where the reading ended."""
        lines: Iterator[str] = self._lines.for_one_row(at)
        if self._lines.first_number + at + 1 < self._followed_to[is_escaped]:
            lines = islice(lines, 1)
        reader = self._reader(_unescaped(lines) if is_escaped else lines)
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        end = at + reader.line_num
        self._followed_to[is_escaped] = max(
            self._followed_to[is_escaped], self._lines.first_number + end
        )
        return cells, end

    def _fits(self, cells: list[str] | None) -> bool:
        return (
            cells is not None
            and len(cells) == self._width
            and not self._shape.has_lines_for_a_number(cells)
        )

    def _swallows_rows(self, cells: list[str], further_lines: list[str]) -> bool:
        """Whether two stray quotes have made one cell of the rows between them."""
        if not further_lines or self._fits(cells):
            return False
        is_short = len(cells) < self._width
        if is_short and further_lines[-1].count(self._table.delimiter) == self._width - 1:
            return True
        return any(map(self._shape.begins_a_row, further_lines))

    def _settle_bad_quotes(self, at: int) -> int:
        """The row goes on while a quote is open, but takes no line that begins another."""
        taken: list[str] = []
        quotes = 0
        for line in self._lines.for_one_row(at):
            if taken and self._shape.begins_a_row(line):
                break
            taken.append(line)
            quotes += line.count('"')
            if not quotes % 2:
                break
        raw = "".join(taken).rstrip("\r\n")
        cells = raw.split(self._table.delimiter)
        if len(taken) == 1 and all(cell.count('"') % 2 == 0 for cell in cells):
            self._add_irregular(cells, at, at + 1)  # `"Hello" she said`: the quotes are text
        else:
            reason = _OPEN_QUOTE if quotes % 2 else _INNER_QUOTE
            self._collector.reject(self._lines.first_number + at, reason, raw)
        return at + len(taken)

    def _add_irregular(self, cells: list[str], at: int, end: int) -> None:
        """Empty rows are no records, and spreadsheets add or drop empty cells at a row's end."""
        number = self._lines.first_number + at
        raw = "".join(self._lines.held[at:end]).rstrip("\r\n")
        is_empty = is_blank(cells) and not (self._width == 1 and raw.startswith('"'))
        if is_empty or self._shape.is_the_header(cells):
            return
        if self._shape.is_another_header(cells):
            raise InputError(
                f"line {number} is the header of a second table, with other columns. "
                "Give each table as a file of its own."
            )
        if not is_blank(cells[self._width :]):
            reason = f"{len(cells)} cells under {self._width} columns; is a cell's quote missing?"
            self._collector.reject(number, reason, raw)
            return
        padding = [""] * (self._width - len(cells))
        cells = cells[: self._width] + padding
        self._collector.add(number, cells, self._texts_of(cells))
        self._padding += len(padding)
        if self._padding > CELLS_AT_ONCE:
            self._padding = 0
            self._collector.flush()


def _unescaped(lines: Iterable[str]) -> Iterator[str]:
    """Spark and MySQL put a backslash before a quote, and before a backslash."""
    for line in lines:
        yield _BACKSLASHED.sub(lambda escape: '""' if escape[1] == '"' else "\\", line)


class HeldLines:
    def __init__(self, blocks: WholeLines, first_number: int) -> None:
        self._blocks = iter(blocks)
        self.held: list[str] = []
        self.first_number = first_number  # that of `held[0]`
        self.long_line: LongLine | None = None  # it follows those that are held

    def renew(self) -> bool:
        """Let go of all lines, and get the next. False at the end of the input."""
        self.first_number += len(self.held) + bool(self.long_line)
        self.held, self.long_line = [], None
        return self._get_more() or bool(self.long_line)

    def release(self, count: int) -> None:
        del self.held[:count]
        self.first_number += count

    def at_hand(self, start: int) -> Iterator[str]:
        return map(self.held.__getitem__, range(start, len(self.held)))

    def for_one_row(self, start: int) -> Iterator[str]:
        """As many as a row may have, waiting for them where need be."""
        size = 0
        for at in range(start, start + MOST_LINES_A_ROW):
            if size > limits.RECORD_BYTES or (at == len(self.held) and not self._get_more()):
                return
            size += len(self.held[at])
            yield self.held[at]

    def _get_more(self) -> bool:
        if self.long_line:
            return False
        block = next(self._blocks, None)
        if isinstance(block, bytes):
            self.held += decode_each(block.splitlines(keepends=True))
            return True
        self.long_line = block
        return False


class RowShape:
    def __init__(self, table: Table, has_header: bool) -> None:
        self._delimiter, self._width = table.delimiter, len(table.header)
        self._header = _comparable(table.header)
        fitting = [row for row in table.sample if len(row) == self._width]
        self._is_spaced = spaces_after([table.header, *fitting])
        self.numbers = [
            at
            for at in range(min(self._width, _TELLING_COLUMNS))
            if are_numbers([row[at] for row in table.sample if at < len(row)])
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
        if self.numbers:
            found = [cells[at] for at in self.numbers if at < len(cells) and cells[at].strip()]
            return len(cells) > 1 and bool(found) and all(map(is_number, found))
        if line.count('"') % 2:  # it may as well close the cell above
            return False
        return len(cells) == self._width and (self._is_spaced or not spaces_after([cells]))

    def has_lines_for_a_number(self, cells: list[str]) -> bool:
        return any(self._delimiter in cells[at] and "\n" in cells[at] for at in self.numbers)

    def is_the_header(self, cells: list[str]) -> bool:
        return not self.header_words.isdisjoint(cells) and _comparable(cells) == self._header

    def is_another_header(self, cells: list[str]) -> bool:
        filled = list(filter(None, _comparable(cells)))
        if self.header_words.isdisjoint(cells) or len(filled) <= 1 or not _are_names(filled):
            return False
        shared = len(set(filled).intersection(self._header))
        has_words_for_numbers = any(at < len(cells) and cells[at] for at in self.numbers)
        return has_words_for_numbers or shared > 1


def _are_names(cells: list[str]) -> bool:
    return not any(is_number(cell) or is_full_sentence(cell) for cell in cells)


def _comparable(cells: list[str]) -> list[str]:
    return [cell.strip(f' "{_MARK}').casefold() for cell in cells]
