"""Fit and measure one curve from a score to the share of raters."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from hatefilter.serve.shares import Curve, curve_terms

Column: TypeAlias = NDArray[np.float64]
CALIBRATION_BINS = 10


class Rated(NamedTuple):
    scores: Column
    shares: Column
    weights: Column

    @property
    def unweighted(self) -> "Rated":
        return self._replace(weights=np.ones(len(self.scores)))

    @property
    def absolute_error(self) -> float:
        return float(np.average(np.abs(self.scores - self.shares), weights=self.weights))

    @property
    def calibration_error(self) -> float:
        """The gap between mean score and mean share, over bins of the score."""
        bins = (self.scores * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)
        gaps = np.bincount(bins, (self.scores - self.shares) * self.weights)
        return float(np.abs(gaps).sum() / self.weights.sum())


def best_curve(train: Rated, dev: Rated) -> Curve:
    """No change, one slope or two: whichever has the least squared error on dev."""
    terms = curve_terms(train.scores)
    slope, offset = _regress(terms.sum(axis=1, keepdims=True), train)
    candidates = [Curve(), Curve(slope, slope, offset), Curve(*_regress(terms, train))]
    return min(
        (curve for curve in candidates if min(curve.low_slope, curve.high_slope) > 0),
        key=lambda curve: float((curve(dev.scores) - dev.shares) ** 2 @ dev.weights),
    )


def _regress(terms: Column, rows: Rated) -> list[float]:
    """The slopes, then the offset. A row counts once for those who agreed, once for the rest."""
    fitted = LogisticRegression(C=100).fit(
        np.tile(terms, (2, 1)),
        np.repeat([1, 0], len(terms)),
        sample_weight=np.concatenate([rows.shares, 1 - rows.shares]) * np.tile(rows.weights, 2),
    )
    return list(np.append(fitted.coef_, fitted.intercept_).round(4).tolist())
