"""A record's way to being seen: judged, let through if its verdict is new, then published."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

import msgspec

from hatefilter.errors import ClosedPipe
from hatefilter.records.batch import Batch, Part
from hatefilter.scan.seen.keys import (
    NOT_DELIVERED,
    STAMP_BYTES,
    KeyMaker,
    Keys,
    Stamper,
    short_hash,
    verdict_code,
)
from hatefilter.scan.seen.store import CLAIMED, INHERITED, Store

if TYPE_CHECKING:
    from hatefilter.verdicts.decide import Mask, Verdicts

SECONDS_BETWEEN_MARKS = 60
_UNFLAGGED = verdict_code("clean"), verdict_code("unscored")


class _Pending(msgspec.Struct, gc=False):
    number: int
    key: bytes
    stamp: bytes
    # The verdict that came out last; None if version 1 did not say. Once judged, it counts itself.
    delivered: bytes | None
    earlier: "_Pending | None"  # a copy that was still on its way, and will know better


class Memory:
    """What one run knows. It holds only the keys of records between reader and writer."""

    def __init__(self, store: Store, id_field: str | None) -> None:
        self.store, self.id_field = store, id_field
        self.lock = threading.Lock()
        self.on_their_way: dict[bytes, _Pending] = {}  # the latest with each key
        self._secret = secrets.token_bytes(STAMP_BYTES)
        self.is_published = False  # all that was written has arrived, and waits for its mark
        self._marked_at = time.monotonic()

    def passing(self, stamp: bytes) -> bytes:
        """For a flag that `--only` holds back, which every later run must count again."""
        return short_hash(self._secret + stamp)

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
        """Call it while nothing is being read."""
        self.on_their_way.clear()
        self.store.roll_back()


class SeenFilter:
    """For one input. Each batch goes to `unseen`, and what is left of it, in the same order, to
    `new_rows` and `note_written`. A record fares as if all before it had been written and noted.
    """

    def __init__(self, memory: Memory, name: str, stamper: Stamper) -> None:
        self._memory, self._store = memory, memory.store
        self._keys = KeyMaker(name, memory.store, memory.id_field, stamper)
        self._unjudged: deque[_Pending] = deque()
        self._unwritten: list[_Pending] = []
        self._notes: dict[bytes, bytes] = {}  # theirs, once they are judged

    def unseen(self, batch: Batch, origin: Part) -> Batch:
        """The records that must be judged."""
        memory, keys, rows = self._memory, self._keys.of(batch, origin), []
        if not batch.part:  # of several parts, a later one may have it
            self._keys.check_id_field()
        with memory.lock:
            notes = self._store.notes_of(keys.full)
            inherited, claimed = self._inherited(keys, notes), {}
            on_their_way, numbers = memory.on_their_way, batch.numbers
            for row, (key, old_key, stamp) in enumerate(zip(*keys, strict=True)):
                delivered: bytes | None = NOT_DELIVERED
                if earlier := on_their_way.get(key):
                    if earlier.stamp == stamp:
                        continue
                    delivered = earlier.delivered
                elif note := notes.get(key):
                    if note.startswith(stamp) or note.startswith(memory.passing(stamp)):
                        continue
                    delivered = note[STAMP_BYTES:]
                # Of the records that shared such a key, only the first came out.
                elif inherited and inherited.pop(old_key, None) == INHERITED:
                    delivered, claimed[old_key] = None, CLAIMED
                on_their_way[key] = pending = _Pending(numbers[row], key, stamp, delivered, earlier)
                self._unjudged.append(pending)
                rows.append(row)
            self._store.add(claimed)
        return batch if len(rows) == len(batch) else batch.take(rows)

    def new_rows(self, verdicts: "Verdicts", wanted: "Mask") -> list[int]:
        """Those that have yet to come out with this verdict. `wanted` is by `--only`."""
        reasons, rows = verdicts.reasons, []
        codes = list(map(_UNFLAGGED.__getitem__, verdicts.unscored.tolist()))
        for row, reason in reasons.items():
            codes[row] = verdict_code(reason)
        self._unwritten = [self._unjudged.popleft() for _ in codes]
        self._notes = {}
        judged = zip(self._unwritten, codes, wanted.tolist(), strict=True)
        for row, (pending, verdict, is_wanted) in enumerate(judged):
            stamp, delivered = pending.stamp, (pending.earlier or pending).delivered
            if delivered is not None and delivered != verdict:
                rows.append(row)
                if not is_wanted:
                    verdict = delivered
                    stamp = self._memory.passing(stamp) if row in reasons else stamp
            pending.delivered, pending.earlier = verdict, None
            self._notes[pending.key] = stamp + verdict
        return rows

    def note_written(self, rejected: Collection[int]) -> None:
        """Those that are new and wanted were written, but for those with these numbers."""
        # A copy that was held back for a rejected record's sake has not come out either.
        lost = {each.key for each in self._unwritten if each.number in rejected}
        with self._memory.lock:
            on_their_way = self._memory.on_their_way
            for each in self._unwritten:
                if each.key in lost:
                    each.delivered = NOT_DELIVERED
                    self._notes.pop(each.key, None)
                if on_their_way.get(each.key) is each:
                    del on_their_way[each.key]
            self._store.add(self._notes)

    def _inherited(self, keys: Keys, notes: dict[bytes, bytes]) -> dict[bytes, bytes]:
        if not self._store.has_inherited:
            return {}
        pairs = zip(keys.full, keys.of_version_1, strict=True)
        return self._store.notes_of(old_key for key, old_key in pairs if key not in notes)

    def conclude(self) -> None:
        self._keys.check_id_field()
