"""What the networks learn to say: the verdicts, the corpora's labels, a teacher's scores."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.outputs import GROUPS, HARMS
from train.data.corpora import HEATED, IS_COMMENT
from train.data.outputs import HATE, OUTPUTS
from train.recipe import CorpusSettings

IS_READ = pl.col("verdict").is_not_null()
IS_SURE = pl.col("verdict").is_in([0.0, 1.0])


def policy_targets(
    rows: pl.DataFrame, corpora: Mapping[str, CorpusSettings], heated_weight: float = 1.0
) -> pl.DataFrame:
    """The outputs by the policy, `weight`, `easy` (assumed harmless) and `written` (made up).

    The corpora draw other lines around hate and threats, so of their labels only the zeros stand.
    Comments that nobody read are those that no model scored high.
    """
    shares = {name: corpus.own_share for name, corpus in corpora.items()}
    own_share = pl.col("corpus").replace_strict(shares, default=0.0, return_dtype=pl.Float32)
    own, verdict = pl.col(HATE), pl.col("verdict")
    is_assumed = ~IS_READ & (own_share == 0) & (IS_COMMENT | own.eq_missing(0))
    hate = pl.coalesce(
        verdict + own_share * (own - verdict),
        verdict,
        pl.when(own_share > 0).then(own),
        pl.when(is_assumed).then(0.0),
    )
    # What is not toxic at all is none of its kinds.
    harms = {harm: pl.coalesce(harm, pl.when(pl.col("toxic") == 0).then(0.0)) for harm in HARMS}
    is_no_threat = (harms["threat"] < 0.5) | (is_assumed & IS_COMMENT)
    harms["threat"] = pl.coalesce("threatens", pl.when(is_no_threat).then(0.0))
    worst = pl.max_horizontal(hate, harms["threat"])
    # Only where toxicity was rated: a source that gave nothing but ones would be toxic as a whole.
    is_raised = (worst > 0.5) & pl.col("toxic").is_not_null()
    harms["toxic"] = pl.when(is_raised).then(pl.max_horizontal(worst, "toxic")).otherwise("toxic")
    return rows.with_columns(
        *(value.cast(pl.Float32).alias(name) for name, value in {HATE: hate, **harms}.items()),
        weight=pl.when(folder=HEATED).then(heated_weight).otherwise(1.0).cast(pl.Float32),
        easy=is_assumed & (pl.max_horizontal(0, *HARMS) < 0.5),
        written=own_share > 0,
    )


def blend(rows: pl.DataFrame, teacher: NDArray[np.float32], share: float) -> pl.DataFrame:
    """`teacher` is NaN in the rows that it did not score, and has `share` where a label exists."""
    labels = rows.select(OUTPUTS).to_numpy().astype(np.float32)
    both = labels + share * (teacher - labels)
    targets = np.where(np.isnan(labels), teacher, np.where(np.isnan(teacher), labels, both))
    # Too few of the teacher's rows name a group for it to learn the rarer ones.
    targets[:, -len(GROUPS) :] = labels[:, -len(GROUPS) :]
    return rows.with_columns(*pl.DataFrame(targets, OUTPUTS).fill_nan(None))
