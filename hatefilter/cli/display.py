"""A scan on stderr: problems always; progress and a summary only on a terminal."""

import os
import stat
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from hatefilter.records.batch import Reject
from hatefilter.scan.observer import Observer, RejectNamer
from hatefilter.scan.request import ScanRequest
from hatefilter.scan.summary import InputReport, Summary
from hatefilter.scoring.bundle import LanguageConfig
from hatefilter.terminal import warn

FOREIGN_SHARE_TO_WARN = 1 / 5
NAMED_FOREIGN_INPUTS = 5
NAMED_RULES = 10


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
        if not self._is_watched or _may_reach_the_screen(self._request):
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
        if not self._request.scoring.english_only:
            _warn_of_other_languages(summary, self.languages)
            _warn_of_lacking_harms(summary, self.languages)
        if summary.error:
            warn(summary.error)
        elif self._is_watched:
            warn(_in_words(summary))
            _name_rules(summary)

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


def _may_reach_the_screen(request: ScanRequest) -> bool:
    """Whether the results may; a pipe may lead to a pager."""
    if request.output_dir:
        return False
    try:
        status = os.stat(request.output or 1)
        is_discarded = os.path.samestat(status, os.stat(os.devnull))
    except OSError:
        return False
    return not stat.S_ISREG(status.st_mode) and not is_discarded


def _warn_of_other_languages(summary: Summary, languages: Mapping[str, LanguageConfig]) -> None:
    which, remedy = "English, which is all that the model reads", ""
    if languages and summary.recheck:
        which = f"a language that the model reads (en, {', '.join(languages)})"
    elif languages:
        which, remedy = "English", f" Add --recheck to score {', '.join(languages)}."
    foreign = [
        each for each in summary.inputs if each.other_language > FOREIGN_SHARE_TO_WARN * each.read
    ]
    for report in foreign[:NAMED_FOREIGN_INPUTS]:
        warn(
            f"{report.path}: {report.other_language:,} of {report.read:,} records are not in "
            f"{which}. Unless flagged, they are unscored.{remedy}"
        )
    if more := foreign[NAMED_FOREIGN_INPUTS:]:
        warn(f"The same goes for {len(more):,} more input(s); --summary has the counts.")


def _warn_of_lacking_harms(summary: Summary, languages: Mapping[str, LanguageConfig]) -> None:
    otherwise_unscored = summary.unscored - summary.other_language
    if summary.recheck and otherwise_unscored > FOREIGN_SHARE_TO_WARN * summary.read:
        for harm in summary.flag_on:
            if lacking := [name for name, each in languages.items() if harm not in each.harms]:
                warn(
                    f"The model cannot score {harm} in {', '.join(lacking)}. With "
                    f"--flag-on {harm}, such records are unscored unless flagged."
                )


def _name_rules(summary: Summary) -> None:
    if hits := (+Counter(summary.rules)).most_common():
        named = ", ".join(f"{name} {count:,}" for name, count in hits[:NAMED_RULES])
        warn(f"Rules: {named}" + "; --summary has them all" * (len(hits) > NAMED_RULES))


def _options_in_force(summary: Summary) -> list[str]:
    return [
        *["--recheck"] * summary.recheck,
        *["--harms"] * summary.harms,
        *(f"--flag-on {harm}={threshold}" for harm, threshold in summary.flag_on.items()),
        *["--target"] * summary.target,
        *["--language"] * summary.language,
        *["--english-only"] * summary.english_only,
    ]


def _in_words(summary: Summary) -> str:
    fields = sorted({field for report in summary.inputs for field in report.text_fields})
    settings = " ".join([f"threshold {summary.threshold}", *_options_in_force(summary)])
    words = (
        f"{summary.read:,} read, {summary.scored:,} scored, {summary.flagged:,} flagged, "
        f"{summary.unscored:,} unscored, {summary.malformed:,} malformed in {summary.seconds:.1f} "
        "s "
        f"on {summary.device} ({settings}; text from: "
        f"{', '.join(fields[:5]) or 'nothing'})"
    )
    if summary.other_language:
        words += f". In a language that was not read: {summary.other_language:,}"
    if summary.seen:
        words += f". Seen before: {summary.seen:,}"
    if summary.changed_cells:
        words += f". Cells given a ' against formulas: {summary.changed_cells:,}"
    if summary.passed_over:
        words += f". Members or sheets passed over: {summary.passed_over:,}"
    if len(summary.inputs) > 1:
        statuses = Counter(report.status for report in summary.inputs)
        words += (
            f". Files: {', '.join(f'{count:,} {status}' for status, count in statuses.items())}"
        )
    return words
