"""The unit of work in a folder run, here or on a cluster: a file, or some whole lines of one."""

import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from hatefilter.formats.source import Source
from hatefilter.records.batch import Reject
from hatefilter.scan.observer import Observer, reject_lines
from hatefilter.scan.scanner import Job, Scanner
from hatefilter.scan.seen.store import SeenError
from hatefilter.scan.summary import InputReport
from hatefilter.scan.text_search import TextSearch
from hatefilter.streams.blocks import BLOCK_BYTES, ByteRange
from hatefilter.streams.destination import open_destination, writing


@dataclass(frozen=True)
class Piece:
    name: str  # the input as the user named it
    path: str
    format: str
    target: Path
    work: Path
    byte_range: ByteRange | None = None


@dataclass
class PieceResult:
    """Each attempt writes files of its own, so a piece that is done twice still counts once."""

    output: Path
    rejects: Path
    report: InputReport
    search: TextSearch = field(default_factory=TextSearch)
    lines: int = 0
    records: int = 0  # in the output


Pending = Callable[[], PieceResult]


class _PieceObserver(Observer):
    def __init__(self, rejects: Path, outer: Observer) -> None:
        super().__init__()
        self._rejects, self._outer = rejects, outer

    def flagged(self, count: int) -> None:
        self._outer.flagged(count)

    def rejected(self, rejects: Sequence[Reject]) -> None:
        with writing(self._rejects), self._rejects.open("ab") as file:
            file.write(reject_lines(rejects))


def start_piece(piece: Piece, scanner: Scanner, progress: Observer, gathers: bool) -> Pending:
    """A failure comes back in the result's report."""
    attempt = piece.work / secrets.token_hex(8)
    result = PieceResult(attempt, attempt.with_suffix(".rejects"), InputReport(path=piece.name))

    def open_source() -> Source:
        reading = scanner.settings.reading
        if piece.byte_range:  # lines from the middle of a file may look like anything
            reading = replace(reading, format=piece.format)
        return Source.of_file(
            piece.name, piece.path, reading, progress.read_bytes, piece.byte_range
        )

    def finish(job: Job) -> PieceResult:
        with _failing_alone(result.report):
            with open_destination(result.output, named_like=piece.target) as write:
                writer = scanner.settings.writer(write, job.source.format, piece.target)
                observer = _PieceObserver(result.rejects, progress)
                result.search = scanner.write(job, writer, result.report, observer)
                writer.finish()
            result.lines, result.records = job.source.reader.lines_read, job.records_written
        return result

    with _failing_alone(result.report):
        gathered = scanner.gather(open_source()) if gathers else None
        return partial(finish, gathered or scanner.stream(open_source()))
    return lambda: result


@contextmanager
def _failing_alone(report: InputReport) -> Iterator[None]:
    try:
        yield
    except SeenError:
        raise
    except Exception as error:  # even an internal error costs only this file
        report.fail(error)


def split_at_line_ends(path: str, piece_bytes: int) -> list[ByteRange]:
    size, cuts = os.path.getsize(path), [0]
    with open(path, "rb") as file:
        while cuts[-1] + piece_bytes < size:
            file.seek(cuts[-1] + piece_bytes)
            while (line := file.readline(BLOCK_BYTES)) and not line.endswith(b"\n"):
                pass
            cuts.append(min(file.tell(), size))
    return [(start, end) for start, end in pairwise([*cuts, size]) if start < end]
