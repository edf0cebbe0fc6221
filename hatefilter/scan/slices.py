"""Cut batches small where scoring is slow.

A whole batch could keep the transformer busy for minutes, on one core, with nothing written and a
closed pipe unnoticed.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Protocol, TypeVar

from hatefilter.records.batch import Batch
from hatefilter.scan.pipeline import in_order

Done = TypeVar("Done")

SLICE_SECONDS = 0.5
# Each slice has a fixed cost, so they grow where little is rechecked; but hate may come in a run.
FIRST_CHARACTERS, MOST_CHARACTERS = 1024, 16_384
MOST_RECORDS = 128
# Slices differ widely in cost, so each thread needs several to go on with.
SLICES_AHEAD_PER_THREAD = 4


class Readable(Protocol):
    def read(self, deliver: Callable[[Batch], None]) -> None: ...


class Slicer:
    """Sizes slices by the time that the last one took. No result depends on their size."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._characters: float = FIRST_CHARACTERS

    def slices(self, batch: Batch) -> Iterator[Batch]:
        """Even a small batch gives each thread some. The first holds all the rejects."""
        most = min(MOST_RECORDS, max(1, len(batch.records) // (2 * self._threads)))
        ends, characters = [0], 0
        for at, record in enumerate(batch.records):
            if at - ends[-1] >= most or characters >= self._characters:
                ends.append(at)
                characters = 0
            characters += sum(len(text) for _, text in record.texts or ())
        yield replace(
            batch,
            **vars(batch.take(slice(*ends[1:2] or [None])))
            | {"rejects": batch.rejects, "passed_over": batch.passed_over},
        )
        for start, end in pairwise([*ends[1:], len(batch)]):
            yield batch.take(slice(start, end))

    def note(self, part: Batch, seconds: float) -> None:
        characters = sum(len(text) for record in part.records for _, text in record.texts or ())
        fitting = characters * SLICE_SECONDS / max(seconds, 1e-6)
        self._characters = min(max(fitting, FIRST_CHARACTERS), MOST_CHARACTERS)


def through_batches(
    source: Readable,
    work: Callable[[Batch], Done],
    threads: int,
    is_slow: bool,
    meanwhile: Callable[[], None] | None = None,
) -> Iterator[Done]:
    """`work`'s results, in order."""
    if not is_slow:
        return in_order(source.read, work, threads, meanwhile=meanwhile)
    slicer = Slicer(threads)

    def read_slices(deliver: Callable[[Batch], None]) -> None:
        def deliver_slices(batch: Batch) -> None:
            for part in slicer.slices(batch):
                deliver(part)

        source.read(deliver_slices)

    def timed(part: Batch) -> Done:
        started = time.monotonic()
        done = work(part)
        slicer.note(part, time.monotonic() - started)
        return done

    return in_order(read_slices, timed, threads, threads * SLICES_AHEAD_PER_THREAD, meanwhile)
