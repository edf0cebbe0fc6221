"""Open one input: undo its compression and encoding, tell its format, and read its records."""

import codecs
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.blocks import Block, Cutter
from hatefilter.formats.detect.foreign import (
    NoTableError,
    refuse_binary_like_utf16,
    refuse_known_binary,
    refuse_other_text,
)
from hatefilter.formats.format import SAMPLE_BYTES, Head, LineReader
from hatefilter.formats.lines import has_a_line
from hatefilter.formats.lookahead import Lookahead
from hatefilter.formats.members import read_members
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.origin import Allowance, Origin, Partition
from hatefilter.formats.registry import BINARY_SUFFIXES, CATCH_ALLS, binary_format, text_format
from hatefilter.formats.xml import declared_encoding
from hatefilter.records import limits
from hatefilter.records.batch import Batch, Collector
from hatefilter.streams.blocks import STDIN, Blocks, open_blocks, peek, tap
from hatefilter.streams.compression import decompress, format_suffix
from hatefilter.streams.encoding import decode, encoding_of, is_utf8, to_utf8

_SHORTEST_MAGIC = 4


class Source:
    def __init__(
        self, name: str, blocks: Blocks, options: ReadOptions, origin: Origin | None = None
    ) -> None:
        self.name = name
        origin = origin or Origin()
        if not origin.archives_around:
            blocks = origin.allowance.counted(blocks)
        codec, blocks = decompress(blocks)
        if codec:
            origin = replace(origin, path=None)
            if origin.archives_around:
                blocks = origin.allowance.charged(blocks)
        content, is_whole, blocks = peek(blocks, SAMPLE_BYTES, has_a_line)
        head = Head(
            content,
            is_whole,
            options,
            format_suffix(PurePath(name)),
            origin,
            partial(read_members, Source),
        )
        if (format_ := binary_format(content, options)) is None:
            if is_whole and len(content) < _SHORTEST_MAGIC and head.suffix in BINARY_SUFFIXES:
                raise InputError(
                    "it is empty or cut off (truncated). Get the whole file and scan again."
                )
            refuse_known_binary(content)
            encoding = encoding_of(content, options.encoding or declared_encoding(content))
            if encoding in ("utf-16-le", "utf-16-be") and not options.encoding:
                refuse_binary_like_utf16(content)
            head, blocks = _as_text(head, blocks, encoding)
            format_ = text_format(head)
            is_json = head.content.lstrip().startswith((b'{"', b"[{"))
            if not options.format and format_ in CATCH_ALLS and not is_json:
                refuse_other_text(head.content)
        self._blocks = blocks
        self.format = format_.name
        self._head = head
        try:
            self.reader = format_.reader(head)
        except NoTextFieldError as error:
            refusal = NoTableError(error)
            refusal.lines = () if options.text_fields else self.first_lines
            raise refusal from error
        self.table, self.has_parts = self.reader.table, self.reader.has_parts
        self.is_empty = head.is_whole and not head.content.strip()

    @classmethod
    def of_file(
        cls,
        name: str,
        path: str,
        options: ReadOptions,
        on_bytes: Callable[[int], None],
        partition: Partition = (),
    ) -> "Source":
        """A format that seeks then reads the file itself, and needs no temporary copy."""
        blocks = open_blocks(path, on_bytes)
        if path == STDIN or not os.path.isfile(path):
            return cls(name, blocks, options)
        origin = Origin(path, on_bytes, Allowance(os.path.getsize(path)), partition=partition)
        return cls(name, blocks, options, origin)

    @property
    def first_lines(self) -> list[str]:
        """Without the blank ones."""
        return list(filter(str.strip, decode(self._head.content[:SAMPLE_BYTES]).splitlines()))

    def read(self, deliver: Callable[[Batch], None]) -> None:
        """Whatever was read before an error is still delivered."""
        count = 0

        def read_here(block: Block) -> None:
            nonlocal count
            for batch in block.read(count):
                count += len(batch) + len(batch.rejects)
                deliver(batch)

        self._read(read_here, deliver, lambda: count)

    def cut(self, deliver: Callable[[Block | Batch], None]) -> None:
        """As `read`, but blocks go unread, and so the records are not numbered through."""
        self._read(deliver, deliver, lambda: 0)

    def _read(
        self,
        on_block: Callable[[Block], None],
        on_batch: Callable[[Batch], None],
        records_before: Callable[[], int],
    ) -> None:
        reader, blocks, read = self.reader, self._blocks, self.reader.read
        del self._blocks  # so that the file closes when the reading ends, however it does
        lookahead = Lookahead(self.table, on_batch)
        if isinstance(reader, LineReader) and reader.can_be_cut:
            cutter = Cutter(self.name, reader, on_block)
            if (rest := cutter.cut(blocks)) is None:
                return
            blocks, read = rest, partial(reader.read_from, cutter.line)
            lookahead.remember(batch for block in cutter.latest for batch in block.unsettled()[0])
        deliver = on_batch if self._head.options.text_fields else lookahead.add
        collector = Collector(self.name, deliver, records_before())

        def after_block(block: bytes) -> None:
            collector.after_block(block)
            if not block:
                lookahead.flush()

        try:
            read(tap(blocks, after_block), collector)
        finally:
            collector.flush()
            lookahead.flush()


def _as_text(raw: Head, blocks: Blocks, encoding: str) -> tuple[Head, Blocks]:
    def is_telling(content: bytes) -> bool:
        head = Head(content, False, raw.options)
        return has_a_line(content.lstrip()) and text_format(head).can_start(head)

    content, is_whole, blocks = peek(
        to_utf8(blocks, encoding, raw.content), SAMPLE_BYTES, is_telling
    )
    if not is_whole and not has_a_line(content.lstrip()):
        # A long first line: one record of JSONL, or a whole document?
        content, is_whole, blocks = peek(blocks, limits.RECORD_BYTES + SAMPLE_BYTES, has_a_line)
    # Such files come from spreadsheets, which need the mark to read our UTF-8.
    wants_bom = (
        raw.content.startswith(codecs.BOM_UTF8)
        or encoding.startswith(("utf-16", "utf-32"))
        or not is_utf8(raw.content[:SAMPLE_BYTES])
    )
    return replace(raw, content=content, is_whole=is_whole, wants_bom=wants_bom), blocks
