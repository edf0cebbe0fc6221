"""A labelled sample with its scores."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from hatefilter.formats.source import Source
from hatefilter.records.batch import Record
from hatefilter.review.labels import Labelled, LabelReader
from hatefilter.review.reading import Reader
from hatefilter.verdicts.decide import Verdicts, decide
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.steps import STEPS, Steps

OnBatch = Callable[[Source, list[Labelled], Verdicts], None]


@dataclass(frozen=True)
class Sample:
    labels: NDArray[np.bool_]
    steps: Steps
    exact_steps: Steps  # the same without the gate; empty unless asked for
    groups: list[str]
    left_out: int  # records without a label or without text
    options: ScoringOptions

    @property
    def scores(self) -> NDArray[np.float64]:
        """As printed, to four decimals."""
        return self.steps / STEPS

    def flags_at(self, threshold: float) -> NDArray[np.bool_]:
        return decide(
            self.steps, msgspec.structs.replace(self.options, threshold=threshold)
        ).flagged


def score_sample(
    reader: Reader,
    label_reader: LabelReader,
    judge: Judge,
    threads: int,
    on_batch: OnBatch | None = None,
    also_exact: bool = False,
) -> Sample:
    def work(
        source: Source, records: list[Record]
    ) -> tuple[Source, list[Labelled], Verdicts, list[int], int]:
        rows = label_reader.labelled(source, records)
        labelled = [row.record for row in rows]
        exact = judge.exact_steps(labelled).tolist() if also_exact else []
        return source, rows, judge.judge(labelled, source.name), exact, len(records)

    labels, steps, exact_steps, groups, read = [], [], [], [], 0
    for source, rows, verdicts, batch_exact_steps, count in reader.each(work, threads):
        labels += [row.label for row in rows]
        groups += [row.group for row in rows]
        steps += verdicts.steps.tolist()
        exact_steps += batch_exact_steps
        read += count
        if on_batch:
            on_batch(source, rows, verdicts)
    label_reader.check_found(reader.description, len(labels))
    return Sample(
        np.array(labels),
        np.array(steps),
        np.array(exact_steps),
        groups,
        read - len(labels),
        judge.options,
    )
