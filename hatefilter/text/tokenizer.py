"""Texts to token ids, a whole batch at a time."""

import threading
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
import polars as pl

from hatefilter.text import NORMALISER_VERSION, Cleaning
from hatefilter.text.bulk import BulkResolver
from hatefilter.text.chunk_cache import ChunkCache
from hatefilter.text.paper import words_only
from hatefilter.text.prepared import normalised
from hatefilter.text.sequences import Sequences
from hatefilter.text.vocabulary import OTHER, Vocabulary
from hatefilter.text.words import WordResolver

__all__ = ["Sequences", "Tokenizer"]

# Less text is resolved in the time that the cache takes to answer.
FEWEST_CACHED_BYTES = 1000


class Tokenizer:
    """Safe to share between threads."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        cleaning: Cleaning = "standard",
        version: int = NORMALISER_VERSION,
    ) -> None:
        self.vocabulary = vocabulary
        self._cleaning = cleaning
        self._version = version
        self._resolver = WordResolver(vocabulary, version)
        self._cache = ChunkCache(BulkResolver(self._resolver).ids)
        self._last = threading.local()

    def undisguise(self, texts: Sequence[str]) -> list[str]:
        """Normalised text with disguised words repaired, for a model with its own tokenizer."""
        undisguise = cache(self._resolver.undisguise)
        return [
            " ".join(" ".join(map(undisguise, text.split(" "))).split())
            for text in normalised(texts, self._version)
        ]

    def encode(self, texts: Sequence[str]) -> Sequences:
        """Every text gets at least one token."""
        found = self.tokens(texts)
        # A text without tokens, such as a bare link, points at an <other> added at the end.
        starts = np.where(found.lengths > 0, found.starts, len(found.ids))
        ids = np.append(found.ids, np.int32(self.vocabulary.ids[OTHER]))
        return Sequences(ids, starts, np.maximum(found.lengths, 1))

    def tokens(self, texts: Sequence[str]) -> Sequences:
        """End to end, and not to be changed. A text may have none."""
        # Languages and scores are read from the same batch, one after the other.
        last, listed = self._last, list(texts)
        if getattr(last, "texts", None) != listed:
            normal = normalised(texts, self._version)
            last.found, last.normal, last.texts = self._ids(normal), normal, listed
        found: Sequences = last.found
        return found

    def normalised_rows(self, texts: Sequence[str], rows: list[int]) -> pl.Series:
        """At no cost where these texts have just been encoded."""
        if getattr(self._last, "texts", None) == texts:
            normal: pl.Series = self._last.normal
            return normal[rows]
        return normalised([texts[row] for row in rows], self._version)

    def _ids(self, normal: pl.Series) -> Sequences:
        cleaned = words_only(normal) if self._cleaning == "paper" else normal
        if cleaned.estimated_size() < FEWEST_CACHED_BYTES:
            ids = self._resolver.ids
            return Sequences.of_lists(
                [list(chain.from_iterable(map(ids, text.split(" ")))) for text in cleaned.to_list()]
            )
        chunks = cleaned.str.split(" ")
        return self._cache.look_up(chunks.explode()).joined(chunks.list.len().to_numpy())
