"""Fit the weights that name a language in Latin letters.

    python -m train.naming es_tweets.csv hi_chat.csv tr_news.csv ...

The files are as for `train.language`, and each one's name begins with its language's code and an
underscore. All languages that get no name here are one class, so give as many as can be had.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from hatefilter.scoring.english import Words, weigh
from hatefilter.scoring.language import (
    LATIN,
    PER_LOG_ODDS,
    ROMANISED_HINDI,
    SLOTS,
    WEIGHTS,
    outside_english,
    slots_of,
)
from hatefilter.series import series_of
from train.language import comments, excerpt

ROWS = 2500  # from each file
INVERSE_DECAY, STEPS = 0.05, 80
ROMANISED = {"hi": ROMANISED_HINDI}


def fit(texts: Sequence[str], columns: Sequence[int]) -> NDArray[np.int8]:
    """Logistic regression on the counts of the runs of letters, outside English passages."""
    words = Words.of(series_of(texts))
    by_text = np.split(weigh(words)[0], words.rows.searchsorted(np.arange(1, len(texts))))
    slots = slots_of(words) * np.concatenate([*map(outside_english, by_text)])[words.owners]
    rows = np.broadcast_to(words.rows[words.owners], slots.shape)[slots > 0]
    counts = csr_array(
        (np.ones(len(rows), np.float32), (rows, slots[slots > 0])), (len(texts), SLOTS)
    )
    model = LogisticRegression(C=INVERSE_DECAY, fit_intercept=False, max_iter=STEPS)
    weights = model.fit(counts, columns).coef_.T * PER_LOG_ODDS
    return np.ascontiguousarray(weights.round().clip(-127, 127), np.int8)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    given, random = parser.parse_args(arguments), Random(0)
    texts, columns = [], []
    for path in given.files:
        code = path.name.partition("_")[0]
        name, found = ROMANISED.get(code, code), comments(path, ROWS, is_english=False)
        texts += [excerpt(text, random) for text in found]
        columns += [LATIN.index(name) if name in LATIN else 0] * len(found)
    if missing := [name for at, name in enumerate(LATIN) if at not in columns]:
        parser.error(f"no comments in: {', '.join(missing)}")
    np.save(given.output, fit(texts, columns))


if __name__ == "__main__":
    main()
