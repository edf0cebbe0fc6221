"""Which records an audit takes. It goes by the rank of a score, so it suits any model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
