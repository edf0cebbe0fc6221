"""Queue the texts of concurrent requests into batches, which cost far less for each text."""

import asyncio
import math
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, NamedTuple, TypeVar

from hatefilter.scan.batching import size_of, slices
from hatefilter.scoring.abandoning import unless_abandoned
from hatefilter.serve import limits
from hatefilter.serve.exchange import overloaded

Result = TypeVar("Result")
# Of a batch, the share that the smallest requests may fill; and the step to each further lane.
_SMALLEST_SHARE, _LANE_FACTOR = 1 / 4, 8
# Clients that were answered together call again together. A pause lets them into the next batch.
_PAUSE_PER_REQUEST, _LONGEST_PAUSE = 0.0003, 0.005


class Slice(NamedTuple):
    texts: Sequence[str]
    size: int


class RequestQueue(Generic[Result]):
    """A request waits only behind those of about its size: each lane has its own threads.

    A text is scored in one go, as in a scan, and a long one may hold its thread for minutes. So
    requests with such a text keep apart from those that can be sliced.
    """

    def __init__(
        self, work: Callable[[Sequence[str]], list[Result]], threads: int, batch_size: int
    ) -> None:
        """`batch_size` is in characters."""
        self._batch_size = batch_size
        self._lanes: dict[tuple[int, bool], Lane[Result]] = defaultdict(
            lambda: Lane(work, threads, batch_size)
        )
        self._texts_in_flight = 0

    async def __call__(self, texts: Sequence[str]) -> list[Result]:
        size = sum(map(size_of, texts))
        rank = math.ceil(math.log(max(size / self._batch_size / _SMALLEST_SHARE, 1), _LANE_FACTOR))
        lane = self._lanes[rank, any(len(text) > self._batch_size for text in texts)]
        if not rank:
            return await lane.score(texts)
        self._texts_in_flight += len(texts)
        try:
            if self._texts_in_flight > limits.TEXTS_IN_FLIGHT:
                raise overloaded()
            return await lane.score(texts)
        finally:
            self._texts_in_flight -= len(texts)


class Lane(Generic[Result]):
    """A thread takes all that is waiting, so a lone request waits for nothing.

    Another joins in only for a full batch: a small one is mostly Python, which runs in turns.
    """

    def __init__(
        self, work: Callable[[Sequence[str]], list[Result]], threads: int, batch_size: int
    ) -> None:
        self._work, self._threads, self._batch_size = work, threads, batch_size
        self._pool = ThreadPoolExecutor(threads)
        self._waiting: deque[tuple[Slice, asyncio.Future[list[Result]]]] = deque()
        self._workers: set[asyncio.Task[object]] = set()
        self._waiting_size = 0

    async def score(self, texts: Sequence[str]) -> list[Result]:
        """A request queues one slice at a time, so that others get in between."""
        results: list[Result] = []
        sizes = list(map(size_of, texts))
        for rows in slices(sizes, self._batch_size):
            each = Slice(texts[rows], sum(sizes[rows]))
            done: asyncio.Future[list[Result]] = asyncio.get_running_loop().create_future()
            self._waiting.append((each, done))
            self._waiting_size += each.size
            self._workers = {worker for worker in self._workers if not worker.done()}
            if len(self._workers) < (self._threads if self._is_batch_full else 1):
                self._workers.add(asyncio.create_task(self._work_off()))
            results += await done
        return results

    @property
    def _is_batch_full(self) -> bool:
        return self._waiting_size >= self._batch_size

    async def _work_off(self) -> None:
        while batch := self._take():
            try:
                results = await asyncio.wrap_future(self._pool.submit(self._score, batch))
            except Exception as error:
                for _, done in batch:
                    if not done.cancelled():
                        done.set_exception(error)
                continue
            at = 0
            for each, done in batch:
                if not done.cancelled():
                    done.set_result(results[at : at + len(each.texts)])
                at += len(each.texts)
            if len(batch) + len(self._waiting) > 1 and not self._is_batch_full:
                await asyncio.sleep(min(len(batch) * _PAUSE_PER_REQUEST, _LONGEST_PAUSE))

    def _score(self, batch: list[tuple[Slice, asyncio.Future[list[Result]]]]) -> list[Result]:
        """Requests that have timed out give up their thread."""
        texts = [text for each, _ in batch for text in each.texts]
        return unless_abandoned(
            lambda: all(done.cancelled() for _, done in batch), lambda: self._work(texts)
        )

    def _take(self) -> list[tuple[Slice, asyncio.Future[list[Result]]]]:
        batch, size = [], 0
        while self._waiting and size < self._batch_size:
            each, done = self._waiting.popleft()
            self._waiting_size -= each.size
            if not done.cancelled():
                batch.append((each, done))
                size += each.size
        return batch
