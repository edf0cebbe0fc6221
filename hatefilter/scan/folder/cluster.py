"""Scan pieces on a Dask cluster whose workers share our storage."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import hatefilter
from hatefilter.errors import HatefilterError, UsageError, how_to_install
from hatefilter.formats.source import Source
from hatefilter.scan.folder.pieces import Attempt, Pending, Piece, PieceResult
from hatefilter.scan.observer import Observer
from hatefilter.scan.scanner import Scanner
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.summary import InputReport
from hatefilter.scoring.bundle import Bundle
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.options import ScoringOptions

CONNECT_SECONDS = 10
SECONDS_WITHOUT_WORKERS = 60
FILES_AHEAD = 256
_loading = threading.Lock()


@dataclass(frozen=True)
class Assignment:
    """What a worker must match, and how it is to scan."""

    version: str
    model_id: str
    model: Path | None
    device: str
    settings: ScanSettings


@dataclass(frozen=True)
class Refusal:
    reason: str

    def error(self, who: str) -> HatefilterError:
        return HatefilterError(
            f"{who} was refused: {self.reason.rstrip('.')}. "
            "Give every worker the same hatefilter and model."
        )


def worker_judge(assignment: Assignment) -> Judge:
    """On a worker: its model, loaded once, unless the worker differs from the client."""
    if hatefilter.__version__ != assignment.version:
        raise HatefilterError(
            f"it runs hatefilter version {hatefilter.__version__}, not {assignment.version}"
        )
    with _loading:
        return _load(
            assignment.model, assignment.model_id, assignment.device, assignment.settings.scoring
        )


@lru_cache(2)
def _load(model: Path | None, model_id: str, device: str, options: ScoringOptions) -> Judge:
    bundle = Bundle.open(model)
    if bundle.config.model_id != model_id:
        raise HatefilterError(f"it has the model {bundle.config.model_id}, not {model_id}")
    return Judge(bundle, device, options)


# Both return their errors: Dask may fail to carry an exception home, and then never answers.
def worker_device(assignment: Assignment) -> str | Refusal:
    try:
        return worker_judge(assignment).engine.device
    except HatefilterError as error:
        return Refusal(str(error))


def scan_on_worker(piece: Piece, assignment: Assignment) -> PieceResult | Refusal:
    """Dask gives a worker a task for each of its threads, so a task takes one."""
    try:
        scanner = Scanner(worker_judge(assignment), assignment.settings, threads=1)
    except HatefilterError as error:
        return Refusal(str(error))
    attempt = Attempt(piece, scanner, Observer())
    attempt.start()
    attempt.write()
    attempt.sync()
    return attempt.result


class ClusterRunner:
    def __init__(
        self, client: Any, assignment: Assignment, piece_bytes: int, observer: Observer
    ) -> None:
        self.piece_bytes: int | None = piece_bytes
        self._client = client
        self._executor = client.get_executor(pure=False)
        self._assignment = assignment
        self._observer = observer
        self._wait_for_a_worker()
        try:
            devices = client.run(worker_device, assignment)
        except Exception as error:
            reason = f"it cannot run this hatefilter ({type(error).__name__})"
            raise Refusal(reason).error("a worker") from error
        for address, answer in devices.items():
            if isinstance(answer, Refusal):
                raise answer.error(f"worker {address}")
        self.device = ",".join(sorted(set(devices.values())))

    def files_ahead_of(self, path: str) -> int:
        return FILES_AHEAD

    def read_here(self, count: int) -> None:
        """The workers read it again, and that counts."""

    def submit(self, piece: Piece, opened: Source) -> Pending:
        future = self._executor.submit(scan_on_worker, piece, self._assignment)
        return lambda: self._collect(piece, future)

    def _collect(self, piece: Piece, future: Any) -> PieceResult:
        from distributed import KilledWorker

        while True:
            try:
                result: PieceResult | Refusal = future.result(timeout=CONNECT_SECONDS)
                break
            except TimeoutError:
                self._wait_for_a_worker()
            except KilledWorker:
                error = "workers died each time they read it. Scan it without --scheduler."
                nothing = piece.work / "nothing"
                return PieceResult(nothing, nothing, InputReport(path=piece.name, error=error))
            except Exception as error:
                raise _lost(error) from error
        if isinstance(result, Refusal):
            raise result.error("a worker that joined late")
        start, end = piece.byte_range or (
            0,
            os.path.getsize(piece.path) if os.path.exists(piece.path) else 0,
        )
        self._observer.read_bytes(end - start)
        self._observer.flagged(result.report.flagged)
        return result

    def _wait_for_a_worker(self) -> None:
        deadline = time.monotonic() + SECONDS_WITHOUT_WORKERS
        while not self._workers():
            if time.monotonic() > deadline:
                raise HatefilterError(
                    f"the cluster has had no workers for {SECONDS_WITHOUT_WORKERS} s. "
                    "Start some with `dask worker`."
                )
            time.sleep(0.5)

    def _workers(self) -> Any:
        try:
            return self._client.nthreads()
        except Exception as error:
            raise _lost(error) from error


@contextmanager
def connect(
    address: str, assignment: Assignment, piece_bytes: int, observer: Observer
) -> Iterator[ClusterRunner]:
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
        yield ClusterRunner(client, assignment, piece_bytes, observer)


def _lost(error: Exception) -> HatefilterError:
    return HatefilterError(
        f"the cluster failed ({type(error).__name__}). See its logs, then run again: "
        "finished files are kept."
    )
