"""Part run-together words in the likeliest way, by Zipf's law."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hatefilter.text.letters import Letters, Trie

LONGEST_WORD = 24
_HEAD = 3
_COMMA = ord(",")


class Segmenter:
    """Of two partings that are as likely, the one with the longer last word wins."""

    def __init__(self, ranks: Mapping[str, int]) -> None:
        self._costs = {
            word: math.log(10 * (rank + 10))
            for word, rank in ranks.items()
            if len(word) <= LONGEST_WORD
        }

    def segment(self, letters: str) -> list[str] | None:
        costs, longest, size = self._costs, self._longest, len(letters)
        best, starts = [0.0, *[math.inf] * size], [0] * (size + 1)
        for start in range(size):
            if (so_far := best[start]) == math.inf:
                continue
            reach = min(size, start + longest.get(letters[start : start + _HEAD], _HEAD - 1))
            for end in range(start + 1, reach + 1):
                if (cost := costs.get(letters[start:end])) and so_far + cost < best[end]:
                    best[end], starts[end] = so_far + cost, start
        if best[size] == math.inf:
            return None
        words, end = [], size
        while end:
            words.append(letters[starts[end] : end])
            end = starts[end]
        return words[::-1]

    def segment_all(self, runs: Sequence[str]) -> list[list[str]]:
        """As `segment`, for runs of plain letters; one that cannot be parted gets no words."""
        letters = Letters(runs)
        # For each place and size, the cost of the word that ends there. Long words come first.
        sizes = np.arange(LONGEST_WORD, 0, -1)
        costs = np.full((len(letters.codes), LONGEST_WORD), np.inf)
        for size, places, numbers in self._trie.matches(letters, np.flatnonzero(letters.codes)):
            if len(places):
                costs[places + size, -size] = self._cost_by_number[numbers]
        best, last_size = np.zeros(len(costs)), np.zeros(len(costs), np.intp)
        for done in range(1, letters.lengths.max(initial=0) + 1):
            ends, fitting = letters.starts[letters.lengths >= done] + done, sizes[-done:]
            totals = best[ends[:, None] - fitting] + costs[ends, -done:]
            chosen = totals.argmin(axis=1)
            best[ends], last_size[ends] = totals[np.arange(len(ends)), chosen], fitting[chosen]
        parted = best[letters.ends] < np.inf
        cuts, places = np.zeros(len(costs), bool), letters.ends[parted]
        while len(places):
            places = places - last_size[places]
            cuts[places] = True
            places = places[last_size[places] > 0]
        # A comma goes before each word, which leaves none in a run that has no words.
        marked = np.insert(
            np.frombuffer(letters.text.encode(), np.uint8), cuts.nonzero()[0], _COMMA
        )
        return [run.split(",")[1:] for run in marked.tobytes().decode().split()]

    @cached_property
    def _longest(self) -> dict[str, int]:
        return {word[:_HEAD]: len(word) for word in sorted(self._costs, key=len)}

    @cached_property
    def _trie(self) -> Trie:
        return Trie({word: number for number, word in enumerate(self._costs)}, LONGEST_WORD)

    @cached_property
    def _cost_by_number(self) -> NDArray[np.float64]:
        return np.fromiter(self._costs.values(), np.float64)
