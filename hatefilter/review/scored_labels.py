"""The labels that `eval` and `calibrate` count, with their scores and weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatefilter.errors import UsageError
from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Batch, Record
from hatefilter.review.audit.draws import Draw, survey_of, unfinished
from hatefilter.review.audit.survey import Survey
from hatefilter.review.labels import Labelled, LabelReader
from hatefilter.review.reading import InputReader, RecordSource
from hatefilter.rules.rule import FieldSearch
from hatefilter.scoring.outputs import HATE
from hatefilter.terminal import warn
from hatefilter.text.sequences import Mask
from hatefilter.verdicts.decide import Verdicts, reaches
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.points import SCALE, UNSCORED, Points
from hatefilter.verdicts.texts import BatchTexts

OnBatch = Callable[[RecordSource, list[Labelled], Verdicts], None]
AUDIT, RANDOM, FLAGS = "audit", "random", "flags"


class _Scored(NamedTuple):
    source: RecordSource
    rows: list[Labelled]
    verdicts: Verdicts


@dataclass(frozen=True)
class ScoredLabels:
    labels: NDArray[np.bool_]
    points: Points  # of the harm, or of hate
    exact_points: Points  # the same without the gate, where asked for
    reach_points: Points  # the highest threshold that flags each; only a rechecked harm's differ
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
        return self.points / SCALE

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
        return reaches(self.points, threshold)

    def at_any_threshold(self) -> "ScoredLabels":
        """For trying other thresholds than the one with which it was scored."""
        if not self.harm:
            return self
        return replace(self, points=self.reach_points, exact_points=self.reach_points)


def score_labels(
    reader: InputReader,
    label_reader: LabelReader,
    judge: Judge,
    threads: int,
    on_batch: OnBatch | None = None,
    also_exact: bool = False,
    harm: str | None = None,
    lowest_threshold: float = 0.0,
) -> ScoredLabels:
    """`lowest_threshold` is the lowest that will be tried for `harm`."""

    rule_fields = FieldSearch(judge.options.rules)

    def own_fields(source: RecordSource, record: Record) -> dict[str, Any]:
        fields = fields_of(source.table, record)
        rule_fields.note(fields)
        return fields

    def work(source: RecordSource, records: list[Record]) -> tuple[_Scored, Points, int]:
        rows = label_reader.labelled(source, records)
        texts = BatchTexts.of_batch(Batch.of([row.record for row in rows]))
        verdicts = judge.judge(
            texts,
            lambda: [own_fields(source, row.record) for row in rows],
            [f"{source.name}:{row.record.number}" for row in rows],
        )
        if harm:  # a record may be flagged for hate in a language that does not offer the harm
            lacks = verdicts.points[harm] == UNSCORED
            verdicts = replace(verdicts, unscored=verdicts.unscored | lacks)
        is_scored = ~verdicts.unscored
        columns = np.stack([verdicts.points[harm or HATE]] * 3)
        if also_exact:
            columns[1, is_scored] = judge.exact_points(texts)[is_scored]
        if harm and judge.options.recheck:
            reach = judge.rechecked_harm_reach(texts, harm, lowest_threshold)
            columns[2, is_scored] = reach[is_scored]
        columns = verdicts.at_any_threshold(columns, harm or HATE)
        return _Scored(source, rows, verdicts), columns, len(records)

    def pass_on(batch: _Scored, is_latest: Mask) -> None:
        if on_batch:
            kept = is_latest & ~batch.verdicts.unscored
            on_batch(batch.source, list(compress(batch.rows, kept)), batch.verdicts.take(kept))

    groups, parts, unscored, read = [], [], [], 0
    labels: list[bool] = []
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
    points, exact_points, reach_points = np.hstack(parts)[:, counted]
    return ScoredLabels(
        np.array(labels)[counted],
        points,
        exact_points,
        reach_points,
        list(compress(groups, counted)),
        left_out=read - int(is_scored.sum()),
        harm=harm,
        basis=basis,
        survey=survey,
        set_aside=int((is_scored & is_latest & ~counted).sum()),
        repeated=int((is_scored & ~is_latest).sum()),
    )


class Provenance(NamedTuple):
    """How a record came to be labelled."""

    source: str
    draw: Draw | None
    key: object
    is_from_queue: bool
    was_flagged: bool
    is_withdrawn: bool

    @classmethod
    def of(cls, source: str, row: Labelled) -> "Provenance":
        return cls(source, row.draw, row.key, row.is_from_queue, row.was_flagged, row.is_withdrawn)


def latest(rows: Sequence[Provenance]) -> Mask:
    """Of a mark that two downloads hold, the later, unless that withdraws it."""
    last = {row.key: at for at, row in enumerate(rows)}
    return np.array(
        [
            not row.key or (last[row.key] == at and not row.is_withdrawn)
            for at, row in enumerate(rows)
        ],
        bool,
    )


def select(
    rows: Sequence[Provenance], is_latest: Mask, is_scored: Mask
) -> tuple[str, Mask, Survey | None]:
    """The basis, the rows that count and their survey.

    An audit, or else a plain sample, or else flags. Pooled, they would stand for nothing.
    """
    left_out = unfinished([row.draw for row in compress(rows, is_latest) if row.draw])
    is_drawn = np.array([row.draw is not None for row in rows], bool)
    audited = is_latest & [bool(row.draw and row.draw.sample not in left_out) for row in rows]
    if (audited & is_scored).any():
        survey = survey_of([row.draw for row in compress(rows, audited) if row.draw])
        kept = is_scored[audited]
        # The figures are wanted for the comments to come, of which none is read.
        survey = Survey(survey.weights[kept], survey.strata[kept], np.ones(kept.sum()))
        return AUDIT, audited & is_scored, survey
    usable = is_latest & is_scored & ~is_drawn
    if not usable.any():
        raise UsageError("too few records are marked to measure anything. Mark more.")
    with_unflagged = {row.source for row in rows if not row.was_flagged}
    is_random = usable & [not row.is_from_queue and row.source in with_unflagged for row in rows]
    return (RANDOM, is_random, None) if is_random.any() else (FLAGS, usable, None)
