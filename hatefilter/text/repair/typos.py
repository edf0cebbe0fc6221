"""Tell, for many words at once, which lie one slip from a known word.

It goes by hashes, so it may let through a word too many, but never one too few.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hatefilter.text.pieces import LONGEST_SPLIT_WORD
from hatefilter.text.repair.letters import Letters, plain_among
from hatefilter.text.sequences import Mask

_BITS = 18
# A word's hash is the sum of its letters, each times the weight of its place.
_WEIGHTS = np.array(
    [pow(3, 99 + at * at, 1 << 64) for at in range(LONGEST_SPLIT_WORD + 2)], np.uint64
)


class TypoFilter:
    """For words that are short enough to be split."""

    def __init__(self, known: Iterable[str]) -> None:
        letters = Letters.of(plain_among(known, LONGEST_SPLIT_WORD))
        self._words = _HashSet(_hashes(letters))
        self._without_repeats = _HashSet(_hashes(letters.without_repeats()))

    def swapped_or_stretched(self, letters: Letters) -> Mask:
        """Known words themselves pass too."""
        hashes, codes = _hashes(letters), letters.codes.astype(np.uint64)
        change = (np.roll(codes, -1) - codes) * -np.diff(_WEIGHTS)[letters.offsets]
        swapped = self._words.holds(hashes.repeat(letters.lengths + 1) + change)
        swapped[letters.ends] = swapped[letters.ends - 1] = False
        short = letters.without_repeats()
        stretched = (short.lengths < letters.lengths) & self._without_repeats.holds(_hashes(short))
        passed: Mask = np.logical_or.reduceat(swapped, letters.starts)
        return passed | stretched | self._words.holds(hashes)

    def one_letter_longer(self, letters: Letters) -> Mask:
        """At either end."""
        heads, tails = letters.codes.copy(), np.roll(letters.codes, -1)
        heads[letters.ends - 1] = tails[letters.ends] = 0
        return self._words.holds(_sums(heads, letters)) | self._words.holds(_sums(tails, letters))


class _HashSet:
    """A small table turns most hashes away, and the rest are searched for."""

    def __init__(self, hashes: NDArray[np.uint64]) -> None:
        self._ordered = np.sort(hashes)
        self._taken = np.zeros(1 << _BITS, bool)
        self._taken[_slots(hashes)] = True

    def holds(self, hashes: NDArray[np.uint64]) -> Mask:
        held = self._taken.take(_slots(hashes))
        likely = hashes[held]
        held[held] = self._ordered.take(self._ordered.searchsorted(likely), mode="clip") == likely
        return held


def _slots(hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
    return (hashes >> 64 - _BITS).view(np.int64)


def _hashes(letters: Letters) -> NDArray[np.uint64]:
    return _sums(letters.codes, letters)


def _sums(codes: NDArray[np.uint8], letters: Letters) -> NDArray[np.uint64]:
    return np.add.reduceat(_WEIGHTS.take(letters.offsets) * codes, letters.starts)
