"""A record's way to being seen: let through once, then written, then published."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from hatefilter.errors import ClosedPipe
from hatefilter.formats.source import Source
from hatefilter.records.batch import Batch, Record
from hatefilter.scan.seen.keys import KeyMaker
from hatefilter.scan.seen.store import Store

SECONDS_BETWEEN_MARKS = 60


@dataclass
class SiftedBatch(Batch):
    seen: list[Record] = field(default_factory=list)  # taken out of `records`

    @property
    def has_text_field(self) -> bool:
        return super().has_text_field or Batch(self.seen).has_text_field


class Memory:
    """What one run knows. It holds only the keys of records between reader and writer."""

    def __init__(self, store: Store, id_field: str | None) -> None:
        self.store, self.id_field = store, id_field
        self.lock = threading.Lock()
        self.on_their_way: set[bytes] = set()
        self.is_published = False  # all that was written has arrived, and waits for its mark
        self._marked_at = time.monotonic()

    def mark(self) -> None:
        """Call it once all that was written is published."""
        self.store.commit()
        self._marked_at = time.monotonic()

    def mark_if_due(self, has_arrived: Callable[[], bool]) -> None:
        """For an input that may never end."""
        is_due = time.monotonic() - self._marked_at >= SECONDS_BETWEEN_MARKS
        if is_due and self.store.has_uncommitted:
            if not has_arrived():
                raise ClosedPipe
            self.mark()

    def forget_unmarked(self) -> None:
        # A new set, since the reader of a failed input may still add to the old one.
        self.on_their_way = set()
        self.store.roll_back()


class Sieve:
    """Lets the new records of one input through. They must be written in that order."""

    def __init__(self, memory: Memory, source: Source) -> None:
        self._source, self._store, self._lock = source, memory.store, memory.lock
        self._on_their_way = memory.on_their_way
        self._keys = KeyMaker(source.name, memory.store.salt, memory.id_field)
        self._unwritten: deque[bytes] = deque()

    def read(self, deliver: Callable[[Batch], None]) -> None:
        self._source.read(lambda batch: deliver(self.sift(batch)))

    def sift(self, batch: Batch) -> SiftedBatch:
        keys = self._keys.of(batch.records, (batch.part or self._source).table)
        if not batch.part:  # of several parts, a later one may have it
            self._keys.check_id_field()
        sifted = SiftedBatch([], batch.rejects, batch.part, batch.passed_over)
        with self._lock:
            known = self._store.known_among(keys)
            for key, record in zip(keys, batch.records, strict=True):
                if key in known or key in self._on_their_way:
                    sifted.seen.append(record)
                else:
                    self._on_their_way.add(key)
                    self._unwritten.append(key)
                    sifted.records.append(record)
        return sifted

    def note_written(self, records: list[Record], rejected: list[Record]) -> None:
        """The next records were written, or left out by `--only`, but for those `rejected`."""
        keys, lost = [self._unwritten.popleft() for _ in records], set(map(id, rejected))
        with self._lock:
            self._store.add(
                [key for key, each in zip(keys, records, strict=True) if id(each) not in lost]
            )
            self._on_their_way.difference_update(keys)

    def conclude(self) -> None:
        self._keys.check_id_field()
