"""Hold records back until those around them have shown which of their texts are context."""

from array import array
from collections import deque
from collections.abc import Callable, Collection, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any

from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Batch, Part, Record
from hatefilter.records.context import (
    Pairs,
    Surroundings,
    comparable,
    hashes_of,
    is_own,
    without_copies,
)
from hatefilter.records.finder import Texts
from hatefilter.records.table import Table

# So many records are settled at once, with a margin before and after them in view. They are
# counted from a record with several texts, so that it does not matter where batches end.
STRETCH, MARGIN = 8192, 2048
REMEMBERED_TEXTS = 1 << 19  # further back, as hashes
_BYTES_IN_VIEW = 16 * 1024 * 1024  # before, and again after: long records shorten the view
_SLOTS = 1 << 20


class Lookahead:
    """For one input. Records with one text each pass straight through."""

    def __init__(self, table: Table | None, deliver: Callable[[Batch], None]) -> None:
        self._deliver = deliver
        self._begin(Part("", table))

    def add(self, batch: Batch) -> None:
        if batch.is_settled:  # as a member of an archive
            self.flush()
            self._deliver(batch)
            return
        if batch.part and (batch.part.name, batch.part.table) != (self._name, self._table):
            self.flush()
            self._begin(batch.part)
        if not (self._waiting or batch.has_several_texts):
            self.remember([batch])
            batch.is_settled = True
            self._deliver(batch)
            return
        while self._passed:
            self._hold(self._passed.popleft())
            self._delivered = self._settled = len(self._records)
        self._passed_records = self._passed_bytes = 0
        self._hold(batch)
        self._waiting.append(batch)
        self._rejected_bytes += _size_of_rejects(batch)
        self._settle(is_all=False)

    def remember(self, batches: Iterable[Batch]) -> None:
        """Those that have gone by. Their records are made only if some that follow need them."""
        for batch in batches:
            if not len(batch):
                continue
            main: Iterable[tuple[str, str]] = zip(batch.fields, batch.texts, strict=True)
            if batch.has_several_texts:  # a side text must not pass for another's main text
                main = (texts[0] for each in batch.records if len(texts := each.texts or []) == 1)
            self._note(hashes_of(main))
            self._passed.append(last := batch.take(slice(-MARGIN, None)))
            self._passed_records += len(last)
            self._passed_bytes += last.size
            while (
                self._passed_records - len(oldest := self._passed[0]) >= MARGIN
                or self._passed_bytes - oldest.size > _BYTES_IN_VIEW
            ):
                self._passed_records -= len(oldest)
                self._passed_bytes -= self._passed.popleft().size

    def _hold(self, batch: Batch) -> None:
        self._records += batch.records
        self._texts += map(attrgetter("texts"), batch.records)
        self._sizes += [batch.size // max(1, len(batch))] * len(batch)

    def flush(self) -> None:
        """At the end, and when a live input pauses."""
        if self._waiting:
            self._settle(is_all=True)

    def _begin(self, part: Part) -> None:
        self._name, self._table = part.name, part.table
        self._waiting: deque[Batch] = deque()
        self._passed: deque[Batch] = deque()  # they follow `_records`
        self._passed_records = self._passed_bytes = 0
        self._records: list[Record] = []
        self._texts: list[Texts] = []  # as they were read
        self._sizes: list[int] = []
        self._delivered = self._settled = 0  # places in those three
        self._rejected_bytes = 0
        self._hashes = array("q")

    def _settle(self, is_all: bool) -> None:
        while self._pass_plain_records():
            unsettled = len(self._records) - self._settled
            if is_all or unsettled >= STRETCH + MARGIN:
                self._settle_stretch(min(unsettled, STRETCH))
            elif self._holds_too_much():
                self._settle_stretch((unsettled + 1) // 2)
                break
            else:
                break
        waiting = self._waiting
        while waiting and self._delivered + len(waiting[0]) <= self._settled:
            batch = waiting.popleft()
            self._delivered += len(batch)
            self._rejected_bytes -= _size_of_rejects(batch)
            self._deliver(_settled(batch))
        self._forget()

    def _holds_too_much(self) -> bool:
        """Rejects count too, since they wait with their batches."""
        return sum(self._sizes[self._settled :]) + self._rejected_bytes > _BYTES_IN_VIEW

    def _pass_plain_records(self) -> bool:
        """Whether one follows that has different texts in different fields."""
        start, end, texts = self._settled, len(self._texts), self._texts
        several = (at for at, each in enumerate(texts[start:], start) if each and len(each) > 1)
        for at in several:
            if _is_mixed(pairs := texts[at] or []):
                end = at
                break
            self._records[at].texts = without_copies(pairs)
        self._note(hashes_of(chain.from_iterable(filter(None, texts[start:end]))))
        self._settled = end
        return end < len(texts)

    def _settle_stretch(self, count: int) -> None:
        start = self._settled
        end = self._settled = start + count
        in_view = self._in_view(max(0, start - MARGIN), end + MARGIN)
        around = Surroundings(in_view, self._fields_at, self._among_earlier)
        main: list[int] = []
        for at, texts in enumerate(self._texts[start:end], start):
            if at not in in_view or not texts:
                main += hashes_of(texts or ())
                continue
            record, (own, context) = self._records[at], around.sort(at)
            main += own
            record.texts = without_copies(texts)
            if context:
                record.with_context = record.texts
                record.texts = [pair for pair in record.texts if comparable(*pair) not in context]
        self._note(main)

    def _in_view(self, start: int, end: int) -> dict[int, Pairs]:
        """The records with several texts, and those whose only text is among theirs."""
        texts = self._texts[start:end]
        found = {
            at: [(field, comparable(field, text)) for field, text in each]
            for at, each in enumerate(texts, start)
            if each and len(each) > 1
        }
        carried = {text for pairs in found.values() for _, text in pairs}
        for at, each in enumerate(texts, start):
            if each and len(each) == 1 and (text := comparable(*each[0])) in carried:
                found[at] = [(each[0][0], text)]
        return found

    def _among_earlier(self, texts: Collection[str]) -> set[str]:
        if not (texts and self._hashes):
            return set()
        import numpy as np

        earlier = np.frombuffer(self._hashes, np.int64)[-REMEMBERED_TEXTS:]
        is_sought = np.zeros(_SLOTS, bool)
        is_sought[np.fromiter(map(hash, texts), np.int64) % _SLOTS] = True
        likely = set(earlier[is_sought[earlier & (_SLOTS - 1)]].tolist())
        return {text for text in texts if hash(text) in likely}

    def _fields_at(self, at: int) -> dict[str, Any]:
        return fields_of(self._table, self._records[at])

    def _forget(self) -> None:
        first = max(0, self._settled - MARGIN)
        while sum(self._sizes[first : self._settled]) > _BYTES_IN_VIEW:
            first = (first + self._settled + 1) // 2
        del self._records[:first], self._texts[:first], self._sizes[:first]
        self._delivered -= first
        self._settled -= first

    def _note(self, hashes: list[int]) -> None:
        self._hashes.fromlist(hashes)
        if len(self._hashes) > 2 * REMEMBERED_TEXTS:
            del self._hashes[:-REMEMBERED_TEXTS]


def may_carry_context(table: Table | None, record: Record) -> bool:
    texts = without_copies(record.texts or [])
    return len({field for field, _ in texts if not is_own(fields_of(table, record), field)}) > 1


def _is_mixed(pairs: Pairs) -> bool:
    return all(len(set(column)) > 1 for column in zip(*pairs, strict=True))


def _size_of_rejects(batch: Batch) -> int:
    return sum(len(reject.raw) + len(reject.reason) for reject in batch.rejects)


def _settled(batch: Batch) -> Batch:
    """With the texts that its records are left with."""
    return Batch.of(
        batch.records,
        chats=batch.chats,
        rejects=batch.rejects,
        part=batch.part,
        passed_over=batch.passed_over,
        is_settled=True,
    )
