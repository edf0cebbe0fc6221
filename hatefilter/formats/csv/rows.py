"""Read a table's rows, so that a bad row costs only itself."""

import csv
import io
from itertools import islice

from hatefilter.formats.csv.columns import RowTexts
from hatefilter.formats.csv.dialect import is_blank
from hatefilter.formats.whole_lines import LongLine, WholeLines
from hatefilter.records import limits
from hatefilter.records.batch import Collector
from hatefilter.records.table import Table
from hatefilter.streams.encoding import decode

_OPEN_QUOTE = "a quote opens and never closes"


class RowReader:
    def __init__(self, table: Table, texts_of: RowTexts, collector: Collector) -> None:
        self._table = table
        self._width = len(table.header)
        self._texts_of = texts_of
        self._collector = collector
        self._lines: list[str] = []  # held while a quoted cell is open
        self._lines_done = 0

    def read(self, blocks: WholeLines) -> None:
        held_bytes = 0
        for block in blocks:
            if isinstance(block, LongLine):
                self._parse(is_final=True)
                self._lines_done += 1
                self._collector.reject(self._lines_done, limits.TOO_LARGE, block.start)
                continue
            was_open = bool(self._lines)
            self._lines += io.StringIO(decode(block), newline="")
            held_bytes += len(block)
            if not was_open or b'"' in block or held_bytes > limits.RECORD_BYTES:
                self._parse(is_final=False)
                held_bytes = sum(map(len, self._lines))
        self._parse(is_final=True)

    def _parse(self, is_final: bool) -> None:
        lines = self._lines
        at = min(max(self._table.lines_before_rows - self._lines_done, 0), len(lines))
        while at < len(lines):
            at, may_go_on = self._parse_sound_rows(at)
            if at == len(lines) or (
                may_go_on and not is_final and sum(map(len, lines[at:])) <= limits.RECORD_BYTES
            ):
                break
            self._recover(at)
            at += 1
        del lines[:at]
        self._lines_done += at

    def _parse_sound_rows(self, start: int) -> tuple[int, bool]:
        """Where the first unsound row starts, and whether more lines might complete it."""
        lines, width, add, texts_of = self._lines, self._width, self._collector.add, self._texts_of
        reader = csv.reader(
            islice(lines, start, None), delimiter=self._table.delimiter, strict=True
        )
        at, first_number = start, self._lines_done + 1
        try:
            for cells in reader:
                end = start + reader.line_num
                if len(cells) == width and cells[0].strip():
                    add(first_number + at, cells, texts_of(cells))
                elif len(cells) != width and end > at + 1 and self._is_whole_row(lines[at + 1]):
                    return at, False  # two stray quotes have swallowed the rows between them
                else:
                    self._add_irregular(cells, at, end)
                at = end
        except csv.Error as error:
            return at, "unexpected end" in str(error)
        return at, False

    def _is_whole_row(self, line: str) -> bool:
        return line.count(self._table.delimiter) == self._width - 1

    def _add_irregular(self, cells: list[str], at: int, end: int) -> None:
        """Empty rows are no records, and spreadsheets add or drop empty cells at a row's end."""
        number, raw = self._lines_done + at + 1, "".join(self._lines[at:end]).rstrip("\r\n")
        if is_blank(cells) and not (self._width == 1 and raw.startswith('"')):
            return
        if is_blank(cells[self._width :]):
            cells = (cells + [""] * self._width)[: self._width]
            self._collector.add(number, cells, self._texts_of(cells))
        else:
            reason = f"{len(cells)} cells under {self._width} columns; is a cell's quote missing?"
            self._collector.reject(number, reason, raw)

    def _recover(self, at: int) -> None:
        """Settle one line whose quotes break the rules, and leave the next to start afresh."""
        line = self._lines[at].rstrip("\r\n")
        cells = line.split(self._table.delimiter)
        if all(
            cell.count('"') % 2 == 0 for cell in cells
        ):  # `"Hello" she said`: the quotes are text
            self._add_irregular(cells, at, at + 1)
        else:
            self._collector.reject(self._lines_done + at + 1, _OPEN_QUOTE, line)
