"""How a threshold does on a labelled sample, with 95% intervals."""

import math
from dataclasses import asdict, astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatefilter.metrics import Confusion, auc, auc_interval, wilson_interval
from hatefilter.review.sample import Sample

RATIOS = ("accuracy", "precision", "recall", "specificity", "f1", "macro_f1")
RESAMPLES = 1000


def figures(sample: Sample, threshold: float) -> dict[str, Any]:
    """`auc` is None where the sample lacks one of the two labels."""
    return _figures(sample.labels, sample.scores, sample.flags_at(threshold), threshold)


def _figures(
    labels: NDArray[np.bool_],
    scores: NDArray[np.float64],
    flags: NDArray[np.bool_],
    threshold: float,
) -> dict[str, Any]:
    confusion = Confusion.of(labels, flags)
    area = auc(labels, scores)
    return {
        "threshold": threshold,
        "count": len(labels),
        **{name: getattr(confusion, name) for name in RATIOS},
        "auc": None if math.isnan(area) else area,
        "confusion": asdict(confusion),
    }


def intervals(sample: Sample, threshold: float) -> dict[str, tuple[float, float]]:
    """Wilson's for the plain shares, a bootstrap for the two F1s, Hanley and McNeil's for AUC."""
    labels, scores = sample.labels, sample.scores
    counts = Confusion.of(labels, sample.flags_at(threshold))
    draws = np.random.default_rng(0).multinomial(
        len(labels), np.array(astuple(counts)) / len(labels), RESAMPLES
    )
    resampled = [Confusion(*cells) for cells in draws.tolist()]
    found = {
        "accuracy": wilson_interval(counts.true_positives + counts.true_negatives, len(labels)),
        "precision": wilson_interval(counts.true_positives, counts.flagged),
        "recall": wilson_interval(counts.true_positives, counts.positives),
        "specificity": wilson_interval(counts.true_negatives, counts.negatives),
    }
    for name in ("f1", "macro_f1"):
        low, high = np.quantile([getattr(each, name) for each in resampled], [0.025, 0.975])
        found[name] = float(low), float(high)
    if counts.positives and counts.negatives:
        found["auc"] = auc_interval(auc(labels, scores), counts.positives, counts.negatives)
    return found


def by_group(sample: Sample, threshold: float) -> dict[str, dict[str, Any]]:
    """The largest groups first."""
    rows: dict[str, list[int]] = {}
    for row, group in enumerate(sample.groups):
        rows.setdefault(group, []).append(row)
    labels, scores, flags = sample.labels, sample.scores, sample.flags_at(threshold)
    ordered = sorted(rows, key=lambda group: (-len(rows[group]), group))
    return {
        group: _figures(labels[rows[group]], scores[rows[group]], flags[rows[group]], threshold)
        for group in ordered
    }
