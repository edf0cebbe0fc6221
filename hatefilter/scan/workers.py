"""Where tasks run on this machine: on threads, and in worker processes once input pays for them.

A worker is a new interpreter, since polars is not safe after `fork`. It takes pickles on stdin and
answers on stdout, so it ends when its parent does, however that ends.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Protocol

import hatefilter
from hatefilter.errors import HatefilterError, InputError, describe
from hatefilter.scan.tuning import tune_process
from hatefilter.terminal import warn

if TYPE_CHECKING:
    from hatefilter.scan.tasks import Answer, Task, TaskRunner
    from hatefilter.verdicts.options import ScoringOptions

Run = Callable[[Sequence["Task"]], "Answer"]

BYTES_PER_WORKER = 4 * 1024 * 1024
# One waits while another is worked on, so that a worker is never idle while its parent is busy.
CALLS_PER_WORKER = 2
# From so many workers on, the parent only reads and writes: scoring there would starve them.
WORKERS_TO_FEED = 4
_WITHOUT_IT = "The scan goes on without it, more slowly."
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Pool(Protocol):
    threads: int  # how many calls of `run` at once keep it busy

    def run(self, tasks: Sequence["Task"]) -> "Answer": ...


@dataclass(frozen=True)
class Assignment:
    """What a worker must match, and how it is to judge."""

    version: str
    model_id: str
    model: Path | None
    device: str
    scoring: "ScoringOptions"
    only: tuple[str, ...]

    def load(self) -> "TaskRunner":
        from hatefilter.scan.tasks import TaskRunner
        from hatefilter.scoring.bundle import Bundle
        from hatefilter.verdicts.judge import Judge

        if hatefilter.__version__ != self.version:
            raise HatefilterError(
                f"it runs hatefilter version {hatefilter.__version__}, not {self.version}"
            )
        bundle = Bundle.open(self.model)
        if bundle.config.model_id != self.model_id:
            raise HatefilterError(f"it has the model {bundle.config.model_id}, not {self.model_id}")
        return TaskRunner(Judge(bundle, self.device, self.scoring), self.only)


@dataclass
class Threads:
    """They share one model, which is right where onnxruntime does most of the work."""

    run: Run
    threads: int


class Processes:
    """This process scores from the start, and each worker joins in when it has loaded."""

    def __init__(self, assignment: Assignment, cores: int) -> None:
        self._assignment = assignment
        self._most = cores if cores > WORKERS_TO_FEED else cores - 1
        self.threads = 1 + CALLS_PER_WORKER * self._most
        self._workers: list[_Worker] = []
        self._idle: SimpleQueue[_Worker | None] = SimpleQueue()  # None is this process
        self._idle.put(None)
        self._lock = threading.Lock()
        self._bytes_run = self._ready = 0
        self.run_here: Run  # set once the model has loaded, which the first workers need not await

    def expect(self, size: int) -> None:
        """Start the workers that so many bytes pay for."""
        with self._lock:
            while len(self._workers) < min(self._most, size // BYTES_PER_WORKER):
                try:
                    self._workers.append(worker := _Worker())
                except OSError as error:
                    warn(f"a worker process cannot start: {error.strerror}. {_WITHOUT_IT}")
                    self._most = len(self._workers)
                    return
                threading.Thread(target=self._enlist, args=(worker,), daemon=True).start()

    def run(self, tasks: Sequence["Task"]) -> "Answer":
        # A live pipe's small batches never add up to a reason.
        if (size := sum(task.content.size for task in tasks)) > BYTES_PER_WORKER // 16:
            self._bytes_run += size
            self.expect(self._bytes_run)
        worker = self._next_idle()
        try:
            return (worker and self._ask(worker, tasks)) or self.run_here(tasks)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        with self._lock:
            self._most = 0
        for worker in self._workers:
            worker.process.kill()
        for worker in self._workers:
            worker.process.wait()

    def _next_idle(self) -> "_Worker | None":
        """This process comes last, since its scoring and its reading hold each other up."""
        while (worker := self._idle.get()) is None:
            if self._ready < WORKERS_TO_FEED:
                if self._idle.empty():
                    break
                self._idle.put(None)
        return worker

    def _enlist(self, worker: "_Worker") -> None:
        if self._ask(worker, self._assignment):
            self._ready += 1
            for _ in range(CALLS_PER_WORKER):
                self._idle.put(worker)

    def _ask(self, worker: "_Worker", message: object) -> "Answer | None":
        """None if the worker is lost. Its share then falls to this process."""
        try:
            return worker.ask(message)
        except Exception:  # bytes that are no pickle raise errors of any kind
            with self._lock:
                # One that `close` ends while it is still loading is no loss.
                if self._most and not worker.is_lost:
                    warn(f"a worker process ended early. {_WITHOUT_IT}")
                    worker.is_lost = True
            worker.process.kill()
            return None


class _Worker:
    def __init__(self) -> None:
        # In a session of its own, Ctrl-C reaches only the parent. A traceback may quote a comment.
        # Without -P, Python may import from the current folder, which can hold anybody's files.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.is_lost, self._is_in_step = False, True
        self._sending, self._receiving = threading.Lock(), threading.Lock()

    def ask(self, message: object) -> "Answer":
        """The second lock is taken before the first is given up, so answers keep their order."""
        assert self.process.stdin and self.process.stdout
        content = pickle.dumps(message)
        with self._sending:
            self.process.stdin.write(content)
            self.process.stdin.flush()
            self._receiving.acquire()
        try:
            if not self._is_in_step:
                raise EOFError
            self._is_in_step = False  # after a bad answer, what follows may be another call's
            answer: Answer = pickle.load(self.process.stdout)
            self._is_in_step = True
            return answer
        finally:
            self._receiving.release()


def portable(answer: "Answer") -> "Answer":
    """Pickling loses an error's traceback, and may fail on the error itself."""
    for done in answer.done:
        if done and isinstance(error := done[-1], Exception):
            kind = InputError if isinstance(error, InputError) else HatefilterError
            done[-1] = kind(describe(error)[1])
    return answer


def serve() -> None:
    """A worker's whole life. A thread sends the answers, so that the next call need not wait."""

    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not come between them

    def send(content: bytes) -> None:
        answers.write(content)
        answers.flush()

    tune_process()
    sender = ThreadPoolExecutor(1)
    with suppress(EOFError):
        run = pickle.load(sys.stdin.buffer).load()
        send(pickle.dumps(portable(run([]))))
        while True:
            sender.submit(send, pickle.dumps(portable(run(pickle.load(sys.stdin.buffer)))))
    os._exit(0)
