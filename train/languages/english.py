"""Fit the weights that tell English from other languages."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.english import LEAST_PER_WORD, MOST_PER_WORD, SLOT_BITS, Words
from hatefilter.series import series_of

PER_LOG_ODDS = 32  # weights are whole numbers
STEPS, RATE, DECAY = 120, 0.03, 3e-6
# A run that no text holds should lean foreign, as most languages have no texts here.
FIRST_WEIGHT = 0.07
INTERCEPT = -2.5  # the test itself asks for more proof
LEAK = 0.1  # of the gradient, past a word's limits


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
