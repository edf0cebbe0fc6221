"""An output for each input: skip it or name its output, write that, and publish it."""

import os
import secrets
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePath

from msgspec.structs import replace

from hatefilter.errors import FatalError, InputError
from hatefilter.formats.registry import format_implied_by, is_binary
from hatefilter.records.batch import Reject
from hatefilter.scan.folder.publishing import publish, publish_rejects_alone
from hatefilter.scan.folder.state import Entry, OutputFolder, stamp_of
from hatefilter.scan.inputs import Input, identity
from hatefilter.scan.observer import reject_lines
from hatefilter.scan.scanner import Job, Scanner
from hatefilter.scan.summary import Summary
from hatefilter.streams.compression import codec_for_name
from hatefilter.streams.destination import sync_content, sync_name, writing

# Small files wait for the disk together, and none of them waits for a larger one.
SYNCING_THREADS, MOST_UNPUBLISHED, SMALL_FILE_BYTES = 8, 64, 1024 * 1024


@dataclass
class _Draft:
    """An output in the work folder."""

    job: Job
    entry: Entry
    output: Path
    written: Future[None]  # and on the disk

    @property
    def rejects(self) -> Path:
        return self.output.with_suffix(".rejects")


class FolderScan:
    def __init__(self, folder: OutputFolder, scanner: Scanner, force: bool) -> None:
        self._folder, self._scanner, self._force = folder, scanner, force
        self._settings, self._memory = scanner.settings, scanner.memory
        self._earlier: dict[str, list[Entry]] = {}
        for entry in () if force else folder.entries.values():
            self._earlier.setdefault(entry.source, []).append(entry)
        self._input_files: set[object] = set()
        self._claimed: set[str] = set()
        self._planned: dict[Job, Entry] = {}
        self._drafts: deque[_Draft] = deque()

    def _current_output(self, item: Input) -> Entry | None:
        """That of an earlier run, if it is still good."""
        for entry in [] if item.ignored_because else self._earlier.get(_source_of(item), []):
            is_in_place = PurePath(entry.output).parent == item.relative.parent
            stamp = stamp_of(item.path)
            if is_in_place and self._folder.is_current(entry, stamp, self._scanner.digest):
                return entry
        return None

    def run(self, inputs: Sequence[Input], summary: Summary) -> None:
        self._input_files = {identity(item.path) for item in inputs if not item.ignored_because}
        # Under --seen, what a file has that is new depends on which earlier ones were published.
        jobs = self._scanner.jobs(inputs, self._open, in_turn=bool(self._memory))
        with closing(jobs), ThreadPoolExecutor(SYNCING_THREADS) as syncing:
            for job in jobs:
                summary.inputs.append(job.report)
                with self._scanner.failing_alone(job, Exception):
                    if job.opened():
                        self._drafts.append(self._draft(job, syncing))
                self._publish_all_but(0 if self._memory else MOST_UNPUBLISHED)
            self._publish_all_but(0)

    def _open(self, job: Job) -> None:
        item, report, read_bytes = job.item, job.report, self._scanner.observer.read_bytes
        if entry := self._current_output(item):
            self._claimed.add(entry.output)
            report.status, report.output = "skipped", str(self._folder.root / entry.output)
            read_bytes(os.path.getsize(item.path))
            return
        stamp = stamp_of(item.path)  # before reading, so that a file which grows is redone
        if source := item.open(self._settings.reading, report, read_bytes):
            output = self._output_name(item.relative, source.format)
            entry = Entry(output.as_posix(), _source_of(item), stamp, self._scanner.digest)
            self._claim(entry)
            job.printer = self._settings.printer(source, source, output)
            job.source, self._planned[job] = source, entry

    def _draft(self, job: Job, syncing: ThreadPoolExecutor) -> _Draft:
        entry = self._planned.pop(job)
        if entry.stamp and entry.stamp[0] > SMALL_FILE_BYTES:
            self._publish_all_but(0)
        draft = _Draft(job, entry, self._folder.work / secrets.token_hex(8), Future())
        try:
            self._write(draft)
            draft.written = syncing.submit(sync_content, draft.output)
        except FatalError:
            raise
        except Exception as error:  # even an internal error costs only this file
            draft.written.set_exception(error)
        job.drop()
        job.source = None
        return draft

    def _write(self, draft: _Draft) -> None:
        job, target = draft.job, self._folder.root / draft.entry.output

        def reject(rejects: Sequence[Reject]) -> None:
            with draft.rejects.open("ab") as file:
                file.write(reject_lines(rejects))
            self._scanner.observer.rejected(rejects)

        assert job.source
        codec = codec_for_name(target)
        with (
            draft.output.open("xb") as file,
            codec.writer(file) if codec else nullcontext(file) as output,
        ):
            writer = self._settings.writer(output.write, job.source.format, target)
            count = self._scanner.write(job, writer, reject)
            writer.finish()
        if self._memory:
            draft.entry = replace(draft.entry, is_sifted=True, is_empty=not count)

    def _publish_all_but(self, count: int) -> None:
        while self._drafts and (len(self._drafts) > count or self._drafts[0].written.done()):
            draft = self._drafts.popleft()
            report, target = draft.job.report, self._folder.root / draft.entry.output
            with self._scanner.failing_alone(draft.job, Exception), writing(target):
                self._publish(draft, target)
                report.status, report.output = "done", str(target)
            if self._memory and not report.output:
                self._memory.forget_unmarked()
            draft.output.unlink(missing_ok=True)

    def _publish(self, draft: _Draft, target: Path) -> None:
        rejects = draft.rejects if draft.job.report.malformed else None
        try:
            draft.written.result()
            publish(self._folder, draft.entry, draft.output, rejects, self._force)
        except Exception:
            if draft.rejects.exists():
                publish_rejects_alone(self._folder, draft.entry, draft.rejects)
            raise
        if self._memory:
            sync_name(target)
            self._folder.sync()
            self._memory.mark()

    def _output_name(self, name: PurePath, input_format: str) -> PurePath:
        written = self._settings.output_format(input_format)
        # Excel goes by the suffix, and would refuse a plain workbook that is named `.xlsm`.
        is_same_text = written == input_format and not is_binary(written)
        if is_same_text or written == format_implied_by(name):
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
        if entry.output in self._claimed or is_owned:
            raise InputError(
                f"its output {target} belongs to another input. Rename one of the two."
            )
        if identity(target) in self._input_files:
            raise InputError(
                f"its output {target} is itself an input. Choose another --output-dir."
            )
        self._claimed.add(entry.output)


def _source_of(item: Input) -> str:
    """Only the folder is resolved: two links to one file are two inputs."""
    folder, name = os.path.split(item.path)
    return os.path.join(os.path.realpath(folder), name)
