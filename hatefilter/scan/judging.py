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
from hatefilter.rules.field_search import FieldSearch
from hatefilter.scan.seen.memory import Sieve, SiftedBatch
from hatefilter.scan.summary import Counts
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts.decide import Mask, Verdicts
from hatefilter.verdicts.fields import REASON, SOURCE
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.texts import BatchTexts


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
    judged: "_Judged"


class _Judged(NamedTuple):
    task: Task
    verdicts: Verdicts  # of all that were judged with it
    rows: slice


@dataclass(frozen=True)
class BatchJudge:
    judge: Judge
    rule_fields: FieldSearch
    only: tuple[str, ...]

    def alone(self, task: Task) -> ScoredBatch:
        return self.together([task])[0]

    def together(self, tasks: Sequence[Task]) -> list[ScoredBatch]:
        """The same as each alone, at the fixed cost of one."""

        @cache
        def tables() -> dict[int, Table | None]:
            return {id(each): task.origin.table for task in tasks for each in task.batch.records}

        def own_fields(record: Record) -> dict[str, Any]:
            fields = fields_of(tables()[id(record)], record)
            self.rule_fields.note(fields)
            return fields

        by_task = [task.batch.records for task in tasks]
        records = list(chain.from_iterable(by_task))
        texts = BatchTexts.of_records(records)
        verdicts = self.judge.judge(texts, lambda: list(map(own_fields, records)))
        ends = pairwise(accumulate(map(len, by_task), initial=0))
        return [
            self._scored(_Judged(task, verdicts, slice(*rows)))
            for task, rows in zip(tasks, ends, strict=True)
        ]

    def without_seen(self, scored: ScoredBatch, sieve: Sieve) -> ScoredBatch:
        """Those that have come out with the same verdict count as seen, and as nothing else."""
        _, verdicts, rows = judged = scored.judged
        flagged = verdicts.flagged[rows]
        names = np.where(verdicts.unscored[rows], "unscored", "clean").tolist()
        reasons = verdicts.values[REASON][rows].to_list() if REASON in verdicts.values else None
        for row in np.flatnonzero(flagged).tolist():
            names[row] = reasons[row] if reasons else HATE
        are_new = sieve.are_new(names, flagged.tolist(), self._wanted(judged).tolist())
        return scored if all(are_new) else self._scored(judged, np.array(are_new))

    def _scored(self, judged: _Judged, are_new: Mask | None = None) -> ScoredBatch:
        task, verdicts, rows = judged
        name, batch, records = task.input.name, task.batch, task.batch.records
        new = rows if are_new is None else rows.start + np.flatnonzero(are_new)
        flagged, unscored = verdicts.flagged[new], verdicts.unscored[new]
        seen = batch.seen if isinstance(batch, SiftedBatch) else []
        counts = Counts(
            read=len(flagged) + len(batch.rejects),
            scored=int((~unscored).sum()),
            flagged=int(flagged.sum()),
            unscored=int(unscored.sum()),
            malformed=len(batch.rejects),
            passed_over=batch.passed_over,
            seen=len(seen) + len(records) - len(flagged),
            other_language=int(verdicts.foreign[new].sum()),
            rules={
                rule: count
                for rule, hits in verdicts.rule_hits.items()
                if (count := int(hits[new].sum()))
            },
        )
        values = {field: column[rows].to_list() for field, column in verdicts.values.items()}
        if SOURCE in values:
            values[SOURCE] = [f"{task.origin.name}:{record.number}" for record in records]
        if self.only or are_new is not None:
            keep = (self._wanted(judged) & (are_new is None or are_new)).tolist()
            records = list(compress(records, keep))
            values = {field: list(compress(column, keep)) for field, column in values.items()}
        kept = Results(
            name,
            batch if records is batch.records else Batch.of(records),
            values,
            Batch.of(batch.records + seen) if seen else batch,
        )
        return ScoredBatch(batch, kept, counts, batch.text_fields, judged)

    def _wanted(self, judged: _Judged) -> Mask:
        _, verdicts, rows = judged
        kinds = {
            "flagged": verdicts.flagged,
            "unscored": verdicts.unscored,
            "clean": verdicts.clean,
        }
        wanted: Mask = np.logical_or.reduce([kinds[kind][rows] for kind in self.only or kinds])
        return wanted
