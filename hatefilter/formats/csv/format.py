"""CSV, as the registry lists it."""

from dataclasses import replace

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.csv.dialect import detect_table
from hatefilter.formats.csv.reader import RowReader
from hatefilter.formats.csv.writer import csv_writer
from hatefilter.formats.format import SAMPLE_BYTES, Format, Head, Reader
from hatefilter.formats.lines import WholeLines, has_a_line, line_end_of
from hatefilter.formats.tables.columns import text_finder
from hatefilter.formats.tables.header import MOST_TITLE_ROWS
from hatefilter.records import limits
from hatefilter.records.batch import Collector
from hatefilter.records.table import Table
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.encoding import decode


class _CsvReader(Reader):
    def __init__(self, head: Head) -> None:
        super().__init__(head)
        self.table = _table_in(head)
        self._texts_of = text_finder(self.table, head.options.text_fields) if self.table else None

    def read(self, blocks: Blocks, collector: Collector) -> None:
        if self.table and self._texts_of:
            lines = WholeLines(blocks, line_end_of(self.head.content))
            RowReader(self.table, self.head.options, self._texts_of, lines, collector).read()


def _table_in(head: Head) -> Table | None:
    content = head.content
    if len(content) > limits.RECORD_BYTES and not has_a_line(content):
        raise InputError(f"line 1 is {limits.TOO_LARGE}. Give JSONL, JSON or CSV.")
    # A fixed sample, so that the choice does not depend on how the bytes arrived.
    first_line_bytes = len(content.partition(line_end_of(content))[0])
    return detect_table(
        decode(content[: first_line_bytes + SAMPLE_BYTES]), head.options, head.wants_bom
    )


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
