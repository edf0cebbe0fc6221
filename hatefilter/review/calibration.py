"""Choose a threshold for a community from its own labels."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hatefilter.errors import HatefilterError, UsageError
from hatefilter.metrics import Confusion, threshold_for_false_positives, wilson_interval
from hatefilter.review.sample import Sample
from hatefilter.scoring.bundle import Config
from hatefilter.verdicts.points import SCALE

# With fewer expected errors than this, one more or less moves the threshold far.
TELLING_ERRORS = 5
TELLING_POSITIVES = 30


@dataclass(frozen=True)
class Goal:
    max_false_positives: float | None
    min_precision: float | None


@dataclass(frozen=True)
class Calibration:
    threshold: float
    recall: float
    recall_interval: tuple[float, float]
    false_positive_rate: float
    false_positive_rate_interval: tuple[float, float]
    precision: float
    hateful: int
    harmless: int
    exact: bool  # whether a scan at this threshold skips the gate
    warnings: list[str]


def choose_threshold(sample: Sample, goal: Goal, config: Config) -> Calibration:
    """Judge each threshold on the scores that `scan` would give with it.

    At or under the gate's ceiling those are the BiLSTM's own; above it, the gated ones.
    """
    exact = replace(sample, steps=sample.exact_steps)
    threshold = _lowest_threshold(exact, goal, 0.0)
    if not config.needs_exact(threshold):
        floor = 0.0 if config.gate_ceiling is None else round(config.gate_ceiling + 1 / SCALE, 4)
        threshold = _lowest_threshold(sample, goal, floor)
    if threshold > 1:
        raise HatefilterError(
            "no threshold meets that goal on this sample. Relax it, "
            "or check the labels with `hatefilter eval --errors`."
        )
    is_exact = config.needs_exact(threshold)
    return _describe(exact if is_exact else sample, goal, threshold, is_exact)


def _lowest_threshold(sample: Sample, goal: Goal, floor: float) -> float:
    """The lowest threshold that meets the goal, and so the one with the best recall."""
    if sample.labels.all():
        raise UsageError(
            "the sample has no harmless rows, so false alarms cannot be measured. Label some."
        )
    harmless, hateful = (
        np.sort(sample.scores[~sample.labels]),
        np.sort(sample.scores[sample.labels]),
    )
    threshold = floor
    if goal.max_false_positives is not None:
        threshold = max(floor, threshold_for_false_positives(harmless, goal.max_false_positives))
    if goal.min_precision is not None:
        # Precision does not always rise with the threshold, so every candidate is tried.
        candidates = np.unique(hateful[hateful >= threshold])
        hits, alarms = (
            len(scores) - np.searchsorted(scores, candidates) for scores in (hateful, harmless)
        )
        meeting = candidates[hits / (hits + alarms) >= goal.min_precision]
        threshold = float(meeting[0]) if len(meeting) else math.inf
    return threshold


def _describe(sample: Sample, goal: Goal, threshold: float, exact: bool) -> Calibration:
    counts = Confusion.of(sample.labels, sample.flags_at(threshold))
    return Calibration(
        threshold,
        counts.recall,
        wilson_interval(counts.true_positives, counts.positives),
        counts.false_positives / counts.negatives,
        wilson_interval(counts.false_positives, counts.negatives),
        counts.precision,
        counts.positives,
        counts.negatives,
        exact,
        _warnings(counts, goal, sample.harm or "hateful"),
    )


def _warnings(counts: Confusion, goal: Goal, kind: str) -> list[str]:
    needs = [(f"{kind} rows", "the recall", counts.positives, TELLING_POSITIVES)]
    if goal.max_false_positives is not None:
        wanted = TELLING_ERRORS / max(goal.max_false_positives, 0.001)
        needs.append(("harmless rows", "the false-positive rate", counts.negatives, round(wanted)))
    if goal.min_precision is not None:
        wanted = TELLING_ERRORS / max(1 - goal.min_precision, 0.01)
        needs.append(("flagged rows", "the precision", counts.flagged, round(wanted)))
    return [
        f"The sample is too small to tell {figure}: it has {count:,} {rows}. Label more, "
        f"to reach {wanted:,}."
        for rows, figure, count, wanted in needs
        if count < wanted
    ]
