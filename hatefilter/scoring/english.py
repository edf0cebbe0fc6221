"""Is this English? The models read nothing else.

Each word has a weight, for English or against, from the runs of letters in it. The weights are
fitted by `train/language.py` and belong to no bundle. They are whole numbers, which add up alike
in any batch.
"""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.letter_runs import SLOT_BITS, Words
from hatefilter.text.sequences import Mask, Rows
from hatefilter.text.tokenizer import Tokenized
from hatefilter.text.vocabulary import CONTINUATION, OTHER, Vocabulary

WEIGHTS = Path(__file__).with_name("english.npy")
# One word proves nothing, since it may be a name. English words count for less than others, since
# many languages borrow them, and a text that is half English is half unread.
LEAST_PER_WORD, MOST_PER_WORD, FOREIGN_FROM = -48, 96, 108
_LEAST_MEAN = 20  # or a long list of names would add up to a language
_FOREIGN_STRETCH = 320  # a foreign sentence is unread, however much English lies around it
# In another script, one word in this many makes a text foreign, and so do this many in any text.
_ONE_IN, _MOST_IN_OTHER_SCRIPTS = 12, 4
_UNSPELT = 1 << 20  # for a word that the tokenizer cannot spell, as in another script

Weights = NDArray[np.int64]


class EnglishTest:
    """Safe to share between threads."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        words = Words.of(pl.Series(vocabulary.words, dtype=pl.String))
        self._at_worst = np.zeros(len(vocabulary.tokens), np.int64)
        if len(words):
            first = vocabulary.ids[vocabulary.words[0]]
            self._at_worst[first + words.rows] = _weigh(words)[0]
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
        rows = rows[(total >= FOREIGN_FROM) | (stretch >= _FOREIGN_STRETCH)]
        if len(rows):
            foreign[rows[_foreign_rows(Words.of(texts.normal[rows]))]] = True
        return foreign


def _foreign_rows(words: Words) -> Rows:
    if not len(words):
        return words.rows
    weights, slots = _weigh(words)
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


def _weigh(words: Words) -> tuple[Weights, NDArray[np.uint32]]:
    """Each word's weight, and its hash."""
    weights, (whole, runs) = _weights(), words.slots()
    by_runs = np.add.reduceat(weights.take(runs).sum(0, np.int64), words.starts)
    return (by_runs + weights[whole]).clip(LEAST_PER_WORD, MOST_PER_WORD), whole


@cache
def _weights() -> NDArray[np.int8]:
    return np.asarray(np.load(WEIGHTS), np.int8)
