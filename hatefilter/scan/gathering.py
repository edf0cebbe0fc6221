"""Give the judge portions of one size: large batches cut up, small inputs and parts together.

Each call has a fixed cost, and takes memory in proportion to its text.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain
from math import ceil
from operator import attrgetter

from hatefilter.errors import InputError
from hatefilter.formats.source import Source
from hatefilter.records.batch import BATCH_BYTES, Batch, Part
from hatefilter.scan.judging import BatchJudge, ScoredBatch, Task
from hatefilter.scan.slices import Readable
from hatefilter.streams.blocks import STDIN

PORTION_RECORDS, PORTION_CHARACTERS = 8192, 1_200_000
GROUP_TASKS, GROUP_BYTES = 256, 3 * 2**19
SMALL_FILE_BYTES, MOST_UNPACKED_BYTES = BATCH_BYTES, 2 * BATCH_BYTES
_SAMPLED_RECORDS = 256
_LEAST_RECORD_BYTES = 64


class _TooLarge(BaseException):
    """Unwinds a reader whose small file has unpacked to a lot."""


@dataclass(eq=False)
class _Group:
    """What one call will judge."""

    tasks: list[Task] = field(default_factory=list)
    size: int = 0
    inputs: int = 0  # that end in it
    scored: Future[list[ScoredBatch]] | None = None

    def takes(self, task: Task) -> bool:
        """Add it, if there is room."""
        size = self.size + _size_of(task.batch)
        if self.tasks and (size > GROUP_BYTES or len(self.tasks) >= GROUP_TASKS):
            return False
        self.tasks.append(task)
        self.size = size
        return True


class Gatherer:
    """Scores small inputs ahead of their turn to be written, which keeps all threads busy."""

    def __init__(self, judge: BatchJudge, threads: int) -> None:
        self._judge = judge
        self._pool = ThreadPoolExecutor(threads)
        # Each thread has a group to work on, while the last one fills.
        self._groups: deque[_Group] = deque(maxlen=threads + 1)

    @property
    def inputs_ahead(self) -> int:
        """How many of the latest inputs may stay unwritten."""
        return sum(group.inputs for group in self._groups)

    def add(
        self, source: Source, batches: Sequence[Batch]
    ) -> tuple[Iterator[ScoredBatch], Callable[[], bool]]:
        """One input's results, and whether they are ready. Asking for them ends their group."""
        whole = Part(source.name, source.table)
        cut = chain.from_iterable(map(portions, batches or [Batch()]))
        places = [self._place(Task(whole, portion)) for portion in cut]
        self._groups[-1].inputs += 1
        if source.has_parts:  # it may be large for its records, and stays open until it is written
            self._groups[-1].size += len(source.reader.head.content)
        return (
            (self._result(group, at) for group, at in places),
            lambda: all(group.scored and group.scored.done() for group, _ in places),
        )

    def give_way(self) -> None:
        """To an input that is not gathered: nothing may be started until it is written."""
        self._groups.clear()

    def _place(self, task: Task) -> tuple[_Group, int]:
        group = self._groups[-1] if self._groups else None
        if not group or group.scored or not group.takes(task):
            if group:
                self._submit(group)
            self._groups.append(group := _Group())
            group.takes(task)
        return group, len(group.tasks) - 1

    def _submit(self, group: _Group) -> Future[list[ScoredBatch]]:
        group.scored = group.scored or self._pool.submit(self._judge.together, group.tasks)
        return group.scored

    def _result(self, group: _Group, at: int) -> ScoredBatch:
        scored = self._submit(group)
        if not scored.done() and group in self._groups:  # asked for early: no more are coming
            self._submit(self._groups[-1])
        if scored.exception():  # it must cost only the input that caused it
            return self._judge.alone(group.tasks[at])
        return scored.result()[at]


def read_in_groups(source: Readable, whole: Part, deliver: Callable[[list[Task]], None]) -> None:
    """Only the parts of an archive or a workbook wait for others; a live pipe's records cannot."""
    group = _Group()

    def pass_on() -> None:
        nonlocal group
        tasks, group = group.tasks, _Group()
        if tasks:
            deliver(tasks)

    def take(batch: Batch) -> None:
        for portion in portions(batch):
            task = Task(whole, portion)
            if not batch.part:
                pass_on()
                deliver([task])
            elif not group.takes(task):
                pass_on()
                group.takes(task)

    try:
        source.read(take)
    finally:
        pass_on()


def portions(batch: Batch) -> list[Batch]:
    """Of equal length. The first holds all that is no record."""
    records = batch.records
    stride = len(records) // _SAMPLED_RECORDS + 1
    sampled = [len(text) for record in records[::stride] for _, text in record.texts or ()]
    characters = stride * sum(sampled)
    count = ceil(max(len(records) / PORTION_RECORDS, characters / PORTION_CHARACTERS))
    if count <= 1 or type(batch) is not Batch:
        return [batch]
    step = ceil(len(records) / count)
    first, *others = (batch.take(slice(at, at + step)) for at in range(0, len(records), step))
    return [replace(first, rejects=batch.rejects, passed_over=batch.passed_over), *others]


def is_small(path: str) -> bool:
    return path != STDIN and os.path.isfile(path) and os.path.getsize(path) <= SMALL_FILE_BYTES


def read_whole(source: Source) -> list[Batch] | None:
    """None if it is too large or fails part way; it must then be opened again, and streamed."""
    batches: list[Batch] = []
    size = 0

    def keep(batch: Batch) -> None:
        nonlocal size
        size += _size_of(batch)
        if size > MOST_UNPACKED_BYTES:
            raise _TooLarge
        batches.append(batch)

    try:
        source.read(keep)
    except (_TooLarge, InputError):
        return None
    return batches


def _size_of(batch: Batch) -> int:
    """Roughly its bytes in memory."""
    data = list(map(attrgetter("data"), batch.records))
    strings = chain.from_iterable(data) if data and type(data[0]) is list else data
    rejected = map(attrgetter("raw"), batch.rejects)
    least = _LEAST_RECORD_BYTES * (len(data) + len(batch.rejects))
    return least + sum(map(len, chain(strings, rejected)))
