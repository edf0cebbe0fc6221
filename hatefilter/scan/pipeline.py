"""Overlap reading, scoring and writing, in order and in bounded memory."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, Queue
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")


class _Abandoned(BaseException):
    """Unwinds the producer once nobody wants its items."""


def in_order(
    produce: Callable[[Callable[[Item], None]], None],
    work: Callable[[Item], Done],
    threads: int,
    ahead: int | None = None,
) -> Iterator[Done]:
    """Apply `work` on `threads` threads to each item that `produce` delivers from its own.

    Up to `ahead` items wait their turn, by default one a thread.
    The producer's error is raised after the results of all the items before it.
    """
    pending: Queue[Future[Done] | BaseException | None] = Queue(ahead or threads)
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(threads)

    def deliver(item: Item) -> None:
        if abandoned.is_set():
            raise _Abandoned
        pending.put(pool.submit(work, item))

    def run() -> None:
        outcome = None
        try:
            produce(deliver)
        except BaseException as error:
            outcome = error
        if not abandoned.is_set():
            pending.put(outcome)

    # A daemon, since it may wait for ever on a quiet pipe.
    threading.Thread(target=run, daemon=True).start()
    try:
        while (next_up := pending.get()) is not None:
            if isinstance(next_up, BaseException):
                raise next_up
            yield next_up.result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)
        with suppress(Empty):
            while True:
                pending.get_nowait()
