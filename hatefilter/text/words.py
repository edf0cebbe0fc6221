"""The slow path: the words, and their ids, in a run of characters that is no known word."""

import re
from functools import lru_cache

from hatefilter.text import NORMALISER_VERSION
from hatefilter.text.clean.codes import SIGN, without_codes
from hatefilter.text.clean.emphasis import GAP, MAY_BE_MARKED, close_or_part, without_marks
from hatefilter.text.clean.lookalikes import HOLDS_EMOJI_LETTER, guess_letters
from hatefilter.text.clean.sentences import LONGEST_NAME, is_sentence
from hatefilter.text.parts import (
    MARKS,
    replace_words,
    split_parts,
    with_false_handles_read,
    without_handles,
)
from hatefilter.text.pieces import Pieces
from hatefilter.text.repair.gluing import Ungluer
from hatefilter.text.repair.letters import LONGEST_SPLIT_WORD
from hatefilter.text.repair.spelling import LONGEST_READING, Speller, strip_accents
from hatefilter.text.vocabulary import NUMBER, Vocabulary

# What is left of a link or a retweet in an anonymised corpus.
RESIDUE = frozenset({"url", "http", "https", "rt", "@user"})
_NUMBER = re.compile(r"\$?\d[\d.,:]*")
_SYMBOLS = re.compile(r"['!|+*@$]+")
_LONGEST_HASHTAG = 1000
_SHORTEST_NAME = 4
_CACHED_WORDS = 1 << 16


class WordResolver:
    def __init__(self, vocabulary: Vocabulary, version: int = NORMALISER_VERSION) -> None:
        self.known = vocabulary.ids
        self.unglues, self._finds_sentences = version > 1, version > 2
        self.pieces = Pieces(vocabulary)
        # Names of places and faiths may be known as a piece alone, and get disguised too.
        names = [name for name in self.pieces.beginnings if len(name) >= _SHORTEST_NAME]
        self.speller = Speller([*vocabulary.words, *names], wary=version > 2)
        self.ungluer = Ungluer(vocabulary.words, self.speller.ranks)
        # An unknown word comes back with other marks around it.
        self._cached_unknown = lru_cache(_CACHED_WORDS)(self.word_ids)

    def ids(self, chunk: str) -> list[int]:
        known, found = self.known, []
        for part in self.parts(chunk):
            if part in known:
                found.append(known[part])
            elif len(part) <= LONGEST_SPLIT_WORD:
                found += self._cached_unknown(part)
            else:
                found += self.word_ids(part)
        return found

    def parts(self, chunk: str) -> list[str]:
        word = chunk.rstrip(MARKS)
        if word.isalpha() and word.isascii():  # most chunks, and no need for the splitting rules
            return [word] if word == chunk else [word, chunk[len(word)]]
        return split_parts(self._unmarked(chunk))

    def word_ids(self, word: str) -> list[int]:
        """The ids of one of a chunk's `parts`."""
        return [self.known[word]] if word in self.known else self.spelt_ids(self._read(word))

    def spelt_ids(self, words: list[str]) -> list[int]:
        """The ids of words as they stand, with no repairs."""
        known, found = self.known, []
        for word in words:
            if word in known:
                found.append(known[word])
            else:
                found += self.pieces.of(word)
        return found

    def undisguise(self, chunk: str) -> str:
        """The chunk with the repairs that `ids` makes, and otherwise as written."""
        return replace_words(self._unmarked(chunk), self._rewritten)

    def _rewritten(self, word: str) -> str:
        if word in self.known or _NUMBER.fullmatch(word.removeprefix("#")):
            return word
        words, written = self._read(word), word.removeprefix("#")
        text = " ".join(words).replace(" 's", "'s")
        bare = strip_accents(written)
        if len(words) == 1 and words[0] in self.known:
            return text
        # Signs between many words, or long ones, stand for spaces.
        is_one = sum(map(str.isalpha, words)) <= 2 and len(bare) <= LONGEST_NAME
        as_written = (bare, _SYMBOLS.sub(" ", bare).strip()) if is_one else (bare,)
        return written if words and text in as_written else text

    def _unmarked(self, chunk: str) -> str:
        if not self.unglues:
            return chunk
        if GAP in chunk:
            chunk = close_or_part(chunk, self.repair)
        if SIGN in chunk:
            chunk = without_codes(chunk, self.repair)
        if not chunk.isascii() and HOLDS_EMOJI_LETTER.search(chunk):
            guess = guess_letters(chunk)
            if guess.rstrip(MARKS) in self.known:
                return guess
        if self._finds_sentences:
            chunk = with_false_handles_read(chunk)
        if MAY_BE_MARKED.search(chunk):
            return without_marks(without_handles(chunk), self.repair)
        return chunk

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
        if known := self.repair(word):
            return [known]
        if word.startswith("@"):
            name = word.lstrip("@")
            found = self._read(name) if self._finds_sentences and len(name) > LONGEST_NAME else []
            return found if is_sentence(found) else []
        if "'" in word and self.unglues and (words := self.ungluer.part(word)):
            return words
        if word.endswith("'s"):
            return [*self._read_bare(word[:-2]), *filter(None, [self.repair("'s")])]
        if _SYMBOLS.search(word):
            return [each for part in _SYMBOLS.split(word) for each in self._read_bare(part)]
        return self._sentence_in(word) or [word]

    def _read_bare(self, word: str) -> list[str]:
        if not word:
            return []
        if known := self.repair(word):
            return [known]
        if not self.unglues:
            return [word]
        if core := self.ungluer.without_stray_letter(word):
            return [core]
        return self.ungluer.part(word) or self._sentence_in(word) or [word]

    def _sentence_in(self, word: str) -> list[str] | None:
        """Only for a word that its pieces cannot spell out."""
        is_plain = len(word) <= LONGEST_SPLIT_WORD and word.isascii() and word.isalpha()
        if self._finds_sentences and not is_plain:
            return self.ungluer.sentence_in(word)
        return None

    def repair(self, word: str) -> str | None:
        if self._finds_sentences and len(word) > LONGEST_READING and not word.isalpha():
            return None  # the speller would judge it by its beginning
        return word if word in self.known else self.speller.repair(word)

    def _read_hashtag(self, tag: str) -> list[str]:
        # A tag is known to be run together, so it needs less proof than other words do.
        if known := self.repair(tag):
            return [known]
        words = self.ungluer.segmenter.segment(tag) if len(tag) <= _LONGEST_HASHTAG else None
        return words if words and is_likely_tag(words) else self._read(tag)


def is_likely_tag(words: list[str]) -> bool:
    return bool(words) and [*map(len, words)].count(1) <= len(words) / 2
