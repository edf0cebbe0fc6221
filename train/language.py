"""Fit the weights that tell English from other languages.

    python -m train.language --english A.csv ... --other B.csv ... --words stopwords-iso.json

The files need the columns `text` and `split`; only `train` rows are read. The JSON object lists
common words by language, and stands in for the languages that have no comments.
"""

import argparse
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.english import LEAST_PER_WORD, MOST_PER_WORD, SLOT_BITS, WEIGHTS, Words
from hatefilter.scoring.language import ENGLISH, name_of
from hatefilter.series import series_of
from hatefilter.text.normalise import normalise

ENGLISH_ROWS, OTHER_ROWS, LISTED_ROWS = 5000, 8000, 1000  # from each file, or each list
MOST_WORDS, FEWEST_WORDS = 14, 3
PER_LOG_ODDS = 32  # weights are whole numbers
STEPS, RATE, DECAY = 120, 0.03, 3e-6
# A run that no text holds should lean foreign, as most languages have no texts here.
FIRST_WEIGHT = 0.07
INTERCEPT = -2.5  # the test itself asks for more proof
LEAK = 0.1  # of the gradient, past a word's limits
# Newer than most of the English comments, or a word of another language too.
SLANG = """af aight ain bruh bussin cuz da dat dats dawg deadass dem dey dis fam finna fr frfr
goated gon gonna idc idk ik ikr imma imo ion irl istg lmao lmfao lol lowkey mfs nah naw ngl nvm
ong pog rizz rn simp smh sus tbh tho tryna u ur wit ya yall yea yeet yo""".split()
SLANG_ROWS = 3000
NOT_PROSE = re.compile(r"(?:^|\s)(?:[@#]|/?[ru]/)\S+|:\w+:|\brt\b")

Floats = NDArray[np.float64]


def comments(path: Path, count: int, is_english: bool) -> list[str]:
    """Those in Latin letters. Every large source holds some of the other class."""
    rows = pl.read_csv(path, infer_schema=False).filter(split="train")["text"].drop_nulls()
    rows = _in_latin_letters(rows)
    texts = normalise(rows.sample(min(count, len(rows)), seed=0)).to_list()
    if is_english:
        return [text for text in texts if len(text) < 20 or _name(text, 0.7) in (None, ENGLISH)]
    # A small source gives several excerpts of each.
    return [text for text in texts if _name(text, 0.8) != ENGLISH] * min(3, count // len(texts))


def _name(text: str, confidence: float) -> str | None:
    return name_of(NOT_PROSE.sub(" ", text), confidence)


def listed(path: Path, random: Random) -> Iterator[str]:
    for language, words in json.loads(path.read_bytes()).items():
        latin = _in_latin_letters(series_of(words)).to_list()
        if language != ENGLISH and 2 * len(latin) > len(words):
            for _ in range(min(LISTED_ROWS, 3 * len(latin))):
                yield " ".join(random.choices(latin, k=random.randint(FEWEST_WORDS, 6)))


def _in_latin_letters(texts: pl.Series) -> pl.Series:
    return texts.filter(~texts.str.contains(r"[\p{L}--\p{Latin}]"))


def excerpt(text: str, random: Random) -> str:
    """Whole comments are too easy to teach much."""
    words, size = text.split(), random.randint(FEWEST_WORDS, MOST_WORDS)
    start = random.randint(0, max(0, len(words) - size))
    return " ".join(words[start : start + size])


def fit(texts: Sequence[str], are_foreign: NDArray[np.bool_]) -> NDArray[np.int8]:
    """Logistic regression on the sum of the words' limited weights, by Adam."""
    used = Words.of(series_of(texts))
    spelt = np.array(used.spelt(), object)
    distinct, which = np.unique(spelt, return_inverse=True)
    rows, which = np.divmod(np.unique(used.rows * len(distinct) + which), len(distinct))
    words = Words.of(series_of(distinct.tolist()))
    whole, runs = words.slots()
    slots = np.concatenate([whole, *runs]).astype(np.intp)
    owners = np.concatenate([words.rows, *[words.rows[words.owners]] * len(runs)])
    slots, owners = slots[slots > 0], owners[slots > 0]

    weights = np.full(1 << SLOT_BITS, FIRST_WEIGHT)
    mean, square = np.zeros((2, len(weights)))
    for step in range(1, STEPS + 1):
        raw = np.bincount(owners, weights[slots], len(distinct))
        limited = raw.clip(LEAST_PER_WORD / PER_LOG_ODDS, MOST_PER_WORD / PER_LOG_ODDS)
        odds = np.bincount(rows, limited[which], len(texts)) + INTERCEPT
        errors = (0.5 + 0.5 * np.tanh(odds / 2) - are_foreign) / len(texts)
        by_word = np.bincount(which, errors[rows], len(distinct))
        by_word *= np.where(raw == limited, 1, LEAK * (by_word * (raw - limited) > 0))
        gradient = np.bincount(slots, by_word[owners], len(weights))
        gradient += DECAY * (weights - FIRST_WEIGHT)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        weights -= RATE * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-5)
    weights[0] = 0
    return np.asarray((weights * PER_LOG_ODDS).round().clip(-127, 127), np.int8)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--english", type=Path, nargs="+", required=True)
    parser.add_argument("--other", type=Path, nargs="+", required=True)
    parser.add_argument("--words", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    given, random = parser.parse_args(arguments), Random(0)
    english = [text for path in given.english for text in comments(path, ENGLISH_ROWS, True)]
    english += [" ".join(random.sample(SLANG, FEWEST_WORDS)) for _ in range(SLANG_ROWS)]
    other = [text for path in given.other for text in comments(path, OTHER_ROWS, False)]
    texts = [*(excerpt(text, random) for text in english + other), *listed(given.words, random)]
    np.save(given.output, fit(texts, np.arange(len(texts)) >= len(english)))


if __name__ == "__main__":
    main()
