"""Read CSV: regular blocks by column, and all else row by row."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.csv.dialect import NO_DELIMITER, detect_table
from hatefilter.formats.csv.reader import HeldLines, Plan, RowReader
from hatefilter.formats.csv.writer import csv_writer
from hatefilter.formats.format import Format, Head, LineReader
from hatefilter.formats.lines import WholeLines, has_a_line, line_end_of
from hatefilter.formats.tables.header import MOST_TITLE_ROWS
from hatefilter.records import limits
from hatefilter.records.batch import ByColumn, Collector
from hatefilter.records.table import Table
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.encoding import decode

if TYPE_CHECKING:
    import polars as pl

_MOST_CUT_COLUMNS = 256  # a block of short rows is padded to the header's width
FEWEST_BYTES = 128 * 1024  # fewer do not repay polars' fixed costs


class _CsvReader(LineReader):
    def __init__(self, head: Head) -> None:
        super().__init__(head)
        self.table = _table_in(head)
        self._plan = self.table and Plan(self.table, head.options)

    @property
    def can_be_cut(self) -> bool:
        table = self.table
        if not table or table.is_spaced or len(table.header) > _MOST_CUT_COLUMNS:
            return False
        return super().can_be_cut and (table.delimiter.isascii() or table.delimiter == NO_DELIMITER)

    def read_from(self, line: int, blocks: Blocks, collector: Collector) -> None:
        if self._plan:
            lines = HeldLines(WholeLines(blocks, line_end_of(self.head.content)), line)
            RowReader(self._plan, lines, collector).read()

    def read_block(self, line: int, content: bytes, collector: Collector) -> None:
        if not (self._plan and read_by_column(self._plan, line, content, collector)):
            super().read_block(line, content, collector)

    def end_of_records(self, lines: bytes) -> int:
        assert self.table
        return end_of_rows(lines, self.table.delimiter)

    def count_lines(self, lines: bytes) -> int:
        return len(lines.splitlines()) if b"\r" in lines else super().count_lines(lines)


def _table_in(head: Head) -> Table | None:
    if len(head.content) > limits.RECORD_BYTES and not has_a_line(head.content):
        raise InputError(f"line 1 is {limits.TOO_LARGE}. Give JSONL, JSON or CSV.")
    return detect_table(decode(head.sample), head.options, head.wants_bom)


def _has_a_row(head: Head) -> bool:
    """A first line alone may be a title, and no header."""
    last_line_end = max(head.content.rfind(b"\n"), head.content.rfind(b"\r"))
    try:
        table = _table_in(replace(head, content=head.content[: last_line_end + 1]))
    except NoTextFieldError:  # the header may be yet to come, if only a title has
        return head.content.count(line_end_of(head.content)) > MOST_TITLE_ROWS
    return bool(table and table.sample)


def end_of_rows(lines: bytes, delimiter: str) -> int:
    """The end of the last row before any quote that breaks the rules or does not close."""
    edge = re.escape(delimiter.encode() if delimiter.isascii() else b"") + rb"\r\n"
    # A quoted cell, or a quote within a cell that is not.
    quoted = rb'(?<![^%b])"[^"]*+(?:""[^"]*+)*+"(?=[%b])|(?<=[^%b])"' % (edge, edge, edge)
    regular, end = re.compile(rb'(?:[^"]*+(?:%b))*+[^"]*+' % quoted), len(lines)
    for _ in range(_MOST_CUT_COLUMNS):  # each step back passes a cell of several lines
        found = regular.match(lines, 0, end)
        if not found or found.end() == end:
            return end
        end = lines.rfind(b"\n", 0, found.end()) + 1
    return 0


def read_by_column(plan: Plan, line: int, content: bytes, collector: Collector) -> bool:
    """False, with nothing read, unless every row is a plain record, as wide as the header."""
    table, width = plan.table, len(plan.table.header)
    if len(content) < FEWEST_BYTES or width == 1 or not table.delimiter.isascii():
        return False
    import polars as pl

    if (skipped := table.lines_before_rows + 1 - line) > 0:
        line, content = line + skipped, b"".join(content.splitlines(keepends=True)[skipped:])
    if (frame := _frame_of(content, table.delimiter, width)) is None:
        return False
    has_number_lines = (pl.nth(at).str.contains("\n", literal=True) for at in plan.shape.numbers)
    needs_the_full_rules = pl.any_horizontal(
        pl.all().is_in(list(plan.shape.header_words)),
        pl.all_horizontal(pl.all().str.contains(r"^[\s\x1c-\x1f]*$")),
        *has_number_lines,
    )
    heights = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)) + 1
    checked = frame.select(is_odd=needs_the_full_rules, line=heights.cum_sum() - heights + line)
    if checked["is_odd"].any():
        return False
    rows = _FrameRows(frame, _rows_of, range(len(frame)), len(content) // len(frame))
    found = plan.shortcut.texts_in(rows, lambda at: frame.to_series(at).to_list())
    collector.add_all(checked["line"].to_list(), rows, found)
    return True


def _frame_of(content: bytes, delimiter: str, width: int) -> "pl.DataFrame | None":
    """polars is lenient, so a pattern first shows that the rows can be read in only one way."""
    import polars as pl

    between = rf"\x{ord(delimiter):02x}"
    cell = rf'(?:"(?:[^"\r]|""|\r\n)*"|[^"\r\n{between}]*)'
    rows = rf"\A(?:{cell}(?:{between}{cell}){{{width - 1}}}\r?\n)+\z"
    try:
        if not pl.Series([content]).cast(pl.String).str.contains(rows).item():
            return None
    except pl.exceptions.PolarsError:  # stray bytes
        return None
    # Behind a header of ours, no first cell can pass for a byte-order mark or for compression.
    header = delimiter.join(f'"{at}"' for at in range(width)).encode() + b"\n"
    return pl.read_csv(header + content, separator=delimiter, infer_schema=False).fill_null("")


class _FrameRows(ByColumn):
    def __getitem__(self, at: Any) -> Any:
        """A few single rows must not cost the making of all."""
        return list(self.columns.row(self.places[at]))


def _rows_of(frame: "pl.DataFrame") -> list[list[str]]:
    return list(map(list, frame.rows()))


CSV = Format(
    "csv",
    _CsvReader,
    sniff=lambda head: True,
    can_start=_has_a_row,
    writer=csv_writer,
    suffixes=(".csv", ".tsv"),
    presets={"tsv": lambda options: replace(options, delimiter=options.delimiter or "\t")},
)
