"""Texts to token ids, a whole batch at a time."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text import Cleaning
from hatefilter.text.normalise import normalise, to_series
from hatefilter.text.paper import words_only
from hatefilter.text.vocabulary import OTHER, Vocabulary
from hatefilter.text.words import WordResolver

CACHED_CHUNKS = 1 << 18
LONGEST_CACHED_CHUNK = 64


@dataclass(frozen=True)
class Sequences:
    """Token sequences as stretches of one array; they may overlap."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.starts)

    def to_lists(self) -> list[list[int]]:
        ids = self.ids.tolist()
        ends = self.starts + self.lengths
        return [ids[start:end] for start, end in zip(self.starts, ends, strict=True)]


class Tokenizer:
    """Safe to share between threads."""

    def __init__(self, vocabulary: Vocabulary, cleaning: Cleaning = "standard") -> None:
        self.vocabulary = vocabulary
        self._cleaning = cleaning
        self._resolver = WordResolver(vocabulary)
        self._cached_ids = lru_cache(CACHED_CHUNKS)(self._ids)

    def encode(self, texts: Sequence[str]) -> Sequences:
        """Every text gets at least one token."""
        if not len(texts):
            return Sequences(np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, np.int64))
        cleaned = normalise(to_series(texts))
        split = (words_only(cleaned) if self._cleaning == "paper" else cleaned).str.split(" ")
        distinct, codes = _dictionary_encode(split.explode())
        table, table_lengths = self._look_up(distinct)

        counts = table_lengths[codes]
        ends = np.cumsum(counts)
        shifts = np.cumsum(table_lengths)[codes] - ends
        ids = table[np.repeat(shifts, counts) + np.arange(ends[-1])]

        text_ends = ends[np.cumsum(split.list.len().to_numpy(), dtype=np.int64) - 1]
        lengths = np.diff(text_ends, prepend=0)
        # A text without tokens, such as a bare link, points at an <other> added at the end.
        starts = np.where(lengths > 0, text_ends - lengths, len(ids))
        ids = np.append(ids, np.int32(self.vocabulary.ids[OTHER]))
        return Sequences(ids, starts, np.maximum(lengths, 1))

    def _look_up(self, chunks: pl.Series) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The chunks' ids end to end, and how many each has."""
        is_long = chunks.str.len_bytes() > LONGEST_CACHED_CHUNK
        packed = list(map(self._cached_ids, chunks.set(is_long, "").to_list()))
        for row in is_long.arg_true():
            packed[row] = self._ids(chunks[row])
        sizes = np.fromiter(map(len, packed), np.int64, len(packed))
        return np.frombuffer(b"".join(packed), np.int32), sizes // 4

    def _ids(self, chunk: str) -> bytes:
        ids = self.vocabulary.ids
        return array("i", [ids[token] for token in self._resolver.tokens(chunk)]).tobytes()


def _dictionary_encode(chunks: pl.Series) -> tuple[pl.Series, NDArray[np.int64]]:
    """The distinct chunks, and each chunk's place among them."""
    rows = chunks.to_frame("chunk").with_row_index()
    first_seen = rows.select(pl.col("index").first().over("chunk")).to_series().to_numpy()
    is_first = first_seen == np.arange(len(chunks))
    return chunks.filter(is_first), (np.cumsum(is_first) - 1)[first_seen]
