"""A labelled sample with its scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Record
from hatefilter.review.audit.survey import Mask, Survey
from hatefilter.review.labels import Labelled, LabelReader
from hatefilter.review.reading import Holder, Reader
from hatefilter.review.selection import FLAGS, Provenance, latest, select
from hatefilter.scoring.outputs import HATE
from hatefilter.terminal import warn
from hatefilter.verdicts.decide import Verdicts, reaches
from hatefilter.verdicts.judge import Judge
from hatefilter.rules.field_search import FieldSearch
from hatefilter.verdicts.points import SCALE, Points

OnBatch = Callable[[Holder, list[Labelled], Verdicts], None]


class _Scored(NamedTuple):
    source: Holder
    rows: list[Labelled]
    verdicts: Verdicts


@dataclass(frozen=True)
class Sample:
    labels: NDArray[np.bool_]
    steps: Points  # of the harm, or of hate
    exact_steps: Points  # the same without the gate, where asked for
    reach_steps: Points  # the highest threshold at which each flags; only a rechecked harm's differ
    groups: list[str]
    left_out: int  # records without a label, or unscored
    harm: str | None
    basis: str  # AUDIT, RANDOM or FLAGS
    survey: Survey | None  # of an audit
    set_aside: int  # labels of another basis, or of an unfinished audit
    repeated: int  # marks that a later download holds too

    @property
    def weights(self) -> NDArray[np.float64] | None:
        return self.survey.weights if self.survey else None

    @property
    def scores(self) -> NDArray[np.float64]:
        """As printed, to four decimals."""
        return self.steps / SCALE

    @property
    def basis_in_words(self) -> list[str]:
        """What the reader of any figure must know."""
        lines = []
        if self.survey:
            lines.append(
                f"Weighted: the {len(self.labels):,} labels stand for "
                f"{self.survey.weights.sum():,.0f} comments."
            )
        if self.basis == FLAGS:
            lines.append(
                "These labels are on flags alone, so they tell only the precision. To learn how "
                "much is missed, label an audit from `hatefilter sample`."
            )
        if self.set_aside:
            lines.append(
                f"{self.set_aside:,} other label(s) are set aside, as they would bias this."
            )
        if self.repeated:
            lines.append(
                f"{self.repeated:,} mark(s) were repeated or withdrawn by a later download."
            )
        return lines

    def flags_at(self, threshold: float) -> NDArray[np.bool_]:
        return reaches(self.steps, threshold)

    def at_any_threshold(self) -> "Sample":
        """For trying other thresholds than the one with which it was scored."""
        if not self.harm:
            return self
        return replace(self, steps=self.reach_steps, exact_steps=self.reach_steps)


def score_sample(
    reader: Reader,
    label_reader: LabelReader,
    judge: Judge,
    threads: int,
    on_batch: OnBatch | None = None,
    also_exact: bool = False,
    harm: str | None = None,
    lowest_threshold: float = 0.0,
) -> Sample:
    """`lowest_threshold` is the lowest that will be tried for `harm`."""

    rule_fields = FieldSearch(judge.options.rules)

    def own_fields(source: Holder, record: Record) -> dict[str, Any]:
        fields = fields_of(source.table, record)
        rule_fields.note(fields)
        return fields

    def work(source: Holder, records: list[Record]) -> tuple[_Scored, Points, int]:
        rows = label_reader.with_withdrawn(source, records)
        verdicts = judge.judge(
            [row.record for row in rows], source.name, partial(own_fields, source)
        )
        is_scored = ~verdicts.unscored
        scored = [row.record for row in compress(rows, is_scored)]
        columns = np.stack([verdicts.points[harm or HATE]] * 3)
        if also_exact:
            columns[1, is_scored] = judge.exact_points(scored)
        if harm and judge.options.recheck:
            columns[2, is_scored] = judge.rechecked_harm_reach(scored, harm, lowest_threshold)
        columns = verdicts.at_any_threshold(columns, harm or HATE)
        return _Scored(source, rows, verdicts), columns, len(records)

    def pass_on(batch: _Scored, is_latest: Mask) -> None:
        if on_batch:
            kept = is_latest & ~batch.verdicts.unscored
            on_batch(batch.source, list(compress(batch.rows, kept)), batch.verdicts.where(kept))

    labels, groups, parts, unscored, read = [], [], [], [], 0
    origins: list[Provenance] = []
    waiting = []  # marks, which a later download may overrule
    for batch, columns, count in reader.each(work, threads, judge.options.recheck):
        if on_batch and any(row.key for row in batch.rows):
            waiting.append((len(labels), batch))
        else:
            pass_on(batch, np.ones(len(batch.rows), bool))
        for row in batch.rows:
            labels.append(row.label)
            groups.append(row.group)
            origins.append(Provenance.of(batch.source.name, row))
        unscored += batch.verdicts.unscored.tolist()
        parts.append(columns)
        read += count
    is_scored, is_latest = ~np.array(unscored, bool), latest(origins)
    label_reader.check_found(reader.description, int(is_scored.sum()))
    for problem in rule_fields.problems():
        warn(problem)
    for start, batch in waiting:
        pass_on(batch, is_latest[start : start + len(batch.rows)])
    basis, counted, survey = select(origins, is_latest, is_scored)
    steps, exact_steps, reach_steps = np.hstack(parts)[:, counted]
    return Sample(
        np.array(labels)[counted],
        steps,
        exact_steps,
        reach_steps,
        list(compress(groups, counted)),
        left_out=read - int(is_scored.sum()),
        harm=harm,
        basis=basis,
        survey=survey,
        set_aside=int((is_scored & is_latest & ~counted).sum()),
        repeated=int((is_scored & ~is_latest).sum()),
    )
