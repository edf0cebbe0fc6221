"""Many short lists of token ids, held in arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Sequences:
    """Token sequences as stretches of one array; they may overlap."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.starts)

    @classmethod
    def end_to_end(cls, ids: NDArray[np.int32], lengths: NDArray[np.int64]) -> "Sequences":
        return cls(ids, lengths.cumsum() - lengths, lengths)

    @classmethod
    def of_lists(cls, lists: Sequence[Sequence[int]]) -> "Sequences":
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        return cls.end_to_end(np.fromiter(chain.from_iterable(lists), np.int32), lengths)

    def replaced(self, *shares: tuple[Rows, "Sequences"]) -> "Sequences":
        """With each share in the place of its rows."""
        starts, lengths = self.starts.copy(), self.lengths.copy()
        offset = len(self.ids)
        for rows, share in shares:
            starts[rows], lengths[rows] = share.starts + offset, share.lengths
            offset += len(share.ids)
        ids = np.concatenate([self.ids, *(share.ids for _, share in shares)])
        return Sequences(ids, starts, lengths)

    def to_lists(self) -> list[list[int]]:
        ids = self.ids.tolist()
        ends = self.starts + self.lengths
        return [ids[start:end] for start, end in zip(self.starts, ends, strict=True)]

    def take(self, rows: Rows) -> "Sequences":
        return Sequences(self.ids, self.starts[rows], self.lengths[rows])

    def packed(self) -> "Sequences":
        """The same sequences end to end, in an array that holds nothing else."""
        starts = self.lengths.cumsum() - self.lengths
        places = (self.starts - starts).repeat(self.lengths)
        places += np.arange(len(places))
        return Sequences(self.ids.take(places), starts, self.lengths)

    def joined(self, counts: NDArray[np.integer]) -> "Sequences":
        """Make one sequence of the first `counts[0]`, one of the next `counts[1]`, and so on."""
        packed = self.packed()
        ends = np.append(packed.starts, len(packed.ids))[counts.cumsum(dtype=np.int64)]
        return Sequences.end_to_end(packed.ids, np.diff(ends, prepend=0))


def cut_windows(texts: Sequences, size: int, stride: int) -> tuple[Sequences, NDArray[np.int64]]:
    """Overlapping windows, and the number of each text's first. The last ends with its text."""
    overhang = np.maximum(texts.lengths - size, 0)
    counts = -(-overhang // stride) + 1
    firsts = np.cumsum(counts) - counts
    owners = np.repeat(np.arange(len(texts)), counts)
    offsets = np.minimum((np.arange(len(owners)) - firsts[owners]) * stride, overhang[owners])
    lengths = np.minimum(texts.lengths, size)[owners]
    return Sequences(texts.ids, texts.starts[owners] + offsets, lengths), firsts
