"""Read each member of an archive as an input, and pass over those that hold no comments."""

import pickle
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.format import SAMPLE_BYTES, Head
from hatefilter.formats.origin import ContainerError, spooling
from hatefilter.formats.other_files import is_other_file, may_hold_comments, open_if_dump
from hatefilter.formats.registry import DUMP_SUFFIXES, is_binary
from hatefilter.formats.source import Source
from hatefilter.records import names
from hatefilter.records.batch import BATCH_BYTES, Batch, Collector, Part
from hatefilter.streams.blocks import Blocks, peek
from hatefilter.streams.compression import decompress, format_suffix
from hatefilter.streams.encoding import decode

_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.git/|\._|~\$|\.DS_Store$)")
# What exports hold beside their comments: lists of people, channels, videos and settings. These
# have prose too, so they count only with a field that is named like a comment's text.
_ASIDES = re.compile(
    r"""(?:^|/)(?:
      (?:(?:org_)?users|channels|groups|dms|mpims|integration_logs|canvases|lists)\.json$  # Slack
    | (?:account|activity|activities\w*|ads|programs|servers)/  # Discord
    | messages/(?:index|[^/]+/channel)\.json$
    | (?:manifest|metadata|settings|config|profile|account)\.json$
    | takeout/(?!.*(?:comment|chat|message|post|review))
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_NAME = 1024


def read_members(
    members: Iterator[tuple[str, Blocks]],
    head: Head,
    collector: Collector,
    start_of: Callable[[str], bytes],
) -> None:
    """A member that fails does so at the end, when the others have been read."""
    options = replace(head.options, format=None) if is_binary(head.options.format) else head.options
    origin = head.origin.of_a_member()
    failure, failed, passed_over, has_a_dump = "", 0, 0, False
    try:
        for stored_name, blocks in members:
            name = stored_name.replace("\\", "/").removeprefix("./")[-_LONGEST_NAME:]
            beside = _beside(stored_name, start_of)
            of_member = replace(head, options=options, origin=replace(origin, neighbours=beside))
            try:
                is_dump = _Member(name, of_member, collector).read(blocks)
            except ContainerError as error:
                raise ContainerError(f"{name}: {error}") from error
            except InputError as error:
                failure, failed = failure or f"{name}: {error}", failed + 1
            else:
                passed_over += not is_dump
                has_a_dump |= is_dump
    finally:
        if passed_over:
            collector.pass_on(Batch(passed_over=passed_over))
    if failed:
        raise InputError(failure + f" {failed - 1} more of its members failed." * (failed > 1))
    if passed_over and not has_a_dump and not head.origin.archives_around:
        raise NoTextFieldError(
            "no member of this archive holds comments that hatefilter can find. Name their field "
            "with --text-field; for plain text use --from lines."
        )


def _beside(name: str, start_of: Callable[[str], bytes]) -> Callable[[str], bytes]:
    return lambda other: start_of(posixpath.join(posixpath.dirname(name), other))


class _Member:
    """Its batches wait until one of them proves it to hold comments."""

    def __init__(self, name: str, head: Head, collector: Collector) -> None:
        self._path, self._name = PurePosixPath(name), f"{collector.source}/{name}"
        self._head, self._collector = head, collector
        self._is_clutter = bool(_CLUTTER.search(name))
        self._is_aside = bool(_ASIDES.search(name)) and not head.options.text_fields
        self._is_named_dump = format_suffix(self._path) in DUMP_SUFFIXES and not self._is_aside
        self._is_proven = self._has_records = False

    def read(self, blocks: Blocks) -> bool:
        """Whether it is a dump, if only an empty one."""
        if self._is_clutter or is_other_file(self._path):
            return False
        if not (source := self._open(blocks)) or source.is_empty:
            return False
        self._part = Part(self._name, source.table)
        self._is_proven = source.has_parts  # which are judged one by one
        with SpooledTemporaryFile(BATCH_BYTES) as self._waiting:
            source.read(self._take)
        return self._is_proven or (self._is_named_dump and not self._has_records)

    def _open(self, blocks: Blocks) -> Source | None:
        start, _, blocks = peek(blocks, SAMPLE_BYTES, lambda content: False)
        options, origin = self._head.options, self._head.origin
        try:
            return open_if_dump(self._path, lambda: Source(self._name, blocks, options, origin))
        except NoTextFieldError:
            if self._is_aside or options.text_fields or not may_hold_comments(_cells_in(start)):
                return None
            raise

    def _take(self, batch: Batch) -> None:
        self._has_records |= bool(batch.records)
        if not self._is_proven and self._proves(batch):
            self._is_proven = True
            self._waiting.seek(0)
            with suppress(EOFError):
                while True:
                    self._pass_on(pickle.load(self._waiting))
        if self._is_proven:
            self._pass_on(batch)
        else:
            with spooling():
                pickle.dump(batch, self._waiting)

    def _proves(self, batch: Batch) -> bool:
        if self._is_aside:
            return any(names.is_text(field.rpartition(".")[2]) for field in batch.text_fields)
        return batch.has_text_field or (self._is_named_dump and bool(batch.rejects))

    def _pass_on(self, batch: Batch) -> None:
        if batch.part is None and (batch.records or batch.rejects):
            batch.part = self._part
        self._collector.pass_on(batch)


def _cells_in(start: bytes) -> list[str]:
    """Of a table in any dialect."""
    with suppress(InputError):
        start = next(decompress(iter([start]))[1], b"")
    text = decode(start[:SAMPLE_BYTES].replace(b"\0", b""))  # so UTF-16 passes too
    return re.split(r"[,;|\t\r\n]", text)
