"""Texts to token ids, a whole batch at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import polars as pl

from hatefilter.series import series_of
from hatefilter.text import NORMALISER_VERSION, Cleaning
from hatefilter.text.bulk import BulkResolver
from hatefilter.text.chunk_cache import ChunkCache
from hatefilter.text.normalise import normalise, words_only
from hatefilter.text.sequences import Mask, Rows, Sequences
from hatefilter.text.vocabulary import OTHER, Vocabulary
from hatefilter.text.words import WordResolver

__all__ = ["Sequences", "Texts", "Tokenized", "Tokenizer"]

# Less text is resolved in the time that the cache takes to answer.
FEWEST_CACHED_BYTES = 1000
_DIGIT_AMID_LETTERS = r"[a-z0-9$@_]*[a-z][013457$]+[a-z][a-z0-9$_]*"
_SHORTEST_LEET = 4  # a shorter one is an abbreviation, such as M5S


@dataclass(frozen=True)
class Tokenized:
    """A batch's texts in each form that the rules, the language test and the models read."""

    written: pl.Series
    normal: pl.Series
    tokens: Sequences  # end to end; a text may have none

    def __len__(self) -> int:
        return len(self.tokens)

    def take(self, rows: Rows) -> "Tokenized":
        """The `rows` must ascend."""
        if len(rows) == len(self):
            return self
        return Tokenized(self.written[rows], self.normal[rows], self.tokens.take(rows).packed())


Texts = Sequence[str] | pl.Series | Tokenized


class Tokenizer:
    """Safe to share between threads."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        cleaning: Cleaning = "standard",
        version: int = NORMALISER_VERSION,
    ) -> None:
        self.vocabulary = vocabulary
        self.version = version
        self._cleaning = cleaning
        self._resolver = WordResolver(vocabulary, version)
        self._cache = ChunkCache(BulkResolver(self._resolver).ids)

    def tokenize(self, texts: Texts) -> Tokenized:
        if isinstance(texts, Tokenized):
            return texts
        written = series_of(texts)
        normal = normalise(written, self.version)
        return Tokenized(written, normal, self._ids(normal))

    def normalise(self, texts: Sequence[str]) -> pl.Series:
        return normalise(series_of(texts), self.version)

    def with_changes(self, texts: Tokenized, changes: Mapping[int, str]) -> Tokenized:
        """With other texts in some rows."""
        if not changes:
            return texts
        rows = sorted(changes)
        changed = self.tokenize([changes[row] for row in rows])
        return Tokenized(
            texts.written.clone().scatter(rows, changed.written),
            texts.normal.clone().scatter(rows, changed.normal),
            texts.tokens.replaced((np.array(rows), changed.tokens)).packed(),
        )

    def encode(self, texts: Texts) -> Sequences:
        """Every text gets at least one token."""
        found = self.tokenize(texts).tokens
        # A text without tokens, such as a bare link, points at an <other> added at the end.
        starts = np.where(found.lengths > 0, found.starts, len(found.ids))
        ids = np.append(found.ids, np.int32(self.vocabulary.ids[OTHER]))
        return Sequences(ids, starts, np.maximum(found.lengths, 1))

    def undisguise(self, normal: pl.Series) -> list[str]:
        """Normalised text with disguised words repaired, for a model with its own tokenizer."""
        undisguise = cache(self._resolver.undisguise)
        return [" ".join(" ".join(map(undisguise, text.split(" "))).split()) for text in normal]

    def hold_leet(self, normal: pl.Series) -> Mask:
        """Whether each has an English word with digits for letters, such as "h4te"."""

        def is_leet(word: str) -> bool:
            return len(word) >= _SHORTEST_LEET and self._resolver.undisguise(word).isalpha()

        found = normal.str.extract_all(_DIGIT_AMID_LETTERS).to_list()
        return np.array([any(map(is_leet, {*words})) for words in found], bool)

    def _ids(self, normal: pl.Series) -> Sequences:
        cleaned = words_only(normal) if self._cleaning == "paper" else normal
        if cleaned.estimated_size() < FEWEST_CACHED_BYTES:
            ids = self._resolver.ids
            return Sequences.of_lists(
                [list(chain.from_iterable(map(ids, text.split(" ")))) for text in cleaned.to_list()]
            )
        chunks = cleaned.str.split(" ")
        return self._cache.look_up(chunks.explode()).joined(chunks.list.len().to_numpy())
