"""Scan any number of inputs into one output."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hatefilter.errors import InputError, NoTextFieldError, UsageError
from hatefilter.formats.source import Source
from hatefilter.scan.inputs import Input
from hatefilter.scan.observer import Observer
from hatefilter.scan.scanner import Scanner
from hatefilter.scan.settings import Writer
from hatefilter.scan.summary import InputReport, Summary
from hatefilter.streams.destination import open_destination


class _Incomplete(Exception):  # noqa: N818
    """Keeps the output file from being published."""


def scan_joined(
    inputs: Sequence[Input],
    target: Path | None,
    scanner: Scanner,
    summary: Summary,
    observer: Observer,
) -> None:
    """A failed input does not stop the others, but with one no file is written."""
    settings = scanner.settings
    writer: Writer | None = None
    first: Source | None = None
    with suppress(_Incomplete), open_destination(target) as write:
        for item in inputs:
            report = InputReport(path=item.path)
            summary.inputs.append(report)
            try:
                source = item.open(settings.reading, report, observer.read_bytes)
                if source is None:
                    continue
                if not source.is_empty:
                    first = first or source
                    if settings.output_format(source.format) != settings.output_format(
                        first.format
                    ):
                        raise UsageError(
                            f"{source.name} is {source.format} but {first.name} is {first.format}. "
                            "To join them, choose one format with --to."
                        )
                    writer = writer or settings.writer(
                        write, source.format, target, len(inputs) > 1
                    )
                    has_text_field = scanner.scan(source, writer, report, observer)
                    report.check_usable(has_text_field, settings.reading.text_fields)
                report.status = "done"
            except InputError as error:
                report.fail(error)
                if (
                    isinstance(error, NoTextFieldError)
                    and len(inputs) == 1
                    and not item.from_folder
                ):
                    raise UsageError(f"{item.path}: {error}") from error
                observer.failed(report)
        if target and any(report.status == "failed" for report in summary.inputs):
            summary.error = f"{target} was not written, because an input failed."
            raise _Incomplete
        if writer:
            writer.finish()
