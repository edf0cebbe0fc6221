"""The files of an X (Twitter) archive, as `tweets.js`: a JSON array behind an assignment."""

import re
from contextlib import suppress
from typing import Any

from hatefilter.errors import InputError
from hatefilter.formats.detect.foreign import NotADumpError
from hatefilter.formats.format import Format, Head, Reader
from hatefilter.formats.json.format import JSON
from hatefilter.formats.json.raw import parse, to_json
from hatefilter.records import names
from hatefilter.records.batch import Batch, Collector, gathered
from hatefilter.records.platforms import about
from hatefilter.records.prose import is_full_sentence
from hatefilter.streams.blocks import Blocks

_ASSIGNMENT = re.compile(rb"\s*window\.YTD\.(\w+)\.part\d+\s*=")
_OF_POSTS = re.compile(
    rb"(?!.*(?:header|metadata|mute|rating)).*(?:tweet|message|note|chat|comment|article)s?(?:_|$)"
)
# Posts that were liked, adverts, and what describes the account or its apps.
_NOT_SAID = re.compile(rb"like$|ad_|.*bookmark|profile|personalization|connected_application")
_OWN_POSTS = re.compile(rb"tweet|article")
_USERNAME = re.compile(rb'"username"\s*:\s*"(\w{1,50})"')


class _ArchiveScriptReader(Reader):
    def __init__(self, head: Head) -> None:
        super().__init__(head)
        if not (assignment := _ASSIGNMENT.match(head.content)):
            raise InputError("it does not open with `window.YTD.`. Leave out --from.")
        self._kind, self._start = assignment[1], assignment.end()
        if not head.options.format and not (_OF_POSTS.match(self._kind) or self._has_writing()):
            raise NotADumpError(
                "this part of an X archive holds no posts or messages. "
                "Give tweets.js, or read it anyway with --from x-archive."
            )

    def read(self, blocks: Blocks, collector: Collector) -> None:
        owner = self._owner() if _OWN_POSTS.search(self._kind) else None

        def deliver(batch: Batch) -> None:
            batch.data = [_with_author_and_time(raw, owner) for raw in batch.data]
            collector.pass_on(batch)

        inner = Collector(collector.source, deliver)
        try:
            JSON.reader(self.head).read(self._array(blocks, inner), inner)
        finally:
            inner.flush()

    def _has_writing(self) -> bool:
        """X adds kinds of file, so one that its name does not settle is judged by its start."""
        if _NOT_SAID.match(self._kind):
            return False

        def read(collector: Collector) -> None:
            with suppress(InputError):  # the head is cut off
                JSON.reader(self.head).read(iter([self.head.content[self._start :]]), collector)

        first = gathered(read)
        has_text_name = any(names.is_text(field.rpartition(".")[2]) for field in first.text_fields)
        return has_text_name or any(map(is_full_sentence, first.texts))

    def _owner(self) -> str | None:
        """The posts do not name their author, but the file beside them does."""
        found = _USERNAME.search(self.head.origin.start_of_neighbour("account.js"))
        return found[1].decode() if found else None

    def _array(self, blocks: Blocks, collector: Collector) -> Blocks:
        if self.head.is_whole and not self.head.content[self._start :].strip():
            raise InputError("it is cut off (truncated). Export or download it again.")
        skipped = self._start
        for block in blocks:
            yield block[skipped:]
            skipped = max(0, skipped - len(block))
            collector.after_block(block)


def _with_author_and_time(raw: bytes, owner: str | None) -> bytes:
    record: dict[str, Any] = parse(raw)
    known = about(record)
    fields = {"time": known.time, "author": known.author or owner}
    added = {name: value for name, value in fields.items() if name not in record}
    return to_json(added)[:-1] + b"," + raw[1:] if added and record else raw


X_ARCHIVE = Format(
    "x-archive", _ArchiveScriptReader, lambda head: bool(_ASSIGNMENT.match(head.content))
)
