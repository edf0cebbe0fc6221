"""Blocks of regular CSV: where their rows end, and their cells by column."""

import re
from typing import TYPE_CHECKING

from hatefilter.formats.csv.reader import Plan
from hatefilter.records.batch import ByColumn, Collector

if TYPE_CHECKING:
    import polars as pl

FEWEST_BYTES = 128 * 1024  # fewer do not repay polars' fixed costs


def end_of_rows(lines: bytes, delimiter: str) -> int:
    """The end of the last row before any quote that breaks the rules or does not close."""
    edge = re.escape(delimiter.encode() if delimiter.isascii() else b"") + rb"\r\n"
    # A quoted cell, or a quote within a cell that is not.
    quoted = rb'(?<![^%b])"[^"]*+(?:""[^"]*+)*+"(?=[%b])|(?<=[^%b])"' % (edge, edge, edge)
    regular = re.match(rb'(?:[^"]*+(?:%b))*+[^"]*+' % quoted, lines)
    if regular and regular.end() == len(lines):
        return len(lines)
    rows = re.match(rb'(?:(?:[^"\n]*+(?:%b))*+[^"\n]*+\n)*+' % quoted, lines)  # far slower
    return rows.end() if rows else 0


def read_by_column(plan: Plan, line: int, content: bytes, collector: Collector) -> bool:
    """False, with nothing read, unless every row is a plain record, as wide as the header."""
    table, width = plan.table, len(plan.table.header)
    if len(content) < FEWEST_BYTES or not table.delimiter.isascii():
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
    def __getitem__(self, at: int) -> list[str]:
        return list(self.columns.row(self.places[at]))


def _rows_of(frame: "pl.DataFrame") -> list[list[str]]:
    return list(map(list, frame.rows()))
