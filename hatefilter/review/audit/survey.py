"""Stratified sampling by the rank of a score, and Hájek's estimate of a share from the sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatefilter.metrics import Z_95, wilson_interval
from hatefilter.text.sequences import Mask

MOST_STRATA = 10
# So that a sample which is only partly marked still has marks in every stratum.
STRATUM_DRAWS = 15
# A group with fewer marks gets no estimate.
TELLING_MARKS = 30


class Stratum(NamedTuple):
    start: int  # among the records, in order of their group and then from the highest score down
    size: int
    draws: int


def own_groups(values: int, size: int) -> int:
    """How many of the largest `--by` values get strata of their own. The others share some."""
    return values if values * TELLING_MARKS <= size else size // (2 * TELLING_MARKS)


def strata(group_sizes: Sequence[int], size: int) -> list[Stratum]:
    found: list[Stratum] = []
    start = 0
    for records, draws in zip(group_sizes, _allocation(group_sizes, size), strict=True):
        found += _by_rank(start, records, draws)
        start += records
    return found


def draw(
    design: Sequence[Stratum], random: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each drawn record's rank and stratum, shuffled, so that any first part is a sample too."""
    ranks = np.concatenate(
        [each.start + random.choice(each.size, each.draws, replace=False) for each in design]
    )
    numbers = np.repeat(np.arange(len(design)), [each.draws for each in design])
    order = random.permutation(len(ranks))
    return ranks[order], numbers[order]


def _allocation(group_sizes: Sequence[int], size: int) -> list[int]:
    """Enough of each group for an estimate, and the rest in proportion."""
    sizes = np.array(group_sizes, np.int64)
    if size >= sizes.sum():
        return list(group_sizes)
    least = np.minimum(sizes, min(TELLING_MARKS, size // len(sizes)))
    left = np.cumsum(sizes - least)
    return list(map(int, least + np.diff(left * (size - least.sum()) // left[-1], prepend=0)))


def _by_rank(start: int, records: int, draws: int) -> Iterator[Stratum]:
    """Equal draws from strata that widen: of ten, about the top 1%, the next 3%, then 5%, ...

    That is Neyman's allocation where the chance of hate falls in inverse proportion to the rank.
    """
    count = min(MOST_STRATA, max(draws // STRATUM_DRAWS, 2 if draws >= 4 else 1))
    taken = [draws * at // count for at in range(count + 1)]
    edges = [taken[at] + (records - draws) * at**2 // count**2 for at in range(count + 1)]
    for at in range(count):
        yield Stratum(start + edges[at], edges[at + 1] - edges[at], taken[at + 1] - taken[at])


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
