"""Fit the weights that name a language in Latin letters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from hatefilter.scoring.english import Words, weigh
from hatefilter.scoring.language import (
    PER_LOG_ODDS,
    SLOTS,
    outside_english,
    slots_of,
)
from hatefilter.series import series_of

INVERSE_DECAY, STEPS = 0.05, 80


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
