"""Many words of the letters a to z as one array, and ways to search them for known ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hatefilter.text.sequences import Mask, Rows

# Longer runs are hashes or encoded data, which would give a flood of meaningless pieces.
LONGEST_SPLIT_WORD = 40
_CODES = 27  # the letters count from 1, and 0 ends a word

_BITS = 18
# A word's hash is the sum of its letters, each times the weight of its place.
_WEIGHTS = np.array(
    [pow(3, 99 + at * at, 1 << 64) for at in range(LONGEST_SPLIT_WORD + 2)], np.uint64
)


def plain_among(words: Iterable[str], longest: int) -> list[str]:
    plain = filter(str.islower, filter(str.isalpha, filter(str.isascii, words)))
    return [word for word in plain if len(word) <= longest]


class Letters:
    def __init__(self, text: NDArray[np.uint8]) -> None:
        """`text` has a space after each word."""
        self.text = text
        self.codes = text & np.uint8(31)
        self.ends = np.flatnonzero(self.codes == 0)
        self.lengths = np.diff(self.ends, prepend=-1) - 1
        self.starts: Rows = self.ends - self.lengths

    @classmethod
    def of(cls, words: Sequence[str]) -> "Letters":
        return cls(np.frombuffer(" ".join([*words, ""]).encode(), np.uint8))

    @cached_property
    def offsets(self) -> Rows:
        """Each letter's place in its word."""
        return np.arange(len(self.text)) - self.starts.repeat(self.lengths + 1)

    def without_repeats(self) -> "Letters":
        return Letters(self.text[self.text != np.roll(self.text, 1)])


class Trie:
    """Gives a number for each of its plain words; any others are left out."""

    def __init__(self, numbers: Mapping[str, int], longest: int) -> None:
        words = plain_among(numbers, longest)
        letters = Letters.of(words)
        # Node 0 leads nowhere, and node 1 is the root.
        nodes, edges, count = np.ones(len(words), np.intp), [np.zeros(0, np.intp)], 2
        for depth in range(letters.lengths.max(initial=0)):
            rows = np.flatnonzero(letters.lengths > depth)
            steps = nodes[rows] * _CODES + letters.codes[letters.starts[rows] + depth]
            new, which = np.unique(steps, return_inverse=True)
            nodes[rows] = count + which
            edges.append(new)
            count += len(new)
        self._next = np.zeros(count * _CODES, np.int32)
        self._next[np.concatenate(edges)] = np.arange(2, count)
        self._numbers = np.full(count, -1, np.int32)
        self._numbers[nodes] = np.fromiter(map(numbers.__getitem__, words), np.int32, len(words))

    def matches(
        self, letters: Letters, places: Rows
    ) -> Iterator[tuple[Rows, Rows, NDArray[np.int32]]]:
        """The starts, ends and numbers of the words that begin at `places`, from short to long."""
        nodes, length = np.ones(len(places), np.int32), 0
        while len(places):
            nodes = self._next.take(nodes * _CODES + letters.codes[length:].take(places))
            alive = nodes.nonzero()
            nodes, places, length = nodes[alive], places[alive], length + 1
            numbers = self._numbers.take(nodes)
            found = (numbers >= 0).nonzero()
            starts = places[found]
            yield starts, starts + length, numbers[found]


class TypoFilter:
    """Which words, short enough to be split, lie one slip from a known one.

    It goes by hashes, so it may let through a word too many, but never one too few.
    """

    def __init__(self, known: Iterable[str]) -> None:
        letters = Letters.of(plain_among(known, LONGEST_SPLIT_WORD))
        self._words = HashSet(_hashes(letters))
        self._without_repeats = HashSet(_hashes(letters.without_repeats()))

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


class HashSet:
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
