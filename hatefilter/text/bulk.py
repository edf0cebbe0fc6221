"""Resolve many chunks together, in polars and numpy, to the ids that `WordResolver` gives each.

Tests over whole arrays show that most rules cannot apply to most words. The rest go one by one.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import compress, repeat

import numpy as np
import polars as pl

from hatefilter.text import parts
from hatefilter.text.chunk_cache import ChunkCache
from hatefilter.text.emphasis import MAY_BE_MARKED, Repair
from hatefilter.text.letters import Letters
from hatefilter.text.pieces import LONGEST_SPLIT_WORD
from hatefilter.text.sequences import Sequences
from hatefilter.text.sieve import Mask, Sieve
from hatefilter.text.words import RESIDUE, WordResolver, is_likely_tag

# Fewer are quicker one by one, and more would take much memory.
FEWEST_CHUNKS, FEWEST_WORDS, MOST_WORDS = 256, 512, 8192
_WORD_SLOTS = 1 << 18

_NEEDS_PYTHON = f"{parts.HARD_TO_SPLIT}|{MAY_BE_MARKED.pattern}"
_WORD_OR_TAG = f"^#?[a-z]{{1,{LONGEST_SPLIT_WORD}}}$"


class BulkResolver:
    """Safe to share between threads."""

    def __init__(self, resolver: WordResolver) -> None:
        self._resolver = resolver
        # A word comes back with other marks around it.
        self._words = ChunkCache(self._word_ids, _WORD_SLOTS)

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
        return found.take(np.append(easy_rows, hard_rows).argsort(kind="stable"))

    def _word_ids(self, words: pl.Series) -> Sequences:
        words = words.str.replace(parts.RUN_OF_MARKS, "$1")
        if len(words) < FEWEST_WORDS:
            return _one_by_one(self._resolver.word_ids, words)
        texts = np.array(words.to_list(), object)
        ids = np.fromiter(map(self._resolver.known.get, texts, repeat(-1)), np.int32, len(texts))
        plain = words.str.contains(_WORD_OR_TAG).to_numpy() & (ids < 0)
        tagged, left = words.str.starts_with("#").to_numpy(), ~plain & (ids < 0)
        shares = []
        for kind, route in ((plain & ~tagged, self._bare), (plain & tagged, self._tags)):
            matching = np.flatnonzero(kind)
            for at in range(0, len(matching), MOST_WORDS):
                rows = matching[at : at + MOST_WORDS]
                shares.append((rows, route(texts[rows].tolist())))
        rest = Sequences.of_lists(list(map(self._resolver.word_ids, texts[left])))
        known = Sequences.end_to_end(ids, np.ones(len(ids), np.int64))
        return known.replaced(*shares, (np.flatnonzero(left), rest))

    def _bare(self, words: list[str]) -> Sequences:
        letters, resolver = Letters.of(words), self._resolver
        readings: dict[str, list[str]] = {}  # where two rules apply, the later one counts
        if ungluer := resolver.ungluer:
            readings |= ungluer.part_all(words)
            longer = self._sieve.one_letter_longer(letters)
            readings |= _readings(ungluer.without_stray_letter, words, longer)
        readings |= _readings(resolver.repair, words, self._sieve.swapped_or_stretched(letters))
        readings |= {word: [] for word in RESIDUE}
        rows = np.flatnonzero(list(map(readings.__contains__, words)))
        read = Sequences.of_lists([resolver.spelt_ids(readings[words[row]]) for row in rows])
        return resolver.pieces.of_all(letters).replaced((rows, read))

    def _tags(self, hashtags: list[str]) -> Sequences:
        tags, resolver = [hashtag[1:] for hashtag in hashtags], self._resolver
        partings = zip(tags, resolver.speller.segmenter.segment_all(tags), strict=True)
        readings = {tag: words for tag, words in partings if is_likely_tag(words)}
        slips = self._sieve.swapped_or_stretched(Letters.of(tags))
        readings |= _readings(resolver.repair, tags, slips)
        return Sequences.of_lists(
            [
                resolver.spelt_ids(readings[tag]) if tag in readings else resolver.word_ids(hashtag)
                for tag, hashtag in zip(tags, hashtags, strict=True)
            ]
        )

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve({*self._resolver.known, *self._resolver.speller.ranks})


def _one_by_one(resolve: Callable[[str], list[int]], texts: pl.Series) -> Sequences:
    return Sequences.of_lists(list(map(resolve, texts.to_list())))


def _readings(repair: Repair, words: list[str], sieved: Mask) -> dict[str, list[str]]:
    return {word: [known] for word in compress(words, sieved.tolist()) if (known := repair(word))}
