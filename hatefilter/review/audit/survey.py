"""Shares from a stratified sample: Hájek's ratio estimator, with a 95% interval."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatefilter.metrics import Z_95, wilson_interval

Mask = NDArray[np.bool_]


class Share(NamedTuple):
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Survey:
    """Each array has an entry for each mark."""

    weights: NDArray[np.float64]
    strata: NDArray[np.int64]  # numbered from 0
    # The part of the mark's stratum that is not marked; 1 where the question is about records
    # still to come, which no sample exhausts.
    unread: NDArray[np.float64]

    def share(
        self, hits: Mask, among: Mask, may_hit: Mask | None = None, may_miss: Mask | None = None
    ) -> Share:
        """Wilson's interval, at the effective sample size that the linearised variance gives.

        A stratum in which no hit was found adds no variance, yet may hold some. So neither margin
        is less than that of a sample which found none: `may_hit` and `may_miss` are the marks like
        those that could have turned out so, by default all of `among`.
        """
        whole, part = float(self.weights[among].sum()), float(self.weights[hits & among].sum())
        if not whole:
            return Share(0.0, 0.0, 1.0)
        estimate = min(part / whole, 1.0)
        variance = self._variance(self.weights * among * (hits - estimate) / whole)
        low = high = estimate
        if variance and 0 < estimate < 1:
            effective = estimate * (1 - estimate) / variance
            low, high = wilson_interval(estimate * effective, effective)
        more, fewer = (
            self._unseen(among if like is None else like) for like in (may_hit, may_miss)
        )
        return Share(
            estimate, min(low, part / (whole + fewer)), max(high, (part + more) / (whole + more))
        )

    def resampled(self, random: np.random.Generator) -> NDArray[np.float64]:
        """Weights for a bootstrap within the strata. Marks that are alone in theirs form one."""
        strata = np.where(np.bincount(self.strata)[self.strata] > 1, self.strata + 1, 0)
        counts = np.bincount(strata)
        picks = (np.cumsum(counts) - counts)[strata] + random.integers(counts[strata])
        picked = np.argsort(strata, kind="stable")[picks]
        return self.weights * np.bincount(picked, minlength=len(strata))

    def _variance(self, terms: NDArray[np.float64]) -> float:
        """Of the terms' sum. One that is alone in its stratum is measured from zero."""
        counts = np.bincount(self.strata)[self.strata]
        means = np.bincount(self.strata, terms)[self.strata] / counts * (counts > 1)
        return float((self.unread * counts / np.maximum(counts - 1, 1)) @ (terms - means) ** 2)

    def _unseen(self, like: Mask) -> float:
        """How many records of a kind may lie among these though none was drawn."""
        weights = self.weights[like]
        return Z_95**2 * float(weights**2 @ self.unread[like] / weights.sum()) if like.any() else 0
