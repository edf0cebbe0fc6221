"""One output for all inputs: stdout, or the file of `-o`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hatefilter.errors import NoTextFieldError, UsageError
from hatefilter.formats.format import Writer
from hatefilter.formats.source import Source
from hatefilter.scan.inputs import Input
from hatefilter.scan.loop import Finish
from hatefilter.scan.observer import Observer
from hatefilter.scan.scanner import Scanner
from hatefilter.scan.summary import InputReport, Summary
from hatefilter.streams.destination import Write, open_destination


class _Incomplete(Exception):  # noqa: N818
    """Keeps the output file from being published."""


class JoinedTarget:
    inputs_ahead = 0

    def __init__(
        self, write: Write, path: Path | None, several: bool, scanner: Scanner, observer: Observer
    ) -> None:
        self._write, self._path, self._several = write, path, several
        self._scanner, self._settings = scanner, scanner.settings
        self._observer = observer
        self._first: Source | None = None
        self.writer: Writer | None = None

    def start(self, item: Input, report: InputReport) -> Finish | None:
        with self._needing_text(item, report):
            source = item.open(self._settings.reading, report, self._observer.read_bytes)
        return None if source is None else lambda: self._scan(item, source, report)

    def _scan(self, item: Input, source: Source, report: InputReport) -> None:
        if source.is_empty:
            return
        with self._needing_text(item, report):
            has_text_field = self._scanner.scan(
                source, self._writer_for(source), report, self._observer
            )
            report.check_usable(has_text_field, self._settings.reading.text_fields)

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
    """If any input has failed by the end, no file is written."""
    with suppress(_Incomplete), open_destination(path) as write:
        target = JoinedTarget(write, path, len(inputs) > 1, scanner, observer)
        yield target
        if path and any(report.status == "failed" for report in summary.inputs):
            summary.error = f"{path} was not written, because an input failed."
            raise _Incomplete
        if target.writer:
            target.writer.finish()
