"""Cut and join work into batches of one size, and do them on threads, in order.

A call to the models has a fixed cost, and takes memory in proportion to its text.
"""

import threading
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

import numpy as np

from hatefilter.formats.source import Source
from hatefilter.records.batch import Batch

Item = TypeVar("Item")
Done = TypeVar("Done")

# Sizes are in characters or bytes. A full batch could keep the transformer busy for minutes, with
# nothing written and a closed pipe unnoticed.
BATCH_SIZE, RECHECK_BATCH_SIZE = 2 * 1024 * 1024, 16 * 1024
# But it reads little of most input, so a scan joins such pieces for as long as that is quick.
MOST_RECHECKED, RECHECK_SECONDS, MOST_GROWTH = 512 * 1024, 0.5, 4
RECORD_OVERHEAD = 100
MOST_JOINED = 256
ITEMS_AHEAD_PER_THREAD = 2  # since items differ in cost
# A signal that comes just before a wait does not end it, so no wait on an input is longer.
LULL_SECONDS = 0.5


class _Abandoned(BaseException):
    """Unwinds the producer once nobody wants its items."""


class Batcher(Generic[Item]):
    """Joins small items, and passes a large one on at once."""

    def __init__(self, deliver: Callable[[list[Item]], None], most: Callable[[], int]) -> None:
        self._deliver, self._most = deliver, most
        self._items: list[Item] = []
        self._size = 0

    def add(self, item: Item, size: int = 0) -> None:
        most = self._most()
        if 2 * self._size > most and self._size + size > most:
            self.flush()
        self._items.append(item)
        self._size += max(size, most // MOST_JOINED)
        if self._size + size >= most:  # another like it would not fit
            self.flush()

    def flush(self) -> None:
        items, self._items, self._size = self._items, [], 0
        if items:
            self._deliver(items)


def batch_size(recheck: bool) -> int:
    return RECHECK_BATCH_SIZE if recheck else BATCH_SIZE


def next_recheck_size(size: int, seconds: float) -> int:
    """By the last call. It grows by steps, so that a trickle says nothing of a flood to come."""
    growth = RECHECK_SECONDS / max(seconds, RECHECK_SECONDS / MOST_GROWTH)
    return min(max(int(size * growth), RECHECK_BATCH_SIZE), MOST_RECHECKED)


def size_of(text: object) -> int:
    return RECORD_OVERHEAD + (len(text) if isinstance(text, str) else 0)


def slices(sizes: Iterable[int], most: int) -> Iterator[slice]:
    """Each ends with the item that fills it."""
    before, start = list(accumulate(sizes, initial=0)), 0
    while start < len(before) - 1:
        end = bisect_left(before, before[start] + most, start + 1)
        yield slice(start, end)
        start = end


def cut(batch: Batch, most: int) -> list[Batch]:
    """By the length of the texts. The first piece holds all that is no record."""
    lengths = np.bincount(batch.owners, list(map(len, batch.texts)), len(batch))
    rows = list(slices((lengths + RECORD_OVERHEAD).tolist(), most))
    if len(rows) <= 1:
        return [batch]
    first, *others = map(batch.take, rows)
    return [replace(first, rejects=batch.rejects, passed_over=batch.passed_over), *others]


def through_batches(
    source: Source, work: Callable[[Batch], Done], threads: int, recheck: bool
) -> Iterator[Done]:
    """`work`'s result for each of the input's batches, in order."""

    def read(deliver: Callable[[Batch], None]) -> None:
        def deliver_pieces(batch: Batch) -> None:
            for piece in cut(batch, batch_size(recheck)):
                deliver(piece)

        source.read(deliver_pieces)

    return in_order(read, work, threads)


def in_order(
    produce: Callable[[Callable[[Item], None]], None],
    work: Callable[[Item], Done],
    threads: int,
    meanwhile: Callable[[], None] | None = None,
) -> Iterator[Done]:
    """Apply `work` on `threads` threads to each item that `produce` delivers from its own.

    The producer's error is raised after the results of all the items before it.
    `meanwhile` is called on the caller's thread before each result, and again while none comes.
    """
    # Unlike Queue and Semaphore, a SimpleQueue cannot be left locked by Ctrl-C.
    pending: SimpleQueue[Future[Done] | BaseException | None] = SimpleQueue()
    room: SimpleQueue[None] = SimpleQueue()
    for _ in range(ITEMS_AHEAD_PER_THREAD * threads):
        room.put(None)
    pool, is_abandoned = ThreadPoolExecutor(threads), False

    def deliver(item: Item) -> None:
        if is_abandoned:
            raise _Abandoned
        future = pool.submit(work, item)
        room.get()
        pending.put(future)

    def run() -> None:
        try:
            produce(deliver)
            pending.put(None)
        except BaseException as error:
            if not is_abandoned:  # unread, its traceback would keep the producer's threads alive
                pending.put(error)

    def take() -> Future[Done] | BaseException | None:
        while True:
            if meanwhile:
                meanwhile()
            with suppress(Empty):
                return pending.get(timeout=LULL_SECONDS)

    # A daemon, since it may wait for ever on a quiet pipe.
    threading.Thread(target=run, daemon=True).start()
    try:
        while (next_up := take()) is not None:
            if isinstance(next_up, BaseException):
                raise next_up
            room.put(None)
            yield next_up.result()
    finally:
        is_abandoned = True
        pool.shutdown(wait=False, cancel_futures=True)
        room.put(None)
