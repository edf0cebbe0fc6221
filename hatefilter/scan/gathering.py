"""Score small inputs together, and ahead of their turn to be written.

Alone, each would pay the fixed cost of many model calls, and keep only one thread busy.
"""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from hatefilter.errors import InputError
from hatefilter.formats.source import Source
from hatefilter.records.batch import BATCH_BYTES, BATCH_RECORDS, Batch
from hatefilter.scan.judging import BatchJudge, ScoredBatch, Task
from hatefilter.streams.blocks import STDIN

SMALL_FILE_BYTES = BATCH_BYTES // 2
GROUP_INPUTS, GROUP_RECORDS, GROUP_BYTES = 256, BATCH_RECORDS // 4, BATCH_BYTES // 2


class _TooLarge(BaseException):
    """Unwinds a reader whose small file has unpacked to a lot."""


@dataclass
class _Group:
    tasks: list[Task] = field(default_factory=list)
    inputs: int = 0
    records: int = 0
    size: int = 0
    scored: Future[list[ScoredBatch]] | None = None


class Gatherer:
    def __init__(self, judge: BatchJudge, threads: int) -> None:
        self._judge = judge
        self._pool = ThreadPoolExecutor(threads)
        # Each thread has a group to work on, while the last one fills.
        self._groups: deque[_Group] = deque(maxlen=threads + 1)

    @property
    def inputs_ahead(self) -> int:
        """How many of the latest inputs may stay unwritten."""
        return sum(group.inputs for group in self._groups)

    def add(self, tasks: Sequence[Task]) -> Iterator[ScoredBatch]:
        """One input's batches. Asking for their results ends the gathering of their group."""
        if not self._groups or self._groups[-1].scored:
            self._groups.append(_Group())
        group = self._groups[-1]
        first = len(group.tasks)
        group.tasks += tasks
        group.inputs += 1
        group.records += sum(len(task.batch.records) for task in tasks)
        group.size += sum(_size_of(task.batch) for task in tasks)
        if (
            group.inputs >= GROUP_INPUTS
            or group.records >= GROUP_RECORDS
            or group.size >= GROUP_BYTES
        ):
            self._submit(group)
        return self._results(group, first, tasks)

    def give_way(self) -> None:
        """To an input that is not gathered: nothing may be started until it is written."""
        self._groups.clear()

    def _submit(self, group: _Group) -> Future[list[ScoredBatch]]:
        group.scored = group.scored or self._pool.submit(self._judge.together, group.tasks)
        return group.scored

    def _results(self, group: _Group, first: int, tasks: Sequence[Task]) -> Iterator[ScoredBatch]:
        scored = self._submit(group)
        if scored.exception():  # it must cost only the input that caused it
            yield from map(self._judge.alone, tasks)
        else:
            yield from scored.result()[first : first + len(tasks)]


def is_small(path: str) -> bool:
    return path != STDIN and os.path.isfile(path) and os.path.getsize(path) <= SMALL_FILE_BYTES


def read_whole(source: Source) -> list[Batch] | None:
    """None if it is too large or fails part way; it must then be opened again, and streamed."""
    batches: list[Batch] = []
    size = 0

    def keep(batch: Batch) -> None:
        nonlocal size
        size += _size_of(batch)
        if size > BATCH_BYTES:
            raise _TooLarge
        batches.append(batch)

    try:
        source.read(keep)
    except (_TooLarge, InputError):
        return None
    return batches


def _size_of(batch: Batch) -> int:
    """Roughly its bytes in memory, where even an empty record takes some."""
    data = [record.data for record in batch.records]
    data += [reject.raw for reject in batch.rejects]
    return sum(64 + (sum(map(len, each)) if type(each) is list else len(each)) for each in data)
