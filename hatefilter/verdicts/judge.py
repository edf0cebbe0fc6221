"""Score a batch of records: each gets the highest score among its texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hatefilter.records.batch import Record
from hatefilter.records.results import STEPS, UNSCORED
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.explain import Span


@dataclass(frozen=True)
class Verdicts:
    steps: NDArray[np.int64]  # for each record
    text_steps: NDArray[np.int64]  # for each text, the records' texts end to end
    firsts: NDArray[np.int64]  # where each record's texts begin there
    fields: set[str]

    def flags(self, threshold: float) -> NDArray[np.bool_]:
        return self.steps / STEPS >= threshold


def to_steps(scores: NDArray[np.float32]) -> NDArray[np.int64]:
    return np.asarray(np.rint(scores.astype(float) * STEPS), np.int64)


def judge(records: Sequence[Record], engine: Engine, exact: bool = False) -> Verdicts:
    found = [record.texts or () for record in records]
    pairs = [pair for texts in found for pair in texts]
    counts = np.fromiter(map(len, found), np.int64, len(found))
    firsts = np.cumsum(counts) - counts
    text_steps = to_steps(engine.score([text for _, text in pairs], exact))
    steps = np.full(len(records), UNSCORED)
    steps[counts > 0] = np.maximum.reduceat(text_steps, firsts[counts > 0])
    return Verdicts(steps, text_steps, firsts, {field for field, _ in pairs})


def explain_flags(
    records: Sequence[Record], verdicts: Verdicts, threshold: float, engine: Engine
) -> dict[int, list[Span]]:
    """By record number, the spans of each text that reaches the threshold."""
    flagged = [
        (records[row], field, text)
        for row in np.flatnonzero(verdicts.flags(threshold)).tolist()
        for at, (field, text) in enumerate(records[row].texts or (), verdicts.firsts[row])
        if verdicts.text_steps[at] / STEPS >= threshold
    ]
    by_record: dict[int, list[Span]] = {}
    explained = engine.explain([text for _, _, text in flagged])
    for (record, field, _), spans in zip(flagged, explained, strict=True):
        for span in spans:
            span.field = field if len(record.texts or ()) > 1 else None
        by_record.setdefault(record.number, []).extend(spans)
    return by_record
