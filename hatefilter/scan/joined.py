"""One output for all inputs: stdout, or the file of `-o`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from hatefilter.errors import NoTextFieldError, UsageError
from hatefilter.formats.format import Writer
from hatefilter.formats.source import Source
from hatefilter.scan.inputs import Input, identity
from hatefilter.scan.loop import Finish
from hatefilter.scan.observer import Observer
from hatefilter.scan.scanner import Job, Scanner
from hatefilter.scan.summary import InputReport, Summary
from hatefilter.streams.blocks import STDIN
from hatefilter.streams.destination import Write, delivery_to, open_destination


class _Incomplete(Exception):  # noqa: N818
    """Keeps the output file from being published."""


class JoinedTarget:
    def __init__(
        self,
        write: Write,
        path: Path | None,
        several: bool,
        scanner: Scanner,
        observer: Observer,
        on_progress: Callable[[], None] | None = None,
    ) -> None:
        """`on_progress` is called while the results of an input that may never end go out."""
        self._write, self._path, self._several = write, path, several
        self._scanner, self._settings = scanner, scanner.settings
        self._observer, self._on_progress = observer, on_progress
        self.rule_fields = scanner.rule_fields
        self._first: Source | None = None
        self.writer: Writer | None = None

    def inputs_ahead_of(self, item: Input) -> int:
        return self._scanner.inputs_ahead_of(item.path)

    def start(self, item: Input, report: InputReport) -> Finish | None:
        open_source = partial(item.open, self._settings.reading, report, self._observer.read_bytes)
        with self._needing_text(item, report):
            source, job = open_source(), None
            if source and self._scanner.gathers(item.path):
                job = self._scanner.gather(source)
                source = source if job else open_source()
        if source is None:
            return None
        is_live = identity(0 if item.path == STDIN else item.path) is None
        flows = is_live and self._settings.writes_at_once(source.format, self._several)
        job = job or self._scanner.stream(source, self._on_progress if flows else None)
        return partial(self._write_out, item, job, report)

    def _write_out(self, item: Input, job: Job, report: InputReport) -> None:
        if job.source.is_empty:
            return
        with self._needing_text(item, report):
            search = self._scanner.write(job, self._writer_for(job.source), report, self._observer)
            report.check_usable(search, self._settings.reading.text_fields)

    def _writer_for(self, source: Source) -> Writer:
        first = self._first = self._first or source
        settings = self._settings
        if settings.output_format(source.format) != settings.output_format(first.format):
            raise UsageError(
                f"{source.name} is {source.format} but {first.name} is {first.format}. "
                "To join them, choose one format with --to."
            )
        self.writer = self.writer or settings.writer(
            self._write, source.format, self._path, self._several
        )
        return self.writer

    @contextmanager
    def _needing_text(self, item: Input, report: InputReport) -> Iterator[None]:
        """A lone input without a text field is wrong usage, and no failure."""
        try:
            yield
        except NoTextFieldError as error:
            if self._several or item.from_folder:
                raise
            report.fail(error)
            raise UsageError(f"{item.path}: {error}") from error


@contextmanager
def joined_target(
    inputs: Sequence[Input],
    path: Path | None,
    scanner: Scanner,
    summary: Summary,
    observer: Observer,
) -> Iterator[JoinedTarget]:
    """If any input has failed by the end, no file is written and no record counts as seen."""
    memory = scanner.memory
    with suppress(_Incomplete), ExitStack() as stack:
        on_progress = None
        if memory:
            has_arrived = stack.enter_context(delivery_to(path))
            on_progress = None if path else partial(memory.mark_if_due, has_arrived)
        with open_destination(path, keeps_earlier=memory is not None) as write:
            target = JoinedTarget(write, path, len(inputs) > 1, scanner, observer, on_progress)
            yield target
            has_failed = any(report.status == "failed" for report in summary.inputs)
            if path and has_failed:
                summary.error = f"{path} was not written, because an input failed."
                raise _Incomplete
            if target.writer:
                target.writer.finish()
        if memory and not has_failed:
            memory.is_published = memory.store.has_uncommitted and has_arrived()
