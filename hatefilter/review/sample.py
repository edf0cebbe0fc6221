"""A labelled sample with its scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Record
from hatefilter.review.labels import Labelled, LabelReader
from hatefilter.review.reading import Holder, Reader
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts.decide import Verdicts, reaches
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.points import SCALE, Points

OnBatch = Callable[[Holder, list[Labelled], Verdicts], None]


@dataclass(frozen=True)
class Sample:
    labels: NDArray[np.bool_]
    steps: Points  # of the harm, or of hate
    exact_steps: Points  # the same without the gate, where asked for
    reach_steps: Points  # the highest threshold at which each flags; only a rechecked harm's differ
    groups: list[str]
    left_out: int  # records without a label, or unscored
    harm: str | None

    @property
    def scores(self) -> NDArray[np.float64]:
        """As printed, to four decimals."""
        return self.steps / SCALE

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

    def work(
        source: Holder, records: list[Record]
    ) -> tuple[Holder, list[Labelled], Verdicts, Points, int]:
        rows = label_reader.labelled(source, records)
        verdicts = judge.judge(
            [row.record for row in rows], source.name, partial(fields_of, source.table)
        )
        rows, verdicts = (
            list(compress(rows, ~verdicts.unscored)),
            verdicts.where(~verdicts.unscored),
        )
        scored = [row.record for row in rows]
        steps = verdicts.points[harm or HATE]
        columns = np.stack([steps, judge.exact_points(scored) if also_exact else steps, steps])
        if harm and judge.options.recheck:
            columns[-1] = judge.rechecked_harm_reach(scored, harm, lowest_threshold)
        columns = verdicts.at_any_threshold(columns, harm or HATE)
        return source, rows, verdicts, columns, len(records)

    labels, groups, parts, read = [], [], [], 0
    for source, rows, verdicts, columns, count in reader.each(work, threads, judge.options.recheck):
        labels += [row.label for row in rows]
        groups += [row.group for row in rows]
        parts.append(columns)
        read += count
        if on_batch:
            on_batch(source, rows, verdicts)
    label_reader.check_found(reader.description, len(labels))
    steps, exact_steps, reach_steps = np.hstack(parts)
    return Sample(
        np.array(labels), steps, exact_steps, reach_steps, groups, read - len(labels), harm
    )
