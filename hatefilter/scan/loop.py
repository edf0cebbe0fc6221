"""The one loop over a scan's inputs, wherever their results go."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from hatefilter.errors import InputError
from hatefilter.rules.field_search import FieldSearch
from hatefilter.scan.inputs import Input
from hatefilter.scan.observer import Observer
from hatefilter.scan.summary import InputReport, Summary

Finish = Callable[[], None]


class Target(Protocol):
    """Where the results go. An InputError from either step fails that input alone."""

    rule_fields: FieldSearch

    def inputs_ahead_of(self, item: Input) -> int:
        """How many may still be unfinished when this one is started."""

    def start(self, item: Input, report: InputReport) -> Finish | None:
        """None if the input is skipped or ignored."""


def scan_inputs(
    inputs: Sequence[Input], target: Target, summary: Summary, observer: Observer
) -> None:
    started: deque[tuple[InputReport, Finish]] = deque()

    def finish_all_but(count: int) -> None:
        while len(started) > count:
            report, finish = started.popleft()
            with _failing_alone(report, observer):
                finish()
                report.status = "done"

    for item in inputs:
        finish_all_but(target.inputs_ahead_of(item))
        report = InputReport(path=item.path)
        summary.inputs.append(report)
        with _failing_alone(report, observer):
            if finish := target.start(item, report):
                started.append((report, finish))
    finish_all_but(0)
    for problem in target.rule_fields.problems():
        observer.idle_rule(problem)


@contextmanager
def _failing_alone(report: InputReport, observer: Observer) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        report.fail(error)
        observer.failed(report)
