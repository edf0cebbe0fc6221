"""Many words of the letters a to z as one array, and a dictionary to search them with."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hatefilter.text.sequences import Rows

_CODES = 27  # the letters count from 1, and 0 ends a word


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
