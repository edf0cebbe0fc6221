"""Is this English? The BiLSTMs read nothing else.

Each word has a weight, for English or against, from the runs of letters in it. The weights are
fitted by `train/languages/` and belong to no bundle. They are whole numbers, which add up alike
in any batch.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text.sequences import Mask, Rows
from hatefilter.text.tokenizer import Tokenized
from hatefilter.text.vocabulary import CONTINUATION, OTHER, Vocabulary

SLOT_BITS = 18
LONGEST_RUN = 5
# Handles, tags, emoji names, words with digits, and whatever else is no letter.
_NO_WORD = r"(?:^| )(?:[@#]|/?[ru]/)[!-~]+|:[a-z_-]+:|[a-z]*[0-9][a-z0-9]*|[^\p{L}\p{M}' ]|\x{fe0f}"
# The tokenizer drops a mention, which runs on to the end of a clause in a script without spaces.
_SENTENCE_AS_MENTION = r"(?:@|u/)[\w@-]*[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{8}"
_SPACE, _APOSTROPHE, _NEXT_TEXT = map(ord, " '\n")
_PRIME, _SCATTER = np.uint32(1_000_003), np.uint32(2_654_435_761)
_POWERS = np.cumprod(np.full(64, _PRIME), dtype=np.uint32)
# Greek begins here, and of what follows only Vietnamese letters are Latin.
_OTHER_SCRIPTS, _VIETNAMESE = 0x370, 0x1E
_BLOCK_BITS, _EAST_ASIAN = 7, 0x3040

WEIGHTS = Path(__file__).with_name("english.npy")
# One word proves nothing, since it may be a name. English words count for less than others, since
# many languages borrow them, and a text that is half English is half unread.
LEAST_PER_WORD, MOST_PER_WORD, FOREIGN_FROM = -48, 96, 108
_LEAST_MEAN = 20  # or a long list of names would add up to a language
_FOREIGN_STRETCH = 320  # a foreign sentence is unread, however much English lies around it
_ENGLISH_STRETCH = 72  # two plainly English words
# In another script, one word in this many makes a text foreign, and so do this many in any text.
_ONE_IN, _MOST_IN_OTHER_SCRIPTS = 12, 4
_UNSPELT = 1 << 20  # for a word that the tokenizer cannot spell, as in another script

Weights = NDArray[np.int64]


@dataclass(frozen=True)
class Words:
    codes: NDArray[np.uint32]  # each word's code points, between two spaces of its own
    starts: Rows
    owners: Rows  # for each code point, its word
    rows: Rows  # for each word, its text

    @classmethod
    def of(cls, normalised: pl.Series) -> Self:
        joined = normalised.str.replace_all(_NO_WORD, " ").str.join("\n").item()
        codes = np.frombuffer(f" {joined} ".encode("utf-32-le"), np.uint32)
        is_letter = codes > _APOSTROPHE
        is_letter[1:-1] |= (codes[1:-1] == _APOSTROPHE) & is_letter[:-2] & is_letter[2:]
        edges = np.flatnonzero(is_letter[1:] != is_letter[:-1])
        before, lengths = edges[::2], edges[1::2] - edges[::2] + 2
        starts, owners = lengths.cumsum() - lengths, np.arange(len(lengths)).repeat(lengths)
        spaced = codes[(before - starts)[owners] + np.arange(len(owners))]
        spaced[starts] = spaced[starts + lengths - 1] = _SPACE
        rows = np.flatnonzero(codes == _NEXT_TEXT).searchsorted(before, side="right")
        return cls(spaced, starts, owners, rows)

    def __len__(self) -> int:
        return len(self.starts)

    def spelt(self) -> list[str]:
        return self.codes.tobytes().decode("utf-32-le").split()

    def slots(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """Hashes: for each word, its own; and by length, of the run that ends at each code point.

        Slot 0 stands for a run that would begin before its word.
        """
        codes, offsets = self.codes, np.arange(len(self.codes)) - self.starts[self.owners]
        whole = np.add.reduceat(codes * _POWERS.take(offsets, mode="clip"), self.starts)
        runs, hashes = np.empty((LONGEST_RUN - 1, len(codes)), np.uint32), codes.copy()
        for back, slots in enumerate(runs, 1):
            hashes[back:] += codes[:-back] * _POWERS[back]
            np.multiply(_slot(hashes), offsets >= back, out=slots)
        return _slot(whole.astype(np.uint32)), runs

    def are_latin(self) -> NDArray[np.bool_]:
        highest = np.maximum.reduceat(self.codes, self.starts)
        return np.asarray((highest < _OTHER_SCRIPTS) | (highest >> 8 == _VIETNAMESE))

    def in_other_scripts(self) -> Rows:
        """For each word, as how many words of another script than Latin it counts.

        Faces are drawn with letters too, but seldom with two different ones of one script.
        """
        places = np.flatnonzero(self.codes >= _OTHER_SCRIPTS)
        letters, following = self.codes[places], self.codes[places + 1]
        is_unspaced = (letters >= _EAST_ASIAN) & (following >= _EAST_ASIAN)
        is_kin = (letters >> _BLOCK_BITS == following >> _BLOCK_BITS) | is_unspaced
        is_pair = is_kin & (letters != following) & (letters >> 8 != _VIETNAMESE)
        pairs, unspaced = (
            np.bincount(self.owners[places[chosen]], minlength=len(self))
            for chosen in (is_pair, is_pair & is_unspaced)
        )
        return np.maximum(pairs > 0, unspaced // 2)


def _slot(hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return hashes * _SCATTER >> np.uint32(32 - SLOT_BITS)


class EnglishTest:
    """Safe to share between threads."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        words = Words.of(pl.Series(vocabulary.words, dtype=pl.String))
        self._at_worst = np.zeros(len(vocabulary.tokens), np.int64)
        if len(words):
            first = vocabulary.ids[vocabulary.words[0]]
            self._at_worst[first + words.rows] = weigh(words)[0]
        beginnings = [piece for piece in vocabulary.pieces if piece.endswith(CONTINUATION)]
        self._at_worst[[vocabulary.ids[piece] for piece in beginnings]] = MOST_PER_WORD
        self._at_worst[vocabulary.ids[OTHER]] = _UNSPELT

    def are_foreign(self, texts: Tokenized) -> Mask:
        """Most texts are English by their tokens, even if every unknown word is foreign.

        That is quick, and sees through disguises. Only the rest are read letter by letter.
        """
        foreign, tokens = np.zeros(len(texts), bool), texts.tokens
        rows = np.flatnonzero(tokens.lengths)
        total, stretch = _sums(self._at_worst.take(tokens.ids), tokens.starts[rows])
        in_doubt = texts.normal.str.contains(_SENTENCE_AS_MENTION).to_numpy(writable=True)
        in_doubt[rows] |= (total >= FOREIGN_FROM) | (stretch >= _FOREIGN_STRETCH)
        if len(rows := np.flatnonzero(in_doubt)):
            foreign[rows[_foreign_rows(Words.of(texts.normal[rows]))]] = True
        return foreign

    def hold_english(self, texts: Tokenized) -> Mask:
        """Whether there is some English in each, be it disguised or amid another language."""
        holds, tokens = np.zeros(len(texts), bool), texts.tokens
        rows, weights = np.flatnonzero(tokens.lengths), self._at_worst.take(tokens.ids)
        _, stretch = _sums(np.where(weights == _UNSPELT, 0, -weights), tokens.starts[rows])
        holds[rows] = stretch >= _ENGLISH_STRETCH
        return holds


def _foreign_rows(words: Words) -> Rows:
    if not len(words):
        return words.rows
    weights, slots = weigh(words)
    # A repeated word counts once, or a row of one emote would be a language.
    once = np.sort(np.unique(words.rows << SLOT_BITS | slots, return_index=True)[1])
    rows, starts, counts = np.unique(words.rows[once], return_index=True, return_counts=True)
    total, stretch = _sums((weights * words.are_latin())[once], starts)
    unread = np.add.reduceat(words.in_other_scripts()[once], starts)
    return rows[
        (total >= np.maximum(FOREIGN_FROM, _LEAST_MEAN * counts))
        | (stretch >= _FOREIGN_STRETCH)
        | (unread >= np.minimum(counts / _ONE_IN, _MOST_IN_OTHER_SCRIPTS))
    ]


def _sums(weights: Weights, starts: Rows) -> tuple[Weights, Weights]:
    """For the text at each of the `starts`: in all, and over its most foreign stretch."""
    totals = np.add.reduceat(weights, starts)
    # A drop before each text keeps stretches within it.
    running = weights.copy()
    running[starts[1:]] -= _UNSPELT * np.diff(starts)
    running.cumsum(out=running)
    return totals, np.maximum.reduceat(running - np.minimum.accumulate(running - weights), starts)


def weigh(words: Words) -> tuple[Weights, NDArray[np.uint32]]:
    """Each word's weight, and its hash."""
    weights, (whole, runs) = _weights(), words.slots()
    by_runs = np.add.reduceat(weights.take(runs).sum(0, np.int64), words.starts)
    return (by_runs + weights[whole]).clip(LEAST_PER_WORD, MOST_PER_WORD), whole


@cache
def _weights() -> NDArray[np.int8]:
    return np.asarray(np.load(WEIGHTS), np.int8)
