"""The slow path: the words, and their ids, in a run of characters that is no known word."""

import re
from functools import lru_cache

from hatefilter.text import NORMALISER_VERSION
from hatefilter.text.colours import SIGN, without_codes
from hatefilter.text.emoji_letters import HOLDS_EMOJI_LETTER, guess_letters
from hatefilter.text.emphasis import MAY_BE_MARKED, without_marks
from hatefilter.text.gluing import Ungluer
from hatefilter.text.parts import MARKS, replace_words, split_parts, without_handles
from hatefilter.text.seams import SEAM, close_or_part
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
_CACHED_WORDS = 1 << 16


class WordResolver:
    def __init__(self, vocabulary: Vocabulary, version: int = NORMALISER_VERSION) -> None:
        self._ids = ids = vocabulary.ids
        pieces = vocabulary.pieces
        self._beginnings = {each[:-2]: ids[each] for each in pieces if each.endswith(CONTINUATION)}
        self._endings = {each[2:]: ids[each] for each in pieces if each.startswith(CONTINUATION)}
        self._longest_ending = min(_LONGEST_PIECE, max(map(len, self._endings), default=0))
        # Names of places and faiths may be known as a piece alone, and get disguised too.
        names = [name for name in self._beginnings if len(name) >= _SHORTEST_NAME]
        self._speller = Speller([*vocabulary.words, *names])
        self._ungluer = Ungluer(vocabulary.words, names, self._speller) if version > 1 else None
        # An unknown word comes back with other marks around it.
        self._cached_unknown = lru_cache(_CACHED_WORDS)(self._unknown)

    def ids(self, chunk: str) -> list[int]:
        known = self._ids
        word = chunk.rstrip(MARKS)
        if word.isalpha() and word.isascii():  # most chunks, and no need for the splitting rules
            parts = [word] if word == chunk else [word, chunk[len(word)]]
        else:
            parts = split_parts(self._unmarked(chunk))
        found = []
        for part in parts:
            if part in known:
                found.append(known[part])
            elif len(part) <= _LONGEST_SPLIT_WORD:
                found += self._cached_unknown(part)
            else:
                found += self._unknown(part)
        return found

    def undisguise(self, chunk: str) -> str:
        """The chunk with the repairs that `ids` makes, and otherwise as written."""
        return replace_words(self._unmarked(chunk), self._rewritten)

    def _rewritten(self, word: str) -> str:
        if word in self._ids or _NUMBER.fullmatch(word.removeprefix("#")):
            return word
        words, written = self._read(word), word.removeprefix("#")
        text = " ".join(words).replace(" 's", "'s")
        bare = strip_accents(written)
        if len(words) == 1 and words[0] in self._ids:
            return text
        return written if words and text in (bare, _SYMBOLS.sub(" ", bare).strip()) else text

    def _unmarked(self, chunk: str) -> str:
        if self._ungluer is None:
            return chunk
        if SEAM in chunk:
            chunk = close_or_part(chunk, self._repair)
        if SIGN in chunk:
            chunk = without_codes(chunk, self._repair)
        if not chunk.isascii() and HOLDS_EMOJI_LETTER.search(chunk):
            guess = guess_letters(chunk)
            if guess.rstrip(MARKS) in self._ids:
                return guess
        if MAY_BE_MARKED.search(chunk):
            return without_marks(without_handles(chunk), self._repair)
        return chunk

    def _unknown(self, word: str) -> list[int]:
        known, found = self._ids, []
        for each in self._read(word):
            if each in known:
                found.append(known[each])
            else:
                found += self._pieces(each)
        return found

    def _read(self, word: str) -> list[str]:
        """The words that `word` stands for, known or not."""
        if word in RESIDUE:
            return []
        if word.isalpha() and word.isascii():  # none of the rules below is for these
            return self._read_bare(word)
        if _NUMBER.fullmatch(word):
            return [NUMBER]
        if word.startswith("#"):
            return self._read_hashtag(word[1:])
        word = strip_accents(word)
        if known := self._repair(word):
            return [known]
        if word.startswith("@"):
            return []
        if "'" in word and self._ungluer and (words := self._ungluer.part(word)):
            return words
        if word.endswith("'s"):
            return [*self._read_bare(word[:-2]), *filter(None, [self._repair("'s")])]
        if _SYMBOLS.search(word):
            return [each for part in _SYMBOLS.split(word) for each in self._read_bare(part)]
        return [word]

    def _read_bare(self, word: str) -> list[str]:
        if not word:
            return []
        if known := self._repair(word):
            return [known]
        if ungluer := self._ungluer:
            if core := ungluer.without_stray_letter(word):
                return [core]
            return ungluer.part(word) or [word]
        return [word]

    def _repair(self, word: str) -> str | None:
        return word if word in self._ids else self._speller.repair(word)

    def _read_hashtag(self, tag: str) -> list[str]:
        # A tag is known to be run together, so it needs less proof than other words do.
        if known := self._repair(tag):
            return [known]
        words = self._speller.segment(tag) if len(tag) <= _LONGEST_HASHTAG else None
        if words and sum(len(word) == 1 for word in words) <= len(words) / 2:
            return words
        return self._read(tag)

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
