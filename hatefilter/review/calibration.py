"""Choose a threshold for a community from its own labels."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hatefilter.errors import HatefilterError, UsageError
from hatefilter.metrics import Confusion, threshold_for_false_positives
from hatefilter.review.evaluation import share_intervals
from hatefilter.review.scored_labels import FLAGS, ScoredLabels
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
    # These four are None from flags alone.
    recall: float | None
    recall_interval: tuple[float, float] | None
    false_positive_rate: float | None
    false_positive_rate_interval: tuple[float, float] | None
    precision: float
    hateful: int
    harmless: int
    exact: bool  # whether a scan at this threshold skips the gate
    warnings: list[str]


def choose_threshold(sample: ScoredLabels, goal: Goal, config: Config) -> Calibration:
    """Judge each threshold on the scores that `scan` would give with it.

    At or under the gate's ceiling those are the BiLSTM's own; above it, the gated ones.
    """
    if sample.basis == FLAGS and goal.max_false_positives is not None:
        raise UsageError(
            "these labels are on flags alone, so they cannot tell the share of harmless comments "
            "that is flagged. Label an audit from `hatefilter sample`, or give --min-precision."
        )
    exact = replace(sample, points=sample.exact_points)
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


def _lowest_threshold(sample: ScoredLabels, goal: Goal, floor: float) -> float:
    """The lowest threshold that meets the goal, and so the one with the best recall."""
    if sample.labels.all():
        raise UsageError(
            "the sample has no harmless rows, so false alarms cannot be measured. Label some."
        )
    scores, labels = sample.scores, sample.labels
    weights = sample.survey.weights if sample.survey else np.ones(len(labels))
    threshold = floor
    if (rate := goal.max_false_positives) is not None:
        lowest = threshold_for_false_positives(scores[~labels], rate, weights[~labels])
        threshold = max(floor, lowest)
    if goal.min_precision is not None:
        # Precision does not always rise with the threshold, so every candidate is tried.
        candidates = np.unique(scores[labels & (scores >= threshold)])
        order = np.argsort(-scores)
        last = np.searchsorted(-scores[order], -candidates, "right") - 1
        hits, flagged = (np.cumsum(each[order])[last] for each in (weights * labels, weights))
        meeting = candidates[hits / flagged >= goal.min_precision]
        threshold = float(meeting[0]) if len(meeting) else math.inf
    return threshold


def _describe(sample: ScoredLabels, goal: Goal, threshold: float, exact: bool) -> Calibration:
    flags = sample.flags_at(threshold)
    counts, weighted = (Confusion.of(sample.labels, flags, each) for each in (None, sample.weights))
    intervals = share_intervals(sample, threshold)
    is_known, cleared = sample.basis != FLAGS, intervals.get("specificity")
    return Calibration(
        threshold,
        weighted.recall if is_known else None,
        intervals.get("recall"),
        weighted.false_positives / weighted.negatives if is_known else None,
        (1 - cleared[1], 1 - cleared[0]) if cleared else None,
        weighted.precision,
        int(counts.positives),
        int(counts.negatives),
        exact,
        _warnings(counts, goal, sample),
    )


def _warnings(counts: Confusion, goal: Goal, sample: ScoredLabels) -> list[str]:
    needs = []
    if sample.basis != FLAGS:
        kind = sample.harm or "hateful"
        needs.append((f"{kind} rows", "the recall", counts.positives, TELLING_POSITIVES))
    if goal.max_false_positives is not None and sample.survey:
        # High scores are drawn more often, so an audit needs fewer rows for as many errors.
        figure = "the false-positive rate"
        needs.append(("false alarms", figure, counts.false_positives, TELLING_ERRORS))
    elif goal.max_false_positives is not None:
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
