"""Open one input: undo its compression and encoding, tell its format, and read its records."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from hatefilter.errors import InputError
from hatefilter.formats.csv.columns import text_finder
from hatefilter.formats.csv.dialect import Table, detect_table
from hatefilter.formats.csv.rows import RowReader
from hatefilter.formats.foreign import refuse_known_binary, refuse_markup_or_binary
from hatefilter.formats.json.cursor import Cursor
from hatefilter.formats.json.document import DocumentReader
from hatefilter.formats.json.lines import read_jsonl, read_plain_lines
from hatefilter.formats.json.nesting import Unpacker
from hatefilter.formats.json.sniffer import detect_format
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.whole_lines import WholeLines, line_end_of
from hatefilter.records import limits
from hatefilter.records.batch import Batch, Collector
from hatefilter.streams.blocks import Blocks, peek, read_blocks, tap
from hatefilter.streams.compression import decompress, format_suffix
from hatefilter.streams.encoding import decode, detect_encoding, is_utf8, to_utf8

STDIN = "-"
SAMPLE_BYTES = 64 * 1024


class Source:
    def __init__(self, name: str, blocks: Blocks, options: ReadOptions) -> None:
        self.name = name
        self._options = options
        self.table: Table | None = None
        self.lines_read = 0  # of JSONL, whose pieces' line numbers must be joined up
        codec, blocks = decompress(blocks)

        head, _, blocks = peek(blocks, SAMPLE_BYTES, _has_a_line)
        refuse_known_binary(head)
        encoding, mark = detect_encoding(head, options.encoding)
        self._wants_bom = (
            bool(mark)
            or encoding.startswith(("utf-16", "utf-32"))
            or not is_utf8(head[:SAMPLE_BYTES])
        )

        head, is_whole, blocks = peek(
            to_utf8(blocks, encoding, mark), SAMPLE_BYTES, self._is_telling
        )
        if not is_whole and not _has_a_line(head.lstrip()):
            # A long first line: one record of JSONL, or a whole document?
            head, is_whole, blocks = peek(blocks, limits.RECORD_BYTES + SAMPLE_BYTES, _has_a_line)
        self._blocks = blocks
        self._line_end = line_end_of(head)
        self.format = options.format or self._detect(head, is_whole)
        self.is_splittable = self.format == "jsonl" and (codec, encoding, self._line_end) == (
            None,
            "utf-8",
            b"\n",
        )
        if self.format == "csv":
            self.table = self._detect_table(head)
        self._row_texts = text_finder(self.table, options.text_fields) if self.table else None
        self.is_empty = is_whole and not head.strip()

    def read(self, deliver: Callable[[Batch], None]) -> None:
        """Whatever was read before an error is still delivered."""
        collector = Collector(self.name, deliver)
        blocks = tap(self._blocks, collector.after_block)
        lines = WholeLines(blocks, self._line_end)
        try:
            if self.format == "jsonl":
                self.lines_read = read_jsonl(lines, Unpacker(self._options, collector))
            elif self.format == "json":
                blocks = (block.replace(self._line_end, b"\n") for block in blocks)
                DocumentReader(Cursor(blocks), Unpacker(self._options, collector)).read()
            elif self.format == "lines":
                read_plain_lines(lines, collector)
            elif self.table and self._row_texts:
                RowReader(self.table, self._row_texts, collector).read(lines)
        finally:
            collector.flush()

    def _detect(self, head: bytes, is_whole: bool) -> str:
        format_ = detect_format(head, is_whole, format_suffix(PurePath(self.name)), self._options)
        if not head.lstrip().startswith((b'{"', b"[{")):
            refuse_markup_or_binary(head)
        return format_

    def _detect_table(self, head: bytes) -> Table | None:
        if len(head) > limits.RECORD_BYTES and not _has_a_line(head):
            raise InputError(f"line 1 is {limits.TOO_LARGE}. Give JSONL, JSON or CSV.")
        # A fixed sample, so that the choice does not depend on how the bytes arrived.
        first_line_bytes = len(head.partition(line_end_of(head))[0])
        return detect_table(
            decode(head[: first_line_bytes + SAMPLE_BYTES]), self._options, self._wants_bom
        )

    def _is_telling(self, head: bytes) -> bool:
        """On a live pipe: whether these first lines settle the format. A title row does not."""
        if not _has_a_line(head.lstrip()):
            return False
        if (self._options.format or detect_format(head, False, "", self._options)) != "csv":
            return True
        table = self._detect_table(head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1])
        return bool(table and table.sample)


def open_source(
    name: str,
    options: ReadOptions,
    on_bytes: Callable[[int], None] = lambda count: None,
    path: str | None = None,
    byte_range: tuple[int, int] | None = None,
) -> Source:
    """Open the file at `path`, by default `name`; or only the lines in `byte_range` of it."""
    try:
        descriptor = os.dup(0) if name == STDIN else os.open(path or name, os.O_RDONLY)
    except OSError as error:
        raise _unreadable(error) from error

    def blocks() -> Blocks:
        # The generator owns the descriptor, so it is never closed under a thread that still reads.
        with os.fdopen(descriptor, "rb", buffering=0) as file:
            try:
                if byte_range:
                    file.seek(byte_range[0])
                for block in read_blocks(
                    descriptor, byte_range[1] - byte_range[0] if byte_range else None
                ):
                    on_bytes(len(block))
                    yield block
            except OSError as error:
                raise _unreadable(error) from error

    return Source(name, blocks(), replace(options, format="jsonl") if byte_range else options)


def _unreadable(error: OSError) -> InputError:
    return InputError(f"cannot be read: {error.strerror}. Check the file and its permissions.")


def _has_a_line(head: bytes) -> bool:
    return b"\n" in head or b"\r" in head[:-1]
