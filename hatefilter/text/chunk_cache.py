"""Remember the token ids of runs of characters, where Python need not look."""

import secrets
import threading
from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text.sequences import Sequences

_IDS_PER_SLOT = 3
# A known word has one id, or two with a mark. Such chunks outlast a full cache.
_IDS_OF_A_COMMON_CHUNK = 2
# A place holds the start of a chunk's ids in its upper half, and their number in its lower.
_Places = NDArray[np.int64]
_Hashes = NDArray[np.int64]
_HALF = 32

Resolve = Callable[[pl.Series], Sequences]


class ChunkCache:
    """Bounded, and safe to share between threads.

    A chunk is known by its 64-bit hash, whose seed nobody can know, and has one slot. There it
    replaces any other, which is resolved again when it next comes.
    """

    def __init__(self, resolve: Resolve, slots: int = 1 << 20) -> None:
        """`slots` is a power of two. Each takes 16 bytes, and at most 12 more for ids."""
        self._resolve = resolve
        self._seed = secrets.randbits(64)
        self._table = _Table(slots)

    def hashes(self, chunks: pl.Series) -> _Hashes:
        """The missing chunks are resolved in the order of these."""
        return chunks.hash(self._seed).to_numpy().view(np.int64)

    def look_up(self, chunks: pl.Series) -> Sequences:
        table = self._table
        hashes = self.hashes(chunks)
        found, places = table.get(hashes)
        missed = np.flatnonzero(found != hashes)
        if len(missed):
            new, which = np.unique(hashes[missed], return_inverse=True)
            rows = np.empty(len(new), np.uint32)
            rows[which] = missed
            places[missed] = table.put(new, self._resolve(chunks[rows]).packed())[which]
        if table.is_full and table is self._table:
            self._table = table.common_part()
        return _sequences(table.ids, places)


class _Table:
    """Its ids are only ever added to, so a place stays true after it has lost its slot."""

    def __init__(self, slots: int) -> None:
        self.ids = np.empty(slots * _IDS_PER_SLOT, np.int32)
        self._used = 0
        self._entries = np.zeros((slots, 2), np.int64)  # a hash and a place
        self._lock = threading.Lock()

    @property
    def is_full(self) -> bool:
        return self._used > len(self._entries) * _IDS_PER_SLOT

    def get(self, hashes: _Hashes) -> tuple[_Hashes, _Places]:
        """Whatever lies in their slots."""
        slots = self._slots(hashes)
        with self._lock:
            entries = self._entries.take(slots, axis=0)
        return entries[:, 0], entries[:, 1]

    def put(self, hashes: _Hashes, packed: Sequences) -> _Places:
        slots = self._slots(hashes)
        with self._lock:
            start, end = self._used, self._used + len(packed.ids)
            if end > len(self.ids):
                grown = np.empty(end, np.int32)
                grown[:start] = self.ids[:start]
                self.ids = grown
            self.ids[start:end], self._used = packed.ids, end
            places = (packed.starts + start) << _HALF | packed.lengths
            # Each pair moves as one value, since two hashes may have one slot.
            self._entries.view("V16").put(slots, np.column_stack([hashes, places]).view("V16"))
        return places

    def common_part(self) -> "_Table":
        with self._lock:
            lengths = _lengths(self._entries[:, 1])
            kept = self._entries[(lengths > 0) & (lengths <= _IDS_OF_A_COMMON_CHUNK)]
        table = _Table(len(self._entries))
        table.put(kept[:, 0], _sequences(self.ids, kept[:, 1]).packed())
        return table

    def _slots(self, hashes: _Hashes) -> NDArray[np.int64]:
        return hashes & (len(self._entries) - 1)


def _lengths(places: _Places) -> NDArray[np.int64]:
    return places & (1 << _HALF) - 1


def _sequences(ids: NDArray[np.int32], places: _Places) -> Sequences:
    return Sequences(ids, places >> _HALF, _lengths(places))
