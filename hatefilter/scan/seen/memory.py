"""A record's way to being seen: judged, let through if its verdict is new, then published."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from hatefilter.errors import ClosedPipe
from hatefilter.formats.source import Source
from hatefilter.records.batch import Batch, Part, Record
from hatefilter.scan.seen.keys import KeyMaker, Keys
from hatefilter.scan.seen.notes import NOT_DELIVERED, STAMP_BYTES, Stamper, verdict_code
from hatefilter.scan.seen.store import CLAIMED, INHERITED, Store

SECONDS_BETWEEN_MARKS = 60
# A record's key, its stamp, and its verdict that came out last: None if version 1 did not say.
_Passage = tuple[bytes, bytes, bytes | None]


@dataclass
class SiftedBatch(Batch):
    seen: list[Record] = field(default_factory=list)  # taken out of `records`

    @property
    def has_text_field(self) -> bool:
        return super().has_text_field or Batch.of(self.seen).has_text_field


class Memory:
    """What one run knows. It holds only the keys of records between reader and writer."""

    def __init__(self, store: Store, id_field: str | None) -> None:
        self.store, self.id_field = store, id_field
        self.lock = threading.Lock()
        self.on_their_way: set[bytes] = set()  # each with its stamp
        # For a flag that `--only` holds back, which every later run must count again.
        self.passing_stamp = secrets.token_bytes(STAMP_BYTES)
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
    """Lets through the records of one input that must be judged.

    In that order, batch by batch, they go to `are_new` and then to `note_written`.
    """

    def __init__(self, memory: Memory, source: Source, stamper: Stamper) -> None:
        self._source, self._store, self._lock = source, memory.store, memory.lock
        self._on_their_way, self._passing_stamp = memory.on_their_way, memory.passing_stamp
        self._keys = KeyMaker(source.name, memory.store, memory.id_field, stamper)
        self._unjudged: deque[_Passage] = deque()
        self._unwritten: list[_Passage] = []
        self._notes: list[bytes] = []

    def read(self, deliver: Callable[[Batch], None]) -> None:
        self._source.read(lambda batch: deliver(self.sift(batch)))

    def sift(self, batch: Batch) -> SiftedBatch:
        part = batch.part or Part(self._source.name, self._source.table)
        keys = self._keys.of(batch.records, part)
        if not batch.part:  # of several parts, a later one may have it
            self._keys.check_id_field()
        sifted = SiftedBatch(rejects=batch.rejects, part=batch.part, passed_over=batch.passed_over)
        with self._lock:
            notes = self._store.notes_of(keys.full)
            inherited, claimed = self._inherited(keys, notes), {}
            for record, key, old_key, stamp in zip(batch.records, *keys, strict=True):
                note = notes.get(key)
                is_current = note and note.startswith((stamp, self._passing_stamp))
                if is_current or key + stamp in self._on_their_way:
                    sifted.seen.append(record)
                    continue
                delivered: bytes | None = note[STAMP_BYTES:] if note else NOT_DELIVERED
                # Of the records that shared such a key, only the first came out.
                if not note and inherited.pop(old_key, None) == INHERITED:
                    delivered, claimed[old_key] = None, CLAIMED
                self._on_their_way.add(key + stamp)
                self._unjudged.append((key, stamp, delivered))
                sifted.append(record.number, record.line, record.data, record.texts)
            self._store.add(claimed)
        return sifted

    def are_new(
        self, verdicts: Sequence[str], flagged: Sequence[bool], wanted: Sequence[bool]
    ) -> list[bool]:
        """Whether each has yet to come out with this verdict. `wanted` is by `--only`."""
        self._unwritten, self._notes = [self._unjudged.popleft() for _ in verdicts], []
        are_new = []
        for (_, stamp, delivered), verdict, is_flagged, is_wanted in zip(
            self._unwritten, map(verdict_code, verdicts), flagged, wanted, strict=True
        ):
            are_new.append(delivered is not None and delivered != verdict)
            if is_wanted or delivered is None or delivered == verdict:
                self._notes.append(stamp + verdict)
            else:
                self._notes.append((self._passing_stamp if is_flagged else stamp) + delivered)
        return are_new

    def note_written(self, records: Sequence[Record], rejected: Collection[Record]) -> None:
        """Those that are new and wanted were written, but for the `rejected`."""
        lost = {record.number for record in rejected}
        rows = zip(records, self._unwritten, self._notes, strict=True)
        notes = {key: note for record, (key, _, _), note in rows if record.number not in lost}
        with self._lock:
            self._store.add(notes)
            self._on_their_way.difference_update([key + stamp for key, stamp, _ in self._unwritten])

    def _inherited(self, keys: Keys, notes: dict[bytes, bytes]) -> dict[bytes, bytes]:
        if not self._store.has_inherited:
            return {}
        pairs = zip(keys.full, keys.of_version_1, strict=True)
        return self._store.notes_of(old_key for key, old_key in pairs if key not in notes)

    def conclude(self) -> None:
        self._keys.check_id_field()
