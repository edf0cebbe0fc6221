"""Classification metrics, shared by training and by `hatefilter eval`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z_95 = 1.959964


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _or_ones(weights: ArrayLike | None, count: int) -> NDArray[Any]:
    return np.ones(count, np.int64) if weights is None else np.asarray(weights, float)


@dataclass(frozen=True)
class Confusion:
    """A ratio with nothing below the line counts as 0, as in scikit-learn."""

    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float

    @classmethod
    def of(
        cls, labels: ArrayLike, flags: ArrayLike, weights: ArrayLike | None = None
    ) -> "Confusion":
        """Without weights, the cells are integers."""
        hateful, flagged = np.asarray(labels, bool), np.asarray(flags, bool)
        cells = (hateful & flagged, ~hateful & flagged, hateful & ~flagged, ~hateful & ~flagged)
        each = _or_ones(weights, len(hateful))
        return cls(*(each[cell].sum().item() for cell in cells))

    @property
    def positives(self) -> float:
        return self.true_positives + self.false_negatives

    @property
    def negatives(self) -> float:
        return self.true_negatives + self.false_positives

    @property
    def flagged(self) -> float:
        return self.true_positives + self.false_positives

    @property
    def accuracy(self) -> float:
        return _ratio(self.true_positives + self.true_negatives, self.positives + self.negatives)

    @property
    def precision(self) -> float:
        return _ratio(self.true_positives, self.flagged)

    @property
    def recall(self) -> float:
        return _ratio(self.true_positives, self.positives)

    @property
    def specificity(self) -> float:
        return _ratio(self.true_negatives, self.negatives)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.true_positives, self.positives + self.flagged)

    @property
    def macro_f1(self) -> float:
        return (self.f1 + self._mirrored().f1) / 2

    @property
    def macro_precision(self) -> float:
        return (self.precision + self._mirrored().precision) / 2

    @property
    def macro_recall(self) -> float:
        return (self.recall + self.specificity) / 2

    def _mirrored(self) -> "Confusion":
        return Confusion(
            self.true_negatives, self.false_negatives, self.false_positives, self.true_positives
        )


def balance(labels: ArrayLike) -> float:
    """The labels' Shannon entropy over its maximum: 1 for even classes, 0 for a single one."""
    counts = np.unique(np.asarray(labels), return_counts=True)[1]
    shares = counts / counts.sum()
    return _ratio(float(-(shares * np.log(shares)).sum()), math.log(len(counts)))


def auc(labels: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The chance that a hateful text outscores a harmless one; NaN without both kinds."""
    hateful, values = np.asarray(labels, bool), np.asarray(scores)
    if hateful.all() or not hateful.any():
        return math.nan
    each = _or_ones(weights, len(values))
    order = np.argsort(values[~hateful])
    harmless, passed = values[~hateful][order], np.append(0, np.cumsum(each[~hateful][order]))
    below, up_to = (
        passed[np.searchsorted(harmless, values[hateful], side)] for side in ("left", "right")
    )
    return float(np.average(below + up_to, weights=each[hateful]) / 2 / passed[-1])


def threshold_for_false_positives(
    harmless_scores: ArrayLike, rate: float, weights: ArrayLike | None = None
) -> float:
    """The lowest four-decimal threshold that flags at most `rate` of these printed scores."""
    scores = np.asarray(harmless_scores, float)
    order, each = np.argsort(-scores), _or_ones(weights, len(scores))
    allowed = np.searchsorted(np.cumsum(each[order]), rate * each.sum() * (1 + 1e-12), "right")
    if allowed == len(scores):
        return 0.0
    return round(round(float(scores[order[allowed]]), 4) + 0.0001, 4)


def wilson_interval(hits: float, total: float) -> tuple[float, float]:
    """A 95% interval for a share, sound also for small counts and at 0 or 1."""
    if not total:
        return 0.0, 1.0
    centre = hits + Z_95**2 / 2
    spread = Z_95 * math.sqrt(hits * (total - hits) / total + Z_95**2 / 4)
    scale = total + Z_95**2
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def auc_interval(area: float, positives: float, negatives: float) -> tuple[float, float]:
    """A 95% interval, from the standard error of Hanley and McNeil."""
    variance = (
        area * (1 - area)
        + (positives - 1) * (area / (2 - area) - area**2)
        + (negatives - 1) * (2 * area**2 / (1 + area) - area**2)
    ) / (positives * negatives)
    spread = Z_95 * math.sqrt(max(variance, 0.0))
    return max(0.0, area - spread), min(1.0, area + spread)
