"""Batches of similar length, so that little work goes into padding."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def length_batches(
    sequences: Sequence[Sequence[int]], size: int, shuffle: np.random.Generator | None = None
) -> list[NDArray[np.intp]]:
    """Group row numbers by length; with `shuffle`, ties and the batches' order are random."""
    lengths = np.array([len(sequence) for sequence in sequences], dtype=float)
    if shuffle:
        lengths *= shuffle.uniform(0.9, 1.1, len(lengths))
    order = np.argsort(lengths, kind="stable")
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batches[index] for index in shuffle.permutation(len(batches))] if shuffle else batches


def pad(sequences: Sequence[Sequence[int]], rows: NDArray[np.intp]) -> NDArray[np.int32]:
    """The chosen rows as one matrix, filled on the right with zeros."""
    matrix = np.zeros((len(rows), max(len(sequences[row]) for row in rows)), np.int32)
    for line, row in zip(matrix, rows, strict=True):
        line[: len(sequences[row])] = sequences[row]
    return matrix


def token_batches(
    sequences: Sequence[Sequence[int]], tokens: int, shuffle: np.random.Generator
) -> list[NDArray[np.intp]]:
    """Batches of about so many tokens each, in random order."""
    lengths = np.array(list(map(len, sequences)))
    order = np.argsort(lengths + shuffle.random(len(lengths)))
    batches = np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // tokens)) + 1)
    return [batches[index] for index in shuffle.permutation(len(batches))]
