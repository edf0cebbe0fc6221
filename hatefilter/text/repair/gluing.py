"""Part run-together words, and find a word behind one stray letter.

Harmless words and names hold offensive ones, so both repairs ask for more than a match.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, groupby

import numpy as np
import polars as pl

from hatefilter.text.clean.sentences import is_sentence
from hatefilter.text.repair.segmenting import Segmenter

_SHORTEST_CORE, _LONG_CORE = 4, 9
_RARE_LETTER = 0.004  # as a share of the words that begin, or end, with it
_INFLECTED = re.compile("(?:[^s]s|e[dnr]|y)$")
_SHORTEST_RUN, _SHORTEST_PAIR, _SHORTEST_HALF = 10, 12, 5
_LONGER_THAN_WORDS = 17
# No word or name is this long, so a run may hold rare words and a few odd letters.
_SENTENCE, _LONGEST_RUN = 24, 4000
# By length, the rank that a short word must beat: rare ones turn up in any name by chance.
_RANK_LIMITS = {1: 100, 2: 200, 3: 1500}
_FUNCTION_WORDS = 100
_MEAN_LENGTH = 3
_MANY_COMPOUNDS = 5
# Rarer words are often names, or run together themselves.
_ORDINARY_WORDS = 12000
_NO_LETTERS = re.compile("[^a-z]+")
_FIRST_THREE, _FOUR = re.compile(r"\b[a-z]{3}"), re.compile("(?=([a-z]{4}))")


class Ungluer:
    def __init__(self, words: Sequence[str], ranks: Mapping[str, int]) -> None:
        """`ranks` has the `words` first, and then names."""
        self._words = words
        self._known = ranks

    def without_stray_letter(self, word: str) -> str | None:
        """Only where known words seldom begin or end that way: "grapes" has no stray letter."""
        if len(word) <= _SHORTEST_CORE or not word.isalpha():
            return None
        may_end_in_one = word[:-1] in self._known and not _INFLECTED.search(word)
        if may_end_in_one and _is_odd(word[::-1], self._backwards):
            return word[:-1]
        if word[1:] in self._known and _is_odd(word, self._forwards):
            return word[1:]
        return None

    def part(self, letters: str) -> list[str] | None:
        if not _SHORTEST_RUN <= len(letters) <= _LONGEST_RUN:
            return None
        words = self.segmenter.segment(letters, sure=len(letters) < _SENTENCE)
        return words if words and self._is_likely(words, letters) else None

    def sentence_in(self, run: str) -> list[str] | None:
        """The stretches of words in a run of any length, without the noise around them."""
        letters = _NO_LETTERS.sub("", run)
        if len(letters) < _LONGER_THAN_WORDS:
            return None
        found = self.segmenter.segment(letters, sure=True, skipping=True) or []
        stretches = (
            list(words)
            for known, words in groupby(found, lambda word: len(word) > 1 or word in "ai")
            if known
        )
        words = [
            word
            for stretch in stretches
            if sum(map(len, stretch)) >= max(_SHORTEST_RUN, _MEAN_LENGTH * len(stretch))
            for word in stretch
        ]
        return words if is_sentence(words) else None

    def part_all(self, runs: Sequence[str]) -> dict[str, list[str]]:
        """As `part`, for runs of plain letters. Those that stay whole are left out."""
        long_enough = [run for run in runs if len(run) >= _SHORTEST_RUN]
        partings = zip(long_enough, self.segmenter.segment_all(long_enough, _SENTENCE), strict=True)
        return {run: words for run, words in partings if words and self._is_likely(words, run)}

    def _is_likely(self, words: list[str], letters: str) -> bool:
        if len(letters) >= _SENTENCE:
            return len(letters) >= _MEAN_LENGTH * len(words)
        return self._is_phrase(words, letters)

    def _is_phrase(self, words: list[str], letters: str) -> bool:
        """Parts of a real word meet as letters do inside other words; words of a phrase seldom."""
        if len(letters) + 1 < _MEAN_LENGTH * len(words) or len(words[-1]) == 1:
            return False
        boundaries = sum(
            letters[max(at - 2, 0) : at + 2] not in self._inside
            for at in accumulate(map(len, words[:-1]))
        )
        shortest = min(map(len, words))
        if shortest >= _SHORTEST_HALF:
            return (
                boundaries > 0 and len(letters) >= _SHORTEST_PAIR and not self._is_prefix(words[0])
            )
        # Names hold short words by chance, so these need more boundaries, or grammar.
        if len(words) < 3 or boundaries < (2 if shortest == 1 else 1):
            return False
        grammar = sum(len(word) > 1 and word in self._function_words for word in words)
        return boundaries + grammar > 2 or len(letters) >= _LONGER_THAN_WORDS

    def _is_prefix(self, word: str) -> bool:
        """Whether it forms many words from others, as in "transform" and "transplant"."""
        longer = self._forwards[slice(*_beginning_with(word, self._forwards))]
        rests = (each[len(word) :] for each in longer)
        return sum(len(rest) > 3 and rest in self._known for rest in rests) >= _MANY_COMPOUNDS

    @cached_property
    def segmenter(self) -> Segmenter:
        """With the sure words alone, most names cannot be parted at all."""
        lengths = np.fromiter(map(len, self._words), int, len(self._words))
        is_sure = np.zeros(max([len(lengths), *self._known.values()]) + 1, bool)
        is_sure[: len(lengths)] = lengths > 3
        for length, limit in _RANK_LIMITS.items():
            is_sure[np.flatnonzero(lengths[:limit] == length)] = True
        return Segmenter(self._known, is_sure)

    @cached_property
    def _function_words(self) -> set[str]:
        return set(self._words[:_FUNCTION_WORDS])

    @cached_property
    def _inside(self) -> set[str]:
        text = " ".join(self._words[:_ORDINARY_WORDS])
        return {*_FIRST_THREE.findall(text), *_FOUR.findall(text)}

    @cached_property
    def _forwards(self) -> list[str]:
        return _sorted(list(self._known))

    @cached_property
    def _backwards(self) -> list[str]:
        return _sorted([word[::-1] for word in self._known])


def _sorted(words: list[str]) -> list[str]:
    """In Python's order, and in a third of its time."""
    return pl.Series(words, dtype=pl.String).sort().to_list()


def _beginning_with(letters: str, ordered: list[str]) -> tuple[int, int]:
    return bisect_left(ordered, letters), bisect_left(ordered, letters + "~")


def _is_odd(word: str, ordered: list[str]) -> bool:
    """Whether few words begin like this one. The shorter it is, the likelier a chance match."""

    def sharing(size: int) -> int:
        return len(range(*_beginning_with(word[:size], ordered)))

    core = len(word) - 1
    if core == _SHORTEST_CORE:
        return not sharing(2)
    if sharing(1) < _RARE_LETTER * len(ordered):
        return True
    return not sharing(3 if core < _LONG_CORE else 5)
