"""The unit of work in a folder run, here or on a cluster: a file, or some whole lines of one."""

import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from hatefilter.formats.source import Source
from hatefilter.records.batch import Reject
from hatefilter.rules.field_search import FieldSearch
from hatefilter.scan.observer import Observer, reject_lines
from hatefilter.scan.scanner import Job, Scanner
from hatefilter.scan.seen.store import SeenError
from hatefilter.scan.summary import InputReport
from hatefilter.scan.text_search import TextSearch
from hatefilter.streams.blocks import BLOCK_BYTES, ByteRange
from hatefilter.streams.compression import codec_for_name
from hatefilter.streams.destination import sync_content, writing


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
    rule_fields: FieldSearch | None = None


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


class Attempt:
    """Start it, write it, then sync it. A failure in any step comes back in the result's report."""

    def __init__(self, piece: Piece, scanner: Scanner, progress: Observer) -> None:
        self._piece, self._scanner, self._progress = piece, scanner, progress
        self._job: Job | None = None
        output = piece.work / secrets.token_hex(8)
        report = InputReport(path=piece.name)
        self.result = PieceResult(output, output.with_suffix(".rejects"), report)
        self.result.rule_fields = scanner.rule_fields

    def start(self, opened: Source | None = None) -> None:
        """`opened` is the whole file, still unread. A small one is then scored with others."""
        with self._failing_alone():
            if opened and self._scanner.gathers(self._piece.path):
                self._job, opened = self._scanner.gather(opened), None
            self._job = self._job or self._scanner.stream(opened or self._open())

    @property
    def is_scored(self) -> bool:
        return self._job is None or self._job.is_scored()

    def write(self) -> None:
        job, self._job = self._job, None
        if job is None:
            return
        result, target = self.result, self._piece.target
        codec = codec_for_name(target)
        with (
            self._failing_alone(),
            writing(target),
            result.output.open("xb") as file,
            codec.writer(file) if codec else nullcontext(file) as output,
        ):
            writer = self._scanner.settings.writer(output.write, job.source.format, target)
            observer = _PieceObserver(result.rejects, self._progress)
            result.search = self._scanner.write(job, writer, result.report, observer)
            writer.finish()
            result.lines, result.records = job.source.reader.lines_read, job.records_written

    def sync(self) -> None:
        if not self.result.report.error:
            with self._failing_alone(), writing(self._piece.target):
                sync_content(self.result.output)

    def _open(self) -> Source:
        piece, reading = self._piece, self._scanner.settings.reading
        if piece.byte_range:  # lines from the middle of a file may look like anything
            reading = replace(reading, format=piece.format)
        return Source.of_file(
            piece.name, piece.path, reading, self._progress.read_bytes, piece.byte_range
        )

    @contextmanager
    def _failing_alone(self) -> Iterator[None]:
        try:
            yield
        except SeenError:
            raise
        except Exception as error:  # even an internal error costs only this file
            self.result.report.fail(error)


def split_at_line_ends(path: str, piece_bytes: int) -> list[ByteRange]:
    size, cuts = os.path.getsize(path), [0]
    with open(path, "rb") as file:
        while cuts[-1] + piece_bytes < size:
            file.seek(cuts[-1] + piece_bytes)
            while (line := file.readline(BLOCK_BYTES)) and not line.endswith(b"\n"):
                pass
            cuts.append(min(file.tell(), size))
    return [(start, end) for start, end in pairwise([*cuts, size]) if start < end]
