"""Scan inputs into an output folder, an output each, doing only what is new."""

import hashlib
import os
import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import msgspec

from hatefilter import __version__
from hatefilter.errors import HatefilterError, InputError
from hatefilter.formats.json.raw import parse, to_json
from hatefilter.formats.source import Source
from hatefilter.records.batch import BATCH_BYTES, Reject
from hatefilter.scan.folder.pieces import ByteRange, Piece, PieceResult, split_at_line_ends
from hatefilter.scan.folder.runner import Pending, Runner
from hatefilter.scan.folder.state import Entry, OutputFolder, stamp_of
from hatefilter.scan.inputs import Input, identity
from hatefilter.scan.observer import Observer, reject_lines
from hatefilter.scan.settings import ScanSettings, format_implied_by
from hatefilter.scan.summary import InputReport, Summary
from hatefilter.streams.compression import codec_for_name
from hatefilter.streams.destination import writing


@dataclass(frozen=True)
class _Job:
    report: InputReport
    entry: Entry
    pieces: list[Pending]


class FolderRun:
    def __init__(
        self,
        folder: OutputFolder,
        settings: ScanSettings,
        model_id: str,
        runner: Runner,
        observer: Observer,
    ) -> None:
        self._folder = folder
        self._settings = settings
        self._digest = hashlib.sha256(to_json([__version__, model_id, settings])).hexdigest()[:16]
        self._runner = runner
        self._observer = observer
        self._written: set[str] = set()
        self._input_files: set[object] = set()

    def run(self, inputs: Sequence[Input], summary: Summary, force: bool) -> None:
        self._input_files = {identity(item.path) for item in inputs if not item.ignored_because}
        earlier: dict[str, list[Entry]] = {}
        for entry in self._folder.entries.values():
            earlier.setdefault(entry.source, []).append(entry)
        jobs: deque[_Job] = deque()
        for item in inputs:
            report = InputReport(path=item.path)
            summary.inputs.append(report)
            entries = [] if force or item.ignored_because else earlier.get(_source_of(item), [])
            try:
                if not self._skip(item, entries, report) and (job := self._start(item, report)):
                    jobs.append(job)
            except (InputError, _CollisionError) as error:
                self._fail(report, error)
            while len(jobs) > self._runner.files_ahead:
                self._finish(jobs.popleft())
        while jobs:
            self._finish(jobs.popleft())

    def _skip(self, item: Input, entries: list[Entry], report: InputReport) -> bool:
        for entry in entries:
            is_in_place = PurePath(entry.output).parent == item.relative.parent
            if is_in_place and self._folder.is_current(entry, stamp_of(item.path), self._digest):
                self._written.add(entry.output)
                report.status, report.output = "skipped", str(self._folder.root / entry.output)
                self._observer.read_bytes(os.path.getsize(item.path))
                return True
        return False

    def _start(self, item: Input, report: InputReport) -> _Job | None:
        stamp = stamp_of(item.path)  # before reading, so that a file which grows is redone
        source = item.open(self._settings.reading, report)
        if source is None:
            return None
        output = self._output_name(item.relative, source.format)
        entry = Entry(output.as_posix(), _source_of(item), stamp, self._digest)
        self._claim(entry)
        target, work = (self._folder.root / output).absolute(), self._folder.work.absolute()
        pieces = [
            Piece(item.path, os.path.abspath(item.path), target, work, byte_range)
            for byte_range in self._byte_ranges(source, output)
        ]
        return _Job(report, entry, [self._runner.submit(piece) for piece in pieces])

    def _output_name(self, name: PurePath, input_format: str) -> PurePath:
        written = self._settings.output_format(input_format)
        if written in (input_format, format_implied_by(name)):
            return name
        if codec_for_name(name):
            return name.with_name(f"{name.stem}.{written}{name.suffix}")
        return name.with_name(f"{name.name}.{written}")

    def _claim(self, entry: Entry) -> None:
        target, owner = self._folder.root / entry.output, self._folder.entries.get(entry.output)
        is_owned = (
            owner
            and owner.source != entry.source
            and os.path.exists(owner.source)
            and target.exists()
        )
        if entry.output in self._written or is_owned:
            raise _CollisionError(
                f"its output {target} belongs to another input. Rename one of the two."
            )
        if identity(target) in self._input_files:
            raise _CollisionError(
                f"its output {target} is itself an input. Choose another --output-dir."
            )
        self._written.add(entry.output)

    def _byte_ranges(self, source: Source, output: PurePath) -> Sequence[ByteRange | None]:
        """Pieces must join by plain appending, and need no count of the records before them."""
        settings, size = self._settings, self._runner.piece_bytes
        joins = settings.to != "csv" and not settings.columns.source and not codec_for_name(output)
        if size and joins and source.is_splittable and os.path.getsize(source.name) > size:
            return split_at_line_ends(source.name, size)
        return [None]

    def _finish(self, job: _Job) -> None:
        report, results = job.report, [pending() for pending in job.pieces]
        for result in results:
            report.add(result.report)
            report.note_fields(result.report.text_fields)
        try:
            with writing(self._folder.root / job.entry.output):
                self._keep_rejects(job, results)
                if error := next(
                    (result.report.error for result in results if result.report.error), None
                ):
                    raise InputError(error)
                has_text_field = any(result.has_text_field for result in results)
                report.check_usable(has_text_field, self._settings.reading.text_fields)
                self._publish(job, results)
        except HatefilterError as failure:
            self._fail(report, failure)
        finally:
            for result in results:
                result.output.unlink(missing_ok=True)
                result.rejects.unlink(missing_ok=True)

    def _keep_rejects(self, job: _Job, results: list[PieceResult]) -> None:
        path = self._folder.rejects_path(PurePath(job.entry.output))
        if not job.report.malformed:
            if not any(result.report.error for result in results):
                path.unlink(missing_ok=True)
            return
        joined, lines_before = self._folder.work / "rejects", 0
        with joined.open("wb") as file:
            for result in results:
                for rejects in _read_rejects(result, lines_before):
                    file.write(reject_lines(rejects))
                    self._observer.rejected(rejects)
                lines_before += result.lines
        path.parent.mkdir(parents=True, exist_ok=True)
        joined.replace(path)

    def _publish(self, job: _Job, results: list[PieceResult]) -> None:
        whole, entry = results[0].output, job.entry
        if len(results) > 1:
            with whole.open("ab") as file:
                for result in results[1:]:
                    with result.output.open("rb") as part:
                        shutil.copyfileobj(part, file)
                file.flush()
                os.fsync(file.fileno())
        target = self._folder.root / entry.output
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.is_file():
            shutil.copymode(target, whole)
            # A crash just after the rename must not leave the old entry vouching for the new file.
            self._folder.record(Entry(entry.output, entry.source))
        whole.replace(target)
        self._folder.record(msgspec.structs.replace(entry, output_bytes=target.stat().st_size))
        job.report.status, job.report.output = "done", str(target)

    def _fail(self, report: InputReport, error: HatefilterError) -> None:
        report.fail(error)
        self._observer.failed(report)


class _CollisionError(HatefilterError):
    pass


def _source_of(item: Input) -> str:
    """Only the folder is resolved: two links to one file are two inputs."""
    folder, name = os.path.split(item.path)
    return os.path.join(os.path.realpath(folder), name)


def _read_rejects(result: PieceResult, lines_before: int) -> Iterator[list[Reject]]:
    if not result.rejects.exists():
        return
    with result.rejects.open("rb") as file:
        while lines := file.readlines(BATCH_BYTES):
            rejects = [Reject(**parse(line)) for line in lines]
            yield [
                msgspec.structs.replace(reject, line=reject.line + lines_before)
                for reject in rejects
            ]
