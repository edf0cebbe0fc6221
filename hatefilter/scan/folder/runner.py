"""Where the pieces of a folder run are scanned."""

from dataclasses import dataclass
from typing import Protocol

from hatefilter.scan.folder.pieces import Pending, Piece, start_piece
from hatefilter.scan.observer import Observer
from hatefilter.scan.scanner import Scanner


class Runner(Protocol):
    piece_bytes: int | None  # None: files stay whole

    def files_ahead_of(self, path: str) -> int: ...

    def submit(self, piece: Piece) -> Pending: ...


@dataclass
class LocalRunner:
    """A large file on all threads, or many small ones together."""

    scanner: Scanner
    observer: Observer
    piece_bytes: int | None = None

    def files_ahead_of(self, path: str) -> int:
        # Under --seen, what a file has that is new depends on which earlier ones were published.
        return 0 if self.scanner.memory else self.scanner.inputs_ahead_of(path)

    def submit(self, piece: Piece) -> Pending:
        return start_piece(piece, self.scanner, self.observer, self.scanner.gathers(piece.path))
