"""Draw rows for work that is too slow to do on them all."""

import hashlib
from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from train.data.outputs import HATE

_IS_MARKED = pl.any_horizontal(pl.col(HATE, "threat", "objects") > 0).fill_null(False)


def is_drawn(rows: pl.DataFrame, counts: Mapping[str, int], seed: int) -> pl.Series:
    """So many rows of each folder, of those that have any label that was not just assumed.

    Half of the chance goes to the few that are marked as hate, unsure, a threat or an objection.
    """
    is_labelled = ~pl.col("easy") | pl.col("toxic").is_not_null()
    alike = pl.len().over("folder", is_labelled.alias("labelled"), _IS_MARKED.alias("marked"))
    # Weighted sampling without replacement, after Efraimidis and Spirakis.
    turn = pl.when(is_labelled).then(pl.Series(-np.log(lots(rows["text"], seed))) * alike)
    wanted = pl.col("folder").replace_strict(counts, default=0, return_dtype=pl.Int64)
    drawn = pl.col("turn").rank("ordinal").over("folder") <= wanted
    return rows.with_columns(turn=turn).select(drawn.fill_null(False)).to_series()


def lots(texts: pl.Series, seed: int) -> NDArray[np.float64]:
    """A number above 0 and up to 1 for each text, which no other row can change."""
    digests = (hashlib.sha256(f"{seed} {text}".encode()).digest()[:4] for text in texts.to_list())
    return np.asarray((np.frombuffer(b"".join(digests), "<u4") + 1.0) / 2**32)
