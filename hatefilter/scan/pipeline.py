"""Overlap reading, scoring and writing, in order and in bounded memory."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")

# A signal that comes just before a wait does not end it, so no wait on an input is longer.
LULL_SECONDS = 0.5


class _Abandoned(BaseException):
    """Unwinds the producer once nobody wants its items."""


def in_order(
    produce: Callable[[Callable[[Item], None]], None],
    work: Callable[[Item], Done],
    threads: int,
    ahead: int | None = None,
    meanwhile: Callable[[], None] | None = None,
) -> Iterator[Done]:
    """Apply `work` on `threads` threads to each item that `produce` delivers from its own.

    Up to `ahead` items wait their turn, by default one a thread.
    The producer's error is raised after the results of all the items before it.
    `meanwhile` is called on the caller's thread before each result, and again while none comes.
    """
    # Unlike Queue and Semaphore, a SimpleQueue cannot be left locked by Ctrl-C.
    pending: SimpleQueue[Future[Done] | BaseException | None] = SimpleQueue()
    room: SimpleQueue[None] = SimpleQueue()
    for _ in range(ahead or threads):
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
