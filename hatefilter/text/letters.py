"""Many words of the letters a to z as one array, and a dictionary to search them with."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from hatefilter.text.sequences import Rows

_CODES = 27  # the letters count from 1, and 0 ends a word
_WEIGHTS = np.array([0, *(pow(1_000_003, code + 9, 1 << 55) for code in range(1, _CODES))])


def is_plain(word: str) -> bool:
    return word.isascii() and word.isalpha() and word.islower()


class Letters:
    def __init__(self, words: Sequence[str]) -> None:
        self.text = " ".join([*words, ""])
        self.codes = np.frombuffer(self.text.encode(), np.uint8) & 31
        self.ends = np.flatnonzero(self.codes == 0)
        self.lengths = np.diff(self.ends, prepend=-1) - 1
        self.starts = self.ends - self.lengths

    def weights(self, places: Rows) -> NDArray[np.int64]:
        return _WEIGHTS[self.codes[places]]

    def sums(self) -> NDArray[np.int64]:
        """Of each word's weights: words of the same letters, in any order, have the same sum."""
        return np.add.reduceat(_WEIGHTS[self.codes], self.starts)

    def sums_of_runs(self) -> NDArray[np.int64]:
        """Likewise, but a run of one letter counts once."""
        firsts = self.codes * (self.codes != np.roll(self.codes, 1))
        return np.add.reduceat(_WEIGHTS[firsts], self.starts)


class Trie:
    """Gives a number for each of its plain words; any others are left out."""

    def __init__(self, numbers: Mapping[str, int], longest: int) -> None:
        words = [word for word in numbers if len(word) <= longest and is_plain(word)]
        letters = Letters(words)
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
        self._numbers[nodes] = [numbers[word] for word in words]

    def matches(
        self, letters: Letters, places: Rows
    ) -> Iterator[tuple[int, Rows, NDArray[np.int32]]]:
        """From short to long: a length, the places where such words begin, and their numbers."""
        nodes, length = np.ones(len(places), np.int32), 0
        while len(places):
            nodes = self._next.take(nodes * _CODES + letters.codes[length:].take(places))
            alive = nodes.nonzero()
            nodes, places, length = nodes[alive], places[alive], length + 1
            numbers = self._numbers.take(nodes)
            found = (numbers >= 0).nonzero()
            yield length, places[found], numbers[found]
