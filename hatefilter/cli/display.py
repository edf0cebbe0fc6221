"""A scan on stderr: problems always; progress and a summary only on a terminal."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hatefilter.records.batch import Reject
from hatefilter.scan.observer import Observer, RejectNamer
from hatefilter.scan.run import ScanRequest
from hatefilter.scan.summary import InputReport, Summary
from hatefilter.terminal import warn


class Display(Observer):
    def __init__(self, request: ScanRequest, quiet: bool) -> None:
        super().__init__()
        self._request = request
        self._is_watched = not quiet and os.isatty(2)
        self._bar: Any = None
        self._flags = 0
        self._rejects = RejectNamer()

    @contextmanager
    def progress(self) -> Iterator[None]:
        shares_screen = os.isatty(1) and not self._request.output and not self._request.output_dir
        if not self._is_watched or shares_screen:
            yield
            return
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TransferSpeedColumn(),
            progress.TextColumn("{task.fields[flags]:,} flagged"),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=None, flags=0)
        with self._bar:
            yield

    def expect_bytes(self, count: int | None) -> None:
        self._update(total=count)

    def read_bytes(self, count: int) -> None:
        self._update(advance=count)

    def flagged(self, count: int) -> None:
        self._flags += count
        self._update(flags=self._flags)

    def rejected(self, rejects: Sequence[Reject]) -> None:
        super().rejected(rejects)
        self._rejects.name(rejects)

    def failed(self, report: InputReport) -> None:
        warn(f"{report.path}: {report.error}")

    def conclude(self, summary: Summary) -> None:
        self._rejects.conclude(self._where_rejects_are())
        if summary.error:
            warn(summary.error)
        elif self._is_watched:
            warn(_in_words(summary))

    def _where_rejects_are(self) -> str:
        folder = self._request.output_dir
        place = self._request.rejects or (folder and folder / ".hatefilter" / "rejects")
        if self.has_kept_rejects:
            return f"they are kept in {place}"
        return (
            "the run stopped before all were kept" if place else "use --rejects FILE to keep them"
        )

    def _update(self, **changes: int | None) -> None:
        if self._bar:
            self._bar.update(self._task, **changes)


def _in_words(summary: Summary) -> str:
    fields = sorted({field for report in summary.inputs for field in report.text_fields})
    words = (
        f"{summary.read:,} read, {summary.scored:,} scored, {summary.flagged:,} flagged, "
        f"{summary.unscored:,} unscored, {summary.malformed:,} malformed in {summary.seconds:.1f} "
        "s "
        f"on {summary.device} (threshold {summary.threshold}; text from: "
        f"{', '.join(fields[:5]) or 'nothing'})"
    )
    if len(summary.inputs) > 1:
        statuses = Counter(report.status for report in summary.inputs)
        words += (
            f". Files: {', '.join(f'{count:,} {status}' for status, count in statuses.items())}"
        )
    return words
