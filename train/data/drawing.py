"""Draw rows for work that is too slow to do on them all."""

import hashlib
from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.outputs import HARMS
from train.data.outputs import HATE


def draw_balanced(rows: pl.DataFrame, counts: Mapping[str, int], seed: int) -> pl.DataFrame:
    """So many rows of each corpus. Half of the chance goes to its harms, shared evenly."""
    positives = [(pl.col(name) >= 0.5).fill_null(False) for name in (HATE, *HARMS)]
    harmless = ~pl.any_horizontal(positives)
    harms = pl.sum_horizontal(positive.any() for positive in positives).clip(1)
    chance = harmless / harmless.sum().clip(1) + pl.sum_horizontal(
        positive / positive.sum().clip(1) / harms for positive in positives
    )
    rows = rows.filter(pl.col("corpus").is_in(list(counts)))
    # Weighted sampling without replacement, after Efraimidis and Spirakis.
    turn = pl.Series(-np.log(lots(rows["text"], seed))) / chance.over("corpus")
    wanted = pl.col("corpus").replace_strict(counts, return_dtype=pl.Int64)
    return (
        rows.with_columns(turn=turn)
        .filter(pl.col("turn").rank("ordinal").over("corpus") <= wanted)
        .drop("turn")
    )


def lots(texts: pl.Series, seed: int) -> NDArray[np.float64]:
    """A number above 0 and up to 1 for each text, which no other row can change."""
    digests = (hashlib.sha256(f"{seed} {text}".encode()).digest()[:4] for text in texts.to_list())
    return np.asarray((np.frombuffer(b"".join(digests), "<u4") + 1.0) / 2**32)
