"""Resolve many chunks together, in polars and numpy, to the ids that `WordResolver` gives each.

Tests over whole arrays show that most rules cannot apply to most words. The rest go one by one.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text import parts
from hatefilter.text.chunk_cache import ChunkCache
from hatefilter.text.emphasis import MAY_BE_MARKED
from hatefilter.text.letters import Letters, is_plain
from hatefilter.text.pieces import LONGEST_SPLIT_WORD
from hatefilter.text.sequences import Rows, Sequences
from hatefilter.text.words import RESIDUE, WordResolver, is_likely_tag

# Fewer are quicker one by one, and more would take much memory.
FEWEST_CHUNKS, FEWEST_WORDS, MOST_WORDS = 256, 512, 8192

_NEEDS_PYTHON = f"{parts.HARD_TO_SPLIT}|{MAY_BE_MARKED.pattern}"
_LETTERS = f"[a-z]{{1,{LONGEST_SPLIT_WORD}}}$"


class BulkResolver:
    """Safe to share between threads."""

    def __init__(self, resolver: WordResolver) -> None:
        self._resolver = resolver
        # A word comes back with other marks around it.
        self._words = ChunkCache(self._word_ids)

    def ids(self, chunks: pl.Series) -> Sequences:
        if len(chunks) < FEWEST_CHUNKS:
            return _one_by_one(self._resolver.ids, chunks)
        hard = chunks.str.contains(_NEEDS_PYTHON).to_numpy()
        easy_rows, hard_rows = np.flatnonzero(~hard), np.flatnonzero(hard)
        easy_parts = chunks.gather(easy_rows).str.extract_all(parts.EASY_PART)
        hard_parts = list(map(self._resolver.parts, chunks.gather(hard_rows).to_list()))
        words = easy_parts.explode().drop_nulls()
        words.append(pl.Series([part for each in hard_parts for part in each], dtype=pl.String))
        counts = np.append(
            easy_parts.list.len().to_numpy(), np.fromiter(map(len, hard_parts), np.int64)
        )
        found = self._words.look_up(words).joined(counts)
        return Sequences.merged((np.append(easy_rows, hard_rows), found))

    def _word_ids(self, words: pl.Series) -> Sequences:
        words = words.str.replace(parts.RUN_OF_MARKS, "$1")
        if len(words) < FEWEST_WORDS:
            return _one_by_one(self._resolver.word_ids, words)
        texts = np.array(words.to_list(), object)
        shares = []
        left = np.ones(len(words), bool)
        for pattern, route in ((f"^{_LETTERS}", self._in_pieces), (f"^#{_LETTERS}", self._tags)):
            matching = np.flatnonzero(words.str.contains(pattern).to_numpy())
            for at in range(0, len(matching), MOST_WORDS):
                rows = matching[at : at + MOST_WORDS]
                settled, found = route(texts[rows].tolist())
                shares.append((rows[settled], found))
                left[rows[settled]] = False
        rest = Sequences.of_lists(list(map(self._resolver.word_ids, texts[left].tolist())))
        return Sequences.merged(*shares, (np.flatnonzero(left), rest))

    def _in_pieces(self, words: list[str]) -> tuple[Rows, Sequences]:
        """The words that no rule changes, and their pieces."""
        letters, ungluer = Letters(words), self._resolver.ungluer
        sums = letters.sums()
        changed = self._may_be_repaired(letters)
        if ungluer:
            stray = self._is_known_sum(sums - letters.weights(letters.starts))
            stray |= self._is_known_sum(sums - letters.weights(letters.ends - 1))
            for row in np.flatnonzero(stray & ~changed).tolist():
                changed[row] = ungluer.without_stray_letter(words[row]) is not None
            changed[ungluer.may_part(words, np.flatnonzero(~changed), letters.lengths)] = True
        rows = np.flatnonzero(~changed)
        return rows, self._resolver.pieces.of_all(letters).take(rows)

    def _tags(self, hashtags: list[str]) -> tuple[Rows, Sequences]:
        """The tags that are read as words run together, and the ids of those."""
        tags, resolver = [hashtag[1:] for hashtag in hashtags], self._resolver
        rows = np.flatnonzero(~self._may_be_repaired(Letters(tags))).tolist()
        partings = resolver.speller.segmenter.segment_all([tags[row] for row in rows])
        found = {
            row: resolver.spelt_ids(words)
            for row, words in zip(rows, partings, strict=True)
            if is_likely_tag(words) and hashtags[row] not in resolver.known
        }
        return np.fromiter(found, np.intp), Sequences.of_lists(list(found.values()))

    def _may_be_repaired(self, letters: Letters) -> NDArray[np.bool_]:
        """Known words, and all that a swap of letters or shorter runs could make known."""
        return self._is_known_sum(letters.sums()) | _among(letters.sums_of_runs(), self._sums[1])

    def _is_known_sum(self, sums: NDArray[np.int64]) -> NDArray[np.bool_]:
        return _among(sums, self._sums[0])

    @cached_property
    def _sums(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        known = {*self._resolver.known, *self._resolver.speller.ranks, *RESIDUE}
        letters = Letters(list(filter(is_plain, known)))
        return np.sort(letters.sums()), np.sort(letters.sums_of_runs())


def _one_by_one(resolve: Callable[[str], list[int]], texts: pl.Series) -> Sequences:
    return Sequences.of_lists(list(map(resolve, texts.to_list())))


def _among(values: NDArray[np.int64], ordered: NDArray[np.int64]) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return found
