"""Judge the batches of one input or several in one call, and count what each holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, compress, pairwise
from typing import Any, NamedTuple

import numpy as np

from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Batch, Part, Record
from hatefilter.records.results import Results
from hatefilter.records.table import Table
from hatefilter.scan.seen.memory import SiftedBatch
from hatefilter.scan.summary import Counts
from hatefilter.verdicts.decide import Verdicts
from hatefilter.verdicts.fields import SOURCE
from hatefilter.verdicts.judge import Judge


class Task(NamedTuple):
    input: Part  # its name and its table, which a batch's own part overrules
    batch: Batch

    @property
    def origin(self) -> Part:
        return self.batch.part or self.input


@dataclass(frozen=True)
class ScoredBatch:
    batch: Batch
    kept: Results
    counts: Counts
    fields: set[str]


@dataclass(frozen=True)
class BatchJudge:
    judge: Judge
    only: tuple[str, ...]

    def alone(self, task: Task) -> ScoredBatch:
        return self.together([task])[0]

    def together(self, tasks: Sequence[Task]) -> list[ScoredBatch]:
        """The same as each alone, at the fixed cost of one."""

        @cache
        def tables() -> dict[int, Table | None]:
            return {id(each): task.origin.table for task in tasks for each in task.batch.records}

        def own_fields(record: Record) -> dict[str, Any]:
            return fields_of(tables()[id(record)], record)

        by_task = [task.batch.records for task in tasks]
        verdicts = self.judge.judge(list(chain.from_iterable(by_task)), "", own_fields)
        ends = pairwise(accumulate(map(len, by_task), initial=0))
        return [
            self._scored(task, verdicts, slice(*rows))
            for task, rows in zip(tasks, ends, strict=True)
        ]

    def _scored(self, task: Task, verdicts: Verdicts, rows: slice) -> ScoredBatch:
        name, batch, records = task.input.name, task.batch, task.batch.records
        flagged, unscored = verdicts.flagged[rows], verdicts.unscored[rows]
        seen = batch.seen if isinstance(batch, SiftedBatch) else []
        counts = Counts(
            read=len(records) + len(batch.rejects),
            scored=int((~unscored).sum()),
            flagged=int(flagged.sum()),
            unscored=int(unscored.sum()),
            malformed=len(batch.rejects),
            passed_over=batch.passed_over,
            seen=len(seen),
            other_language=int(verdicts.foreign[rows].sum()),
            rules={
                rule: count
                for rule, hits in verdicts.rule_hits.items()
                if (count := int(hits[rows].sum()))
            },
        )
        values = {field: column[rows] for field, column in verdicts.values.items()}
        if SOURCE in values:  # the judge was given no name to put before the numbers
            values[SOURCE] = [task.origin.name + place for place in values[SOURCE]]
        if self.only:
            kinds = {"flagged": flagged, "unscored": unscored, "clean": verdicts.clean[rows]}
            keep = np.any([kinds[kind] for kind in self.only], axis=0).tolist()
            records = list(compress(records, keep))
            values = {field: list(compress(column, keep)) for field, column in values.items()}
        kept = Results(name, records, values, batch.records + seen)
        return ScoredBatch(batch, kept, counts, batch.text_fields)
