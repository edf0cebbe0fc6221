"""Resolve many chunks together, in polars and numpy, to the ids that `WordResolver` gives each.

Tests over whole arrays show that most rules cannot apply to most words. The rest go one by one.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text import parts
from hatefilter.text.chunk_cache import ChunkCache
from hatefilter.text.clean.emphasis import MAY_BE_MARKED, Repair
from hatefilter.text.repair.letters import LONGEST_SPLIT_WORD, Letters, TypoFilter
from hatefilter.text.sequences import Mask, Rows, Sequences
from hatefilter.text.vocabulary import NUMBER
from hatefilter.text.words import RESIDUE, WordResolver, is_likely_tag

# Fewer are quicker one by one, and more would take much memory.
FEWEST_CHUNKS, FEWEST_WORDS, MOST_WORDS = 256, 256, 8192
_WORD_SLOTS = 1 << 18

# Letters beyond ASCII are hard anyway, and Unicode's classes are slow to compile and to match.
_NEEDS_PYTHON = parts.HARD_TO_SPLIT + "|" + MAY_BE_MARKED.pattern.replace(r"[^\W_]", "[a-zA-Z0-9]")
_KINDS = [
    pl.first().str.replace(parts.RUN_OF_MARKS, "$1"),
    pl.first().str.contains(r"^\$?[0-9][0-9.,:]*$").alias("number"),
    pl.first().str.contains(f"^#?[a-z]{{1,{LONGEST_SPLIT_WORD}}}$").alias("plain"),
    pl.first().str.starts_with("#").alias("tagged"),
]


class BulkResolver:
    """Safe to share between threads."""

    def __init__(self, resolver: WordResolver) -> None:
        self._resolver = resolver
        # A word comes back with other marks around it.
        self._words = ChunkCache(self._word_ids, _WORD_SLOTS)

    def ids(self, chunks: pl.Series) -> Sequences:
        if len(chunks) < FEWEST_CHUNKS:
            return _one_by_one(self._resolver.ids, chunks)
        hard = chunks.str.contains(_NEEDS_PYTHON)
        easy_parts = chunks.filter(~hard).str.extract_all(parts.EASY_PART)
        hard_parts = list(map(self._resolver.parts, chunks.filter(hard).to_list()))
        words = easy_parts.explode().drop_nulls()
        words.append(pl.Series([part for each in hard_parts for part in each], dtype=pl.String))
        counts = np.append(
            easy_parts.list.len().to_numpy(), np.fromiter(map(len, hard_parts), np.int64)
        )
        found = self._words.look_up(words).joined(counts)
        return found.take(hard.to_numpy().argsort(kind="stable").argsort(kind="stable"))

    def _word_ids(self, words: pl.Series) -> Sequences:
        if len(words) < FEWEST_WORDS:
            return _one_by_one(self._resolver.word_ids, words.str.replace(parts.RUN_OF_MARKS, "$1"))
        known_hashes, known_ids = self._known
        hashes = self._words.hashes(words)  # in order, which makes the search quick
        places = known_hashes[:-1].searchsorted(hashes)
        unknown = np.flatnonzero(known_hashes[places] != hashes)
        known = Sequences.end_to_end(known_ids[places], np.ones(len(words), np.int64))
        return known.replaced((unknown, self._unknown_ids(words[unknown])))

    def _unknown_ids(self, words: pl.Series) -> Sequences:
        shortened, *kinds = words.to_frame().select_seq(_KINDS)
        texts = np.array(shortened.to_list(), object)
        number, plain, tagged = (each.to_numpy() for each in kinds)
        shares, bare = [], plain & ~tagged
        for rows in _groups(plain & tagged):
            tags = [hashtag[1:] for hashtag in texts[rows]]
            readings = self._tag_readings(tags)
            is_read = np.fromiter(map(readings.__contains__, tags), bool, len(tags))
            shares.append(
                (rows[is_read], self._spelt(readings[tag] for tag in compress(tags, is_read)))
            )
            # Any other tag counts as the word that it is without its sign.
            texts[rows], bare[rows] = tags, ~is_read
        shares += [(rows, self._bare(texts[rows].tolist())) for rows in _groups(bare)]
        left = np.flatnonzero(~plain & ~number)
        rest = Sequences.of_lists(list(map(self._resolver.word_ids, texts[left])))
        numbers = np.full(len(words), self._resolver.known[NUMBER], np.int32)
        found = Sequences.end_to_end(numbers, np.ones(len(words), np.int64))
        return found.replaced(*shares, (left, rest))

    def _bare(self, words: list[str]) -> Sequences:
        letters, resolver = Letters.of(words), self._resolver
        readings: dict[str, list[str]] = {}  # where two rules apply, the later one counts
        if resolver.unglues:
            readings |= resolver.ungluer.part_all(words)
            longer = self._typos.one_letter_longer(letters)
            readings |= _readings(resolver.ungluer.without_stray_letter, words, longer)
        readings |= _readings(resolver.repair, words, self._typos.swapped_or_stretched(letters))
        readings |= {word: [] for word in RESIDUE}
        rows = np.flatnonzero(list(map(readings.__contains__, words)))
        read = self._spelt(readings[words[row]] for row in rows.tolist())
        return resolver.pieces.of_all(letters).replaced((rows, read))

    def _tag_readings(self, tags: list[str]) -> dict[str, list[str]]:
        resolver = self._resolver
        partings = zip(tags, resolver.ungluer.segmenter.segment_all(tags), strict=True)
        readings = {tag: words for tag, words in partings if is_likely_tag(words)}
        slips = self._typos.swapped_or_stretched(Letters.of(tags))
        return readings | _readings(resolver.repair, tags, slips)

    def _spelt(self, readings: Iterable[list[str]]) -> Sequences:
        return Sequences.of_lists(list(map(self._resolver.spelt_ids, readings)))

    @cached_property
    def _known(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """The known words' hashes in order, and their ids."""
        ids = self._resolver.known
        hashes = self._words.hashes(pl.Series(list(ids)))
        order = hashes.argsort()
        return hashes[order], np.fromiter(ids.values(), np.int32)[order]

    @cached_property
    def _typos(self) -> TypoFilter:
        return TypoFilter(self._resolver.known | self._resolver.speller.ranks)


def _groups(chosen: Mask) -> list[Rows]:
    rows = np.flatnonzero(chosen)
    return [rows[at : at + MOST_WORDS] for at in range(0, len(rows), MOST_WORDS)]


def _one_by_one(resolve: Callable[[str], list[int]], texts: pl.Series) -> Sequences:
    return Sequences.of_lists(list(map(resolve, texts.to_list())))


def _readings(repair: Repair, words: list[str], passed: Mask) -> dict[str, list[str]]:
    return {word: [known] for word in compress(words, passed.tolist()) if (known := repair(word))}
