"""The slow path: token ids for a run of characters that is not simply a known word."""

import re
from functools import lru_cache

from hatefilter.text.parts import MARKS, split_parts
from hatefilter.text.spelling import Speller, strip_accents
from hatefilter.text.vocabulary import CONTINUATION, NUMBER, OTHER, Vocabulary

# What is left of a link or a retweet in an anonymised corpus.
RESIDUE = frozenset({"url", "http", "https", "rt", "@user"})
_NUMBER = re.compile(r"\$?\d[\d.,:]*")
_SYMBOLS = re.compile(r"['!|+*@$]+")
_LONGEST_PIECE = 18
# Longer runs are hashes or encoded data, which would give a flood of meaningless pieces.
_LONGEST_SPLIT_WORD = 40
_LONGEST_HASHTAG = 1000
_SHORTEST_NAME = 4
_CACHED_WORDS = 1 << 14


class WordResolver:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._ids = ids = vocabulary.ids
        pieces = vocabulary.pieces
        self._beginnings = {each[:-2]: ids[each] for each in pieces if each.endswith(CONTINUATION)}
        self._endings = {each[2:]: ids[each] for each in pieces if each.startswith(CONTINUATION)}
        self._longest_ending = min(_LONGEST_PIECE, max(map(len, self._endings), default=0))
        # Names of places and faiths may be known as a piece alone, and get disguised too.
        names = [name for name in self._beginnings if len(name) >= _SHORTEST_NAME]
        self._speller = Speller([*vocabulary.words, *names])
        # An unknown word comes back with other marks around it.
        self._cached_unknown = lru_cache(_CACHED_WORDS)(self._unknown)

    def ids(self, chunk: str) -> list[int]:
        word = chunk.rstrip(MARKS)
        if word.isalpha() and word.isascii():  # most chunks, and no need for the splitting rules
            parts = [word] if word == chunk else [word, chunk[len(word)]]
        else:
            parts = split_parts(chunk)
        known, found = self._ids, []
        for part in parts:
            if part in known:
                found.append(known[part])
            elif len(part) <= _LONGEST_SPLIT_WORD:
                found += self._cached_unknown(part)
            else:
                found += self._unknown(part)
        return found

    def _unknown(self, word: str) -> list[int]:
        if word in RESIDUE:
            return []
        if word.isalpha() and word.isascii():  # none of the rules below is for these
            return self._resolve_bare(word)
        if _NUMBER.fullmatch(word):
            return [self._ids[NUMBER]]
        if word.startswith("#"):
            return self._hashtag(word[1:])
        word = strip_accents(word)
        if known := self._known(word):
            return known
        if word.startswith("@"):
            return []
        if word.endswith("'s"):
            return [*self._resolve_bare(word[:-2]), *self._known("'s")]
        if _SYMBOLS.search(word):
            return [token for part in _SYMBOLS.split(word) for token in self._resolve_bare(part)]
        return self._pieces(word)

    def _resolve_bare(self, word: str) -> list[int]:
        return (self._known(word) or self._pieces(word)) if word else []

    def _known(self, word: str) -> list[int]:
        repaired = word if word in self._ids else self._speller.repair(word)
        if repaired is None:
            return []
        return [self._ids[repaired] if repaired in self._ids else self._beginnings[repaired]]

    def _hashtag(self, tag: str) -> list[int]:
        # Only here are run-together words parted: elsewhere that finds slurs in harmless words.
        if known := self._known(tag):
            return known
        words = self._speller.segment(tag) if len(tag) <= _LONGEST_HASHTAG else None
        if words and sum(len(word) == 1 for word in words) <= len(words) / 2:
            return [token for word in words for token in self._known(word)]
        return self._unknown(tag)

    def _pieces(self, word: str) -> list[int]:
        """Greedy longest-first word pieces, as BERT has them."""
        if len(word) > _LONGEST_SPLIT_WORD:
            return [self._ids[OTHER]]
        pieces, known, longest = [], self._beginnings, _LONGEST_PIECE
        while word:
            head = word[:longest]
            while head not in known:
                if not (head := head[:-1]):
                    return [self._ids[OTHER]]
            pieces.append(known[head])
            word, known, longest = word[len(head) :], self._endings, self._longest_ending
        return pieces
