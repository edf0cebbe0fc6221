"""The unit of work, on a thread, in a worker process or on a cluster: a list of tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from hatefilter.errors import InputError
from hatefilter.formats.blocks import Block
from hatefilter.formats.fields import fields_of
from hatefilter.formats.format import Printer, Written
from hatefilter.records.batch import Batch, Part, Reject
from hatefilter.records.results import Results
from hatefilter.rules.rule import FieldSearch
from hatefilter.scan.batching import BATCH_SIZE, slices
from hatefilter.scan.summary import Counts, TextSearch
from hatefilter.verdicts.decide import Mask, Verdicts
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.texts import BatchTexts


@dataclass(frozen=True)
class Task:
    """A block is read, judged and printed by whoever runs the task; a batch is only judged."""

    content: Block | Batch
    origin: Part
    printer: Printer | None = None


@dataclass
class Output:
    """What became of one batch."""

    counts: Counts
    rejects: list[Reject]
    text_fields: set[str]
    search: TextSearch
    results: Results | tuple[bytes, Written]  # or what a printer made of them
    part: Part | None = None


# A block gives an output for each of its batches, and a batch its verdicts. An error comes last.
Done = list[Output | Verdicts | Exception]


class Answer(NamedTuple):
    done: list[Done]  # for each task
    rule_fields: FieldSearch


class TaskRunner:
    """Safe to share between threads."""

    def __init__(self, judge: Judge, only: tuple[str, ...]) -> None:
        self.judge, self._only = judge, only
        self._rule_fields = FieldSearch(judge.options.rules)

    def __call__(self, tasks: Sequence[Task]) -> Answer:
        runs = slices((task.content.size for task in tasks), BATCH_SIZE)
        return Answer([each for run in runs for each in self._try(tasks[run])], self._rule_fields)

    def _try(self, tasks: Sequence[Task]) -> list[Done]:
        """An error must cost only the input that caused it."""
        try:
            return self._run(tasks)
        except Exception as error:
            return [[error]] if len(tasks) == 1 else [self._try([task])[0] for task in tasks]

    def _run(self, tasks: Sequence[Task]) -> list[Done]:
        batches: list[tuple[int, Batch]] = []
        errors: dict[int, InputError] = {}
        for at, content in enumerate(task.content for task in tasks):
            try:
                for batch in content.read() if isinstance(content, Block) else [content]:
                    batches.append((at, batch))
            except InputError as error:
                errors[at] = error
        done: list[Done] = [[] for _ in tasks]
        parts = [(tasks[at].origin, batch) for at, batch in batches]
        # Only now does it show whether wide lines were long texts after all.
        runs = slices((sum(map(len, batch.texts)) for _, batch in parts), BATCH_SIZE // 2)
        judged = [verdicts for run in runs for verdicts in self._judge_together(parts[run])]
        for (at, batch), verdicts in zip(batches, judged, strict=True):
            if printer := tasks[at].printer:
                wanted = wanted_among(verdicts, self._only)
                done[at].append(output_of(tasks[at].origin, batch, verdicts, wanted, printer))
            else:
                done[at].append(verdicts)
        for at, failure in errors.items():
            done[at].append(failure)
        return done

    def _judge_together(self, batches: Sequence[tuple[Part, Batch]]) -> Iterator[Verdicts]:
        """The same as each alone, at the fixed cost of one."""

        def own_fields() -> list[dict[str, Any]]:
            found = [
                fields_of(origin.table, record)
                for origin, batch in batches
                for record in batch.records
            ]
            for fields in found:
                self._rule_fields.note(fields)
            return found

        sources = None
        if self.judge.options.source:
            sources = [f"{origin.name}:{at}" for origin, batch in batches for at in batch.numbers]
        joined = Batch.joined([batch for _, batch in batches])
        verdicts = self.judge.judge(BatchTexts.of_batch(joined), own_fields, sources)
        ends = accumulate((len(batch) for _, batch in batches), initial=0)
        return (verdicts.take(slice(*rows)) for rows in pairwise(ends))


def wanted_among(verdicts: Verdicts, only: tuple[str, ...]) -> Mask:
    kinds = {"flagged": verdicts.flagged, "unscored": verdicts.unscored, "clean": verdicts.clean}
    wanted: Mask = np.logical_or.reduce([kinds[kind] for kind in only or kinds])
    return wanted


def output_of(
    origin: Part,
    batch: Batch,
    verdicts: Verdicts,
    wanted: Mask,
    printer: Printer | None = None,
    read: Batch | None = None,
) -> Output:
    """`read` is the batch before `--seen` took records out of it."""
    read = batch if read is None else read
    counts = Counts(
        read=len(batch) + len(read.rejects),
        scored=int((~verdicts.unscored).sum()),
        flagged=int(verdicts.flagged.sum()),
        unscored=int(verdicts.unscored.sum()),
        malformed=len(read.rejects),
        passed_over=read.passed_over,
        other_language=int(verdicts.foreign.sum()),
        rules={rule: int(hits.sum()) for rule, hits in verdicts.rule_hits.items() if hits.any()},
    )
    kept = batch
    if not wanted.all():
        rows = np.flatnonzero(wanted)
        kept, verdicts = batch.take(rows), verdicts.take(rows)
    results = Results(origin.name, kept, verdicts.values, read)
    search = TextSearch.of(read, origin.table)
    return Output(
        counts,
        read.rejects,
        batch.text_fields,
        search,
        printer(results) if printer else results,
        batch.part,
    )
