"""Where the pieces of a folder run are scanned."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Protocol

from hatefilter.formats.source import Source
from hatefilter.scan.folder.pieces import Attempt, Pending, Piece, PieceResult
from hatefilter.scan.observer import Observer
from hatefilter.scan.scanner import Scanner

SYNCING_THREADS = 8


class Runner(Protocol):
    piece_bytes: int | None  # None: files stay whole

    def files_ahead_of(self, path: str) -> int: ...

    def read_here(self, count: int) -> None:
        """Told of the bytes that this process reads of an input."""

    def submit(self, piece: Piece, opened: Source) -> Pending:
        """`opened` is the piece's whole file, still unread."""


class LocalRunner:
    """A large file on all threads, or many small ones together."""

    piece_bytes: int | None = None

    def __init__(self, scanner: Scanner, observer: Observer) -> None:
        self._scanner, self._observer = scanner, observer
        self._unwritten: deque[Attempt] = deque()
        self._syncing: dict[Attempt, Future[None]] = {}
        self._pool = ThreadPoolExecutor(SYNCING_THREADS)

    def files_ahead_of(self, path: str) -> int:
        # Under --seen, what a file has that is new depends on which earlier ones were published.
        return 0 if self._scanner.memory else self._scanner.inputs_ahead_of(path)

    def read_here(self, count: int) -> None:
        self._observer.read_bytes(count)

    def submit(self, piece: Piece, opened: Source) -> Pending:
        attempt = Attempt(piece, self._scanner, self._observer)
        attempt.start(opened)
        self._unwritten.append(attempt)
        return partial(self._collect, attempt)

    def _collect(self, wanted: Attempt) -> PieceResult:
        """Later files that are ready go out too, so that their waits for the disk overlap."""
        while wanted not in self._syncing or (self._unwritten and self._unwritten[0].is_scored):
            attempt = self._unwritten.popleft()
            attempt.write()
            self._syncing[attempt] = self._pool.submit(attempt.sync)
        self._syncing.pop(wanted).result()
        return wanted.result
