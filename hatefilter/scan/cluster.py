"""Run tasks on a Dask cluster. This process still reads the inputs and writes the outputs."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from hatefilter.errors import HatefilterError, InputError, UsageError, how_to_install
from hatefilter.rules.rule import FieldSearch
from hatefilter.scan.tasks import Answer, Task
from hatefilter.scan.workers import CALLS_PER_WORKER, Assignment, portable

CONNECT_SECONDS = 10
SECONDS_WITHOUT_WORKERS = 60
FEWEST_WORKERS_FED = 8  # since more may join
_loading = threading.Lock()
_load = lru_cache(2)(Assignment.load)


def run_on_worker(assignment: Assignment, tasks: Sequence[Task]) -> tuple[str, Answer] | str:
    """The device and the answer, or why the worker is unfit.

    Dask may fail to carry an exception home, and then never answers.
    """
    try:
        with _loading:
            run = _load(assignment)
    except HatefilterError as error:
        return str(error)
    return run.judge.engine.device, portable(run(tasks))


class Cluster:
    def __init__(self, client: Any, assignment: Assignment) -> None:
        self._client, self._assignment = client, assignment
        self._executor = client.get_executor(pure=False)
        self.threads = CALLS_PER_WORKER * max(FEWEST_WORKERS_FED, self._wait_for_workers())
        try:
            answers = client.run(run_on_worker, assignment, [])
        except Exception as error:
            reason = f"it cannot run this hatefilter ({type(error).__name__})"
            raise _refused("a worker", reason) from error
        for address, answer in answers.items():
            if isinstance(answer, str):
                raise _refused(f"worker {address}", answer)
        self.device = ",".join(sorted({device for device, _ in answers.values()}))

    def run(self, tasks: Sequence[Task]) -> Answer:
        from distributed import KilledWorker

        future = self._executor.submit(run_on_worker, self._assignment, tasks)
        while True:
            try:
                result: tuple[str, Answer] | str = future.result(timeout=CONNECT_SECONDS)
                break
            except TimeoutError:
                self._wait_for_workers()
            except KilledWorker:
                died = InputError(
                    "workers died each time they read it. Scan it without --scheduler."
                )
                return Answer([[died]] * len(tasks), FieldSearch(self._assignment.scoring.rules))
            except Exception as error:
                raise _lost(error) from error
        if isinstance(result, str):
            raise _refused("a worker that joined late", result)
        return result[1]

    def _wait_for_workers(self) -> int:
        """How many threads they have."""
        deadline = time.monotonic() + SECONDS_WITHOUT_WORKERS
        while time.monotonic() < deadline:
            try:
                if threads := sum(self._client.nthreads().values()):
                    return int(threads)
            except Exception as error:
                raise _lost(error) from error
            time.sleep(0.5)
        raise HatefilterError(
            f"the cluster has had no workers for {SECONDS_WITHOUT_WORKERS} s. "
            "Start some with `dask worker`."
        )


@contextmanager
def connect(address: str, assignment: Assignment) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError(f"--scheduler needs Dask. {how_to_install('cluster')}") from error
    logging.disable(logging.CRITICAL)  # Dask logs tracebacks; we report in one line
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HatefilterError(
            f"{address}: no Dask scheduler answers there. Check the address (tcp://host:8786), "
            "or start one with `dask scheduler`."
        ) from error
    with client:
        yield Cluster(client, assignment)


def _refused(who: str, reason: str) -> HatefilterError:
    return HatefilterError(
        f"{who} was refused: {reason.rstrip('.')}. Give every worker the same hatefilter and model."
    )


def _lost(error: Exception) -> HatefilterError:
    return HatefilterError(
        f"the cluster failed ({type(error).__name__}). See its logs, then run again: "
        "finished files are kept."
    )
