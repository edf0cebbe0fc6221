"""How a threshold does on a labelled sample, with 95% intervals."""

import math
from dataclasses import asdict, astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatefilter.metrics import Confusion, auc, auc_interval, wilson_interval
from hatefilter.review.audit.survey import Survey
from hatefilter.review.scored_labels import FLAGS, ScoredLabels

RATIOS = ("accuracy", "precision", "recall", "specificity", "f1", "macro_f1")
RESAMPLES = 1000

Interval = tuple[float, float]


def figures(sample: ScoredLabels, threshold: float) -> dict[str, Any]:
    """`auc` is None where the sample lacks one of the two labels, and from flags alone so is
    all but the precision."""
    return _figures(sample, sample.scores, sample.flags_at(threshold), threshold, slice(None))


def _figures(
    sample: ScoredLabels,
    scores: NDArray[np.float64],
    flags: NDArray[np.bool_],
    threshold: float,
    rows: slice | list[int],
) -> dict[str, Any]:
    labels, weights = sample.labels[rows], sample.survey.weights[rows] if sample.survey else None
    confusion = Confusion.of(labels, flags[rows], weights)
    area = auc(labels, scores[rows], weights)
    ratios = {name: getattr(confusion, name) for name in RATIOS}
    ratios["auc"] = None if math.isnan(area) else area
    if sample.basis == FLAGS:
        ratios = dict.fromkeys(ratios) | {"precision": confusion.precision}
    return {
        "threshold": threshold,
        "count": len(labels),
        **ratios,
        "confusion": asdict(Confusion.of(labels, flags[rows])),
        "weighted_confusion": asdict(confusion) if sample.survey else None,
    }


def share_intervals(sample: ScoredLabels, threshold: float) -> dict[str, Interval]:
    """Wilson's, for the figures that are plain shares."""
    labels, flags = sample.labels, sample.flags_at(threshold)
    everything = np.ones_like(labels)
    # The hits, the whole, and the marks like those that could be hits and misses.
    shares = {
        "accuracy": (labels == flags, everything, everything, everything),
        "precision": (labels, flags, flags, flags),
        "recall": (flags, labels, flags, ~flags),
        "specificity": (~flags, ~labels, ~flags, flags),
    }
    return {
        name: sample.survey.share(hits, among, *alike)[1:]
        if sample.survey
        else wilson_interval(int((hits & among).sum()), int(among.sum()))
        for name, (hits, among, *alike) in shares.items()
        if sample.basis != FLAGS or name == "precision"
    }


def intervals(sample: ScoredLabels, threshold: float) -> dict[str, Interval]:
    found = share_intervals(sample, threshold)
    if sample.survey:
        return found | _weighted_intervals(sample, sample.survey, threshold)
    return found if sample.basis == FLAGS else found | _plain_intervals(sample, threshold)


def _weighted_intervals(
    sample: ScoredLabels, survey: Survey, threshold: float
) -> dict[str, Interval]:
    """F1 follows from the share of hits among hits and errors. The others are bootstrapped."""
    labels, scores, flags = sample.labels, sample.scores, sample.flags_at(threshold)
    _, low, high = survey.share(labels & flags, labels | flags, flags, np.ones_like(flags))
    random, macro_f1s, areas = np.random.default_rng(0), [], []
    for _ in range(RESAMPLES):
        weights = survey.resampled(random)
        drawn = weights > 0
        macro_f1s.append(Confusion.of(labels, flags, weights).macro_f1)
        areas.append(auc(labels[drawn], scores[drawn], weights[drawn]))
    found = {"f1": (2 * low / (1 + low), 2 * high / (1 + high)), "macro_f1": _middle(macro_f1s)}
    return found if np.isnan(areas).all() else found | {"auc": _middle(areas)}


def _plain_intervals(sample: ScoredLabels, threshold: float) -> dict[str, Interval]:
    """A bootstrap for the two F1s, and Hanley and McNeil's for AUC."""
    labels, scores = sample.labels, sample.scores
    counts = Confusion.of(labels, sample.flags_at(threshold))
    draws = np.random.default_rng(0).multinomial(
        len(labels), np.array(astuple(counts)) / len(labels), RESAMPLES
    )
    resampled = [Confusion(*cells) for cells in draws.tolist()]
    found = {
        name: _middle([getattr(each, name) for each in resampled]) for name in ("f1", "macro_f1")
    }
    if counts.positives and counts.negatives:
        found["auc"] = auc_interval(auc(labels, scores), counts.positives, counts.negatives)
    return found


def _middle(values: list[float]) -> Interval:
    low, high = np.nanquantile(values, [0.025, 0.975])
    return float(low), float(high)


def by_group(sample: ScoredLabels, threshold: float) -> dict[str, dict[str, Any]]:
    """The largest groups first."""
    rows: dict[str, list[int]] = {}
    for row, group in enumerate(sample.groups):
        rows.setdefault(group, []).append(row)
    scores, flags = sample.scores, sample.flags_at(threshold)
    ordered = sorted(rows, key=lambda group: (-len(rows[group]), group))
    return {group: _figures(sample, scores, flags, threshold, rows[group]) for group in ordered}
