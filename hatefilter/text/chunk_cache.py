"""Remember the token ids of each run of non-space characters, where Python need not look."""

import threading
from collections.abc import Callable
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

MOST_CHUNKS = 1 << 19
MOST_CHARACTERS = 1 << 23

Resolve = Callable[[str], list[int]]
Found = tuple[NDArray[np.int32], NDArray[np.int64]]


class ChunkCache:
    """Bounded, and safe to share between threads. Once full, it starts again from nothing."""

    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve
        self._table = _Table()

    def look_up(self, chunks: pl.Series) -> Found:
        """The chunks' ids end to end, and where each chunk's ids end."""
        table = self._table
        found = table.look_up(chunks, self._resolve)
        if table.is_full and table is self._table:
            self._table = _Table()
        return found


class _Table:
    """polars numbers the distinct chunks, and arrays hold the ids under those numbers."""

    def __init__(self) -> None:
        self._kind = pl.Categorical(pl.Categories.random())
        # polars forgets the numbers once no series of this kind is left.
        self._keepsake = pl.Series([""], dtype=self._kind)
        self._lock = threading.Lock()
        self._ends = np.zeros(0, np.int32)  # in `_ids`; 0 until the chunk is resolved
        self._counts = np.zeros(0, np.int32)
        self._ids = np.zeros(1, np.int32)
        self._chunks = self._characters = 0

    @property
    def is_full(self) -> bool:
        return self._chunks > MOST_CHUNKS or self._characters > MOST_CHARACTERS

    def look_up(self, chunks: pl.Series, resolve: Resolve) -> Found:
        numbers = chunks.cast(self._kind).to_physical().to_numpy().astype(np.intp)
        with self._lock:
            self._learn(chunks, numbers, resolve)
            ids, stored_ends, counts = self._ids, self._ends[numbers], self._counts[numbers]
        ends = np.cumsum(counts, dtype=np.int64)
        return ids[np.repeat(stored_ends - ends, counts) + np.arange(ends[-1])], ends

    def _learn(self, chunks: pl.Series, numbers: NDArray[np.intp], resolve: Resolve) -> None:
        if (room := int(numbers.max()) + 1 - len(self._ends)) > 0:
            self._ends, self._counts = (
                np.pad(old, (0, room)) for old in (self._ends, self._counts)
            )
        rows = np.flatnonzero(self._ends[numbers] == 0)
        if not len(rows):
            return
        new, firsts = np.unique(numbers[rows], return_index=True)
        texts = chunks.gather(rows[firsts]).to_list()
        resolved = list(map(resolve, texts))
        counts, stored = np.fromiter(map(len, resolved), np.int32, len(new)), len(self._ids)
        self._ids = np.append(self._ids, np.fromiter(chain.from_iterable(resolved), np.int32))
        self._counts[new], self._ends[new] = counts, stored + np.cumsum(counts)
        self._chunks += len(new)
        self._characters += sum(map(len, texts))
