"""CSV, as the registry lists it."""

from dataclasses import replace

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.csv.dialect import NO_DELIMITER, detect_table
from hatefilter.formats.csv.frames import end_of_rows, read_by_column
from hatefilter.formats.csv.reader import HeldLines, Plan, RowReader
from hatefilter.formats.csv.writer import csv_writer
from hatefilter.formats.format import Format, Head, LineReader
from hatefilter.formats.lines import WholeLines, has_a_line, line_end_of
from hatefilter.formats.tables.header import MOST_TITLE_ROWS
from hatefilter.records import limits
from hatefilter.records.batch import Collector
from hatefilter.records.table import Table
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.encoding import decode

_MOST_CUT_COLUMNS = 256  # a block of short rows is padded to the header's width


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


CSV = Format(
    "csv",
    _CsvReader,
    sniff=lambda head: True,
    can_start=_has_a_row,
    writer=csv_writer,
    suffixes=(".csv", ".tsv"),
    presets={"tsv": lambda options: replace(options, delimiter=options.delimiter or "\t")},
)
