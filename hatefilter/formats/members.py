"""Read each member of an archive as an input, and pass over those that hold no comments."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.detect.foreign import NoTableError
from hatefilter.formats.detect.other_files import (
    Opened,
    is_other_file,
    is_page,
    may_hold_comments,
    open_if_dump,
    refuse_page_of_talk,
)
from hatefilter.formats.format import Head
from hatefilter.formats.json.raw import parse_or_none
from hatefilter.formats.origin import ContainerError, Spool
from hatefilter.formats.registry import DUMP_SUFFIXES, is_binary
from hatefilter.records import limits
from hatefilter.records.batch import BATCH_BYTES, Batch, Collector, Part
from hatefilter.streams.blocks import Blocks, peek
from hatefilter.streams.compression import format_suffix

_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.git/|\._|~\$|\.DS_Store$)")
# Exports list channels, videos and events too, and those have names and topics that no comment's
# author wrote. Such a list is passed over only while it has no text but in the fields given here.
_LISTS = {
    r"(?:channels|groups|dms|mpims)\.json": r"(?:purpose|topic)\.value",  # Slack
    r"messages/index\.json|account/user\.json": r"(?:notes\.)?\d+",  # Discord
    r"activity/\w+/events-[\d-]+of-\d+\.json": r"(?!.*(?:text|body|content|message|comment)$).*",
    r"takeout/(?!.*(?:comment|chat|message|post|review)).*": (
        r".*(?:title|name|description).*|header|products|activityControls"
    ),
}
_LONGEST_NAME = 1024


def read_members(
    open_source: Callable[..., Opened],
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
                is_dump = _Member(name, of_member, collector).read(blocks, open_source)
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
        self._labels = None if head.options.text_fields else _labels_in(name)
        self._is_named_dump = format_suffix(self._path) in DUMP_SUFFIXES and not self._labels
        self._is_proven = self._has_records = False

    def read(self, blocks: Blocks, open_source: Callable[..., Opened]) -> bool:
        """Whether it is a dump, if only an empty one."""
        if is_page(self._path) and not (self._is_clutter or _labels_in(str(self._path))):
            refuse_page_of_talk(self._path, blocks)
        if self._is_clutter or is_other_file(self._path):
            return False
        if self._labels and self._path.name.lower() == "index.json":
            content, _, blocks = peek(blocks, limits.RECORD_BYTES, lambda start: False)
            if _is_names_by_id(parse_or_none(content), self._labels):
                return False
        if not (source := self._open(blocks, open_source)) or source.is_empty:
            return False
        self._part = Part(self._name, source.table)
        self._is_proven = source.has_parts  # which are judged one by one
        with closing(Spool(SpooledTemporaryFile(BATCH_BYTES))) as self._waiting:
            source.read(self._take)
        return self._is_proven or (self._is_named_dump and not self._has_records)

    def _open(self, blocks: Blocks, open_source: Callable[..., Opened]) -> Opened | None:
        options, origin = self._head.options, self._head.origin
        try:
            return open_if_dump(
                self._path, lambda: open_source(self._name, blocks, options, origin)
            )
        except NoTableError as error:
            header = error.lines[0].split(",") if error.lines else []
            is_a_list = self._labels and any(map(self._labels.fullmatch, header))
            if is_a_list or not may_hold_comments(self._path, error.lines):
                return None
            raise

    def _take(self, batch: Batch) -> None:
        self._has_records |= bool(len(batch))
        if not self._is_proven and (batch.rejects or self._proves(batch)):
            self._is_proven = True
            for earlier in self._waiting:
                self._pass_on(earlier)
        if self._is_proven:
            self._pass_on(batch)
        else:
            self._waiting.add(batch)

    def _proves(self, batch: Batch) -> bool:
        if self._labels:
            return not all(map(self._labels.fullmatch, batch.text_fields))
        return batch.has_text_field

    def _pass_on(self, batch: Batch) -> None:
        if batch.part is None and (len(batch) or batch.rejects):
            batch.part = self._part
        self._collector.pass_on(batch)


def _is_names_by_id(value: object, labels: re.Pattern[str]) -> bool:
    """The reader would take such a map for comments, and give each a `text`."""
    return isinstance(value, dict) and all(
        labels.fullmatch(key) and isinstance(name, str | None) for key, name in value.items()
    )


def _labels_in(name: str) -> re.Pattern[str] | None:
    found = (
        fields for path, fields in _LISTS.items() if re.search(f"(?i)(?:^|/)(?:{path})$", name)
    )
    return next((re.compile(fields, re.IGNORECASE) for fields in found), None)
