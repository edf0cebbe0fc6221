"""Long texts are scored whole, in overlapping windows; the highest window counts."""

import numpy as np
from numpy.typing import NDArray

from hatefilter.text.tokenizer import Sequences


def cut_windows(texts: Sequences, size: int, stride: int) -> tuple[Sequences, NDArray[np.int64]]:
    """The windows, and the number of each text's first one. The last ends with its text."""
    overhang = np.maximum(texts.lengths - size, 0)
    counts = -(-overhang // stride) + 1
    firsts = np.cumsum(counts) - counts
    owners = np.repeat(np.arange(len(texts)), counts)
    offsets = np.minimum((np.arange(len(owners)) - firsts[owners]) * stride, overhang[owners])
    lengths = np.minimum(texts.lengths, size)[owners]
    return Sequences(texts.ids, texts.starts[owners] + offsets, lengths), firsts
