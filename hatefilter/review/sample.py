"""A labelled sample with its scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hatefilter.formats.source import Source
from hatefilter.records.batch import Record
from hatefilter.records.results import STEPS
from hatefilter.review.labels import Labelled, LabelReader
from hatefilter.review.reading import Reader
from hatefilter.scoring.engine import Engine
from hatefilter.verdicts.judge import judge

OnBatch = Callable[[Source, list[Labelled], list[int]], None]


@dataclass(frozen=True)
class Sample:
    labels: NDArray[np.bool_]
    scores: NDArray[np.float64]  # as printed, to four decimals
    exact_scores: NDArray[np.float64]  # the same without the gate; empty unless asked for
    groups: list[str]
    left_out: int  # records without a label or without text


def score_sample(
    reader: Reader,
    label_reader: LabelReader,
    engine: Engine,
    threads: int,
    on_batch: OnBatch | None = None,
    also_exact: bool = False,
) -> Sample:
    def work(
        source: Source, records: list[Record]
    ) -> tuple[Source, list[Labelled], list[int], list[int], int]:
        rows = label_reader.labelled(source, records)
        labelled = [row.record for row in rows]
        exact = judge(labelled, engine, exact=True).steps.tolist() if also_exact else []
        return source, rows, judge(labelled, engine).steps.tolist(), exact, len(records)

    labels, steps, exact_steps, groups, read = [], [], [], [], 0
    for source, rows, batch_steps, batch_exact_steps, count in reader.each(work, threads):
        labels += [row.label for row in rows]
        groups += [row.group for row in rows]
        steps += batch_steps
        exact_steps += batch_exact_steps
        read += count
        if on_batch:
            on_batch(source, rows, batch_steps)
    label_reader.check_found(reader.description, len(labels))
    scores, exact_scores = np.array(steps) / STEPS, np.array(exact_steps) / STEPS
    return Sample(np.array(labels), scores, exact_scores, groups, read - len(labels))
