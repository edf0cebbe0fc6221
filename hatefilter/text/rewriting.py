"""Change some of a column's texts, with few calls to polars, since each has a fixed cost."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

Change = Callable[[pl.Series], pl.Series]
# Python searches so little text in the time that polars takes to begin.
MOST_BYTES_FOR_PYTHON = 1500


def rewrite(texts: pl.Series, pattern: str, change: Change, literal: bool = False) -> pl.Series:
    """Change only the texts that hold the pattern, which Python and polars must read alike."""
    if texts.estimated_size() > MOST_BYTES_FOR_PYTHON or texts.has_nulls():
        return rewrite_chosen(texts, texts.str.contains(pattern, literal=literal), change)
    search = re.compile(re.escape(pattern) if literal else pattern).search
    holding = [search(text) is not None for text in texts.to_list()]
    return rewrite_chosen(texts, pl.Series(holding), change) if any(holding) else texts


def rewrite_chosen(texts: pl.Series, chosen: pl.Series, change: Change) -> pl.Series:
    if not chosen.any():
        return texts
    if chosen.all(ignore_nulls=False):
        return change(texts)
    return texts.clone().scatter(np.flatnonzero(chosen.to_numpy()), change(texts.filter(chosen)))
