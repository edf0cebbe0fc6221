"""Where the pieces of a folder run are scanned."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from hatefilter.scan.folder.pieces import Piece, PieceResult, scan_piece
from hatefilter.scan.observer import Observer
from hatefilter.scan.scanner import Scanner

Pending = Callable[[], PieceResult]


class Runner(Protocol):
    piece_bytes: int | None  # None: files stay whole
    files_ahead: int

    def submit(self, piece: Piece) -> Pending: ...


@dataclass
class LocalRunner:
    """One file at a time, on all threads."""

    scanner: Scanner
    observer: Observer
    piece_bytes: int | None = None
    files_ahead: int = 0

    def submit(self, piece: Piece) -> Pending:
        return lambda: scan_piece(piece, self.scanner, self.observer)
