"""One output for all inputs: stdout, or the file of `-o`."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from hatefilter.errors import InputError, NoTextFieldError, UsageError
from hatefilter.formats.format import Writer
from hatefilter.formats.source import Source
from hatefilter.scan.inputs import Input
from hatefilter.scan.scanner import Job, Scanner
from hatefilter.scan.summary import Summary
from hatefilter.streams.destination import Write, delivery_to, open_destination


class _Incomplete(Exception):  # noqa: N818
    """Keeps the output file from being published."""


def scan_joined(
    inputs: Sequence[Input], path: Path | None, scanner: Scanner, summary: Summary
) -> None:
    """If any input has failed by the end, no file is written and no record counts as seen."""
    memory = scanner.memory
    with suppress(_Incomplete), ExitStack() as stack:
        on_progress = None
        if memory:
            has_arrived = stack.enter_context(delivery_to(path))
            on_progress = None if path else partial(memory.mark_if_due, has_arrived)
        with open_destination(path, keeps_earlier=memory is not None) as write:
            output = _JoinedOutput(write, path, len(inputs) > 1, scanner, on_progress)
            for job in stack.enter_context(closing(scanner.jobs(inputs, output.open))):
                summary.inputs.append(job.report)
                with scanner.failing_alone(job, InputError):
                    output.write(job)
            has_failed = any(report.status == "failed" for report in summary.inputs)
            if path and has_failed:
                summary.error = f"{path} was not written, because an input failed."
                raise _Incomplete
            if output.writer:
                output.writer.finish()
        if memory and not has_failed:
            memory.is_published = memory.store.has_uncommitted and has_arrived()


class _JoinedOutput:
    def __init__(
        self,
        write: Write,
        path: Path | None,
        several: bool,
        scanner: Scanner,
        on_progress: Callable[[], None] | None,
    ) -> None:
        """`on_progress` is called while the results of an input that may never end go out."""
        self._write, self._path, self._several = write, path, several
        self._scanner, self._settings, self._on_progress = scanner, scanner.settings, on_progress
        self._first: Source | None = None
        self.writer: Writer | None = None

    def open(self, job: Job) -> None:
        settings, read_bytes = self._settings, self._scanner.observer.read_bytes
        # One output has no folders to keep a partition in.
        source = job.item.open(settings.reading, job.report, read_bytes, job.item.partition)
        if source and not source.is_empty:
            first = self._first = self._first or source
            if settings.output_format(source.format) != settings.output_format(first.format):
                raise UsageError(
                    f"{source.name} is {source.format} but {first.name} is {first.format}. "
                    "To join them, choose one format with --to."
                )
            job.source = source
            job.printer = settings.printer(source, first, self._path, self._several)
        elif source:
            job.report.status = "done"

    def write(self, job: Job) -> None:
        scanner, settings = self._scanner, self._settings
        try:
            if source := job.opened():
                self.writer = self.writer or settings.writer(
                    self._write, source.format, self._path, self._several
                )
                if job.item.is_live and settings.writes_at_once(source.format, self._several):
                    scanner.meanwhile = self._on_progress
                scanner.write(job, self.writer, scanner.observer.rejected)
                job.report.status = "done"
        except NoTextFieldError as error:
            if self._several or job.item.from_folder:
                raise
            job.report.fail(error)  # a lone input without a text field is wrong usage
            raise UsageError(f"{job.item.path}: {error}") from error
        finally:
            scanner.meanwhile = None
