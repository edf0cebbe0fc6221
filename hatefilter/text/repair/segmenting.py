"""Part run-together words in the likeliest way, by Zipf's law."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from hatefilter.text.repair.letters import Letters, Trie
from hatefilter.text.sequences import Rows

LONGEST_WORD = 24
_HEAD = 3
_SKIPPED_LETTER = 15.0  # dearer than any word
_COMMA = ord(",")
_Costs = NDArray[np.float64]


class Segmenter:
    """Of two partings that are as likely, the one with the longer last word wins."""

    def __init__(self, ranks: Mapping[str, int]) -> None:
        odds = 10 * (np.fromiter(ranks.values(), np.int64, len(ranks)) + 10)
        self._costs = dict(zip(ranks, map(math.log, odds.tolist()), strict=True))
        for word in [word for word in ranks if len(word) > LONGEST_WORD]:
            del self._costs[word]

    def segment(self, letters: str, skipping: bool = False) -> list[str] | None:
        """With `skipping`, a letter that fits no word stands alone."""
        costs, longest, size = self._costs, self._longest, len(letters)
        best, starts = [0.0, *[math.inf] * size], [0] * (size + 1)
        for start in range(size):
            if (so_far := best[start]) == math.inf:
                continue
            if skipping and so_far + _SKIPPED_LETTER < best[start + 1]:
                best[start + 1], starts[start + 1] = so_far + _SKIPPED_LETTER, start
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
        letters = Letters.of(runs)
        best, starts = np.full(len(letters.codes), np.inf), np.full(len(letters.codes), -1)
        best[letters.starts] = 0
        for start, end, cost in self._words_by_offset(letters):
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

    def _words_by_offset(self, letters: Letters) -> Iterator[tuple[Rows, Rows, _Costs]]:
        """The starts, ends and costs of the words at each run's first letter, second, and so on."""
        matches = list(self._trie.matches(letters, np.flatnonzero(letters.codes)))
        if not matches:
            return
        starts, ends, numbers = map(np.concatenate, zip(*matches, strict=True))
        offsets = letters.offsets[starts].astype(np.uint16)
        order, bounds = offsets.argsort(kind="stable"), np.bincount(offsets).cumsum()[:-1]
        columns = (starts, ends, self._cost_by_number[numbers])
        yield from zip(*(np.split(each[order], bounds) for each in columns), strict=True)

    @cached_property
    def _longest(self) -> dict[str, int]:
        return {word[:_HEAD]: len(word) for word in sorted(self._costs, key=len)}

    @cached_property
    def _trie(self) -> Trie:
        return Trie(dict(zip(self._costs, count())), LONGEST_WORD)

    @cached_property
    def _cost_by_number(self) -> _Costs:
        return np.fromiter(self._costs.values(), np.float64)
