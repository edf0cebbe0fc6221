"""Part run-together words in the likeliest way, by Zipf's law."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hatefilter.text.repair.letters import Letters, Trie
from hatefilter.text.sequences import Mask, Rows

LONGEST_WORD = 24
_HEAD = 3
_SKIPPED_LETTER = 15.0  # dearer than any word
_COMMA = ord(",")
_Costs = NDArray[np.float64]


class Segmenter:
    """Of two partings that are as likely, the one with the longer last word wins."""

    def __init__(self, ranks: Mapping[str, int], sure: Mask) -> None:
        """`sure` tells by rank which words may be used where a parting needs more proof."""
        self._ranks = ranks
        costs = np.fromiter(map(math.log, range(100, 100 + 10 * len(sure), 10)), float)
        self._costs = np.stack([costs, np.where(sure, costs, np.inf)])
        self._listed_costs: list[list[float]] = self._costs.tolist()

    def segment(self, letters: str, sure: bool = False, skipping: bool = False) -> list[str] | None:
        """With `skipping`, a letter that fits no word stands alone."""
        rank_of, costs = self._ranks.get, self._listed_costs[sure]
        longest, size = self._longest, len(letters)
        best, starts = [0.0, *[math.inf] * size], [0] * (size + 1)
        for start in range(size):
            if (so_far := best[start]) == math.inf:
                continue
            if skipping and so_far + _SKIPPED_LETTER < best[start + 1]:
                best[start + 1], starts[start + 1] = so_far + _SKIPPED_LETTER, start
            reach = min(size, start + longest.get(letters[start : start + _HEAD], _HEAD - 1))
            for end in range(start + 1, reach + 1):
                rank = rank_of(letters[start:end])
                if rank is not None and so_far + costs[rank] < best[end]:
                    best[end], starts[end] = so_far + costs[rank], start
        if best[size] == math.inf:
            return None
        words, end = [], size
        while end:
            words.append(letters[starts[end] : end])
            end = starts[end]
        return words[::-1]

    def segment_all(self, runs: Sequence[str], sure_below: int = 0) -> list[list[str]]:
        """As `segment`, for runs of plain letters; one that cannot be parted gets no words.

        Those shorter than `sure_below` are parted into sure words.
        """
        letters = Letters.of(runs)
        best, starts = np.full(len(letters.codes), np.inf), np.full(len(letters.codes), -1)
        best[letters.starts] = 0
        for start, end, cost in self._by_offset(letters, sure_below):
            total = best[start] + cost
            better = (total < best[end]).nonzero()
            best[end[better]], starts[end[better]] = total[better], start[better]
        cuts, places = np.zeros(len(best), bool), starts[letters.ends]
        while len(places := places[places >= 0]):
            cuts[places] = True
            places = starts[places]
        # A comma goes before each word, which leaves none in a run that has no words.
        marked = np.insert(letters.text, cuts.nonzero()[0], _COMMA)
        return [run.split(",")[1:] for run in marked.tobytes().decode().split()]

    def _by_offset(self, letters: Letters, sure_below: int) -> Iterator[tuple[Rows, Rows, _Costs]]:
        """The starts, ends and costs of the words at each run's first letter, second, and so on."""
        matches = list(self._trie.matches(letters, np.flatnonzero(letters.codes)))
        if not matches:
            return
        starts, ends, ranks = map(np.concatenate, zip(*matches, strict=True))
        is_sure = (letters.lengths < sure_below).repeat(letters.lengths + 1).view(np.uint8)
        costs = self._costs[is_sure[starts], ranks]
        offsets = letters.offsets[starts].astype(np.uint16)
        order = offsets.argsort(kind="stable")
        starts, ends, costs = starts[order], ends[order], costs[order]
        for first, last in pairwise([0, *np.bincount(offsets).cumsum().tolist()]):
            yield starts[first:last], ends[first:last], costs[first:last]

    @cached_property
    def _longest(self) -> dict[str, int]:
        words = sorted(self._ranks, key=len)
        return {word[:_HEAD]: size for word in words if (size := len(word)) <= LONGEST_WORD}

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self._ranks, LONGEST_WORD)
