"""What the BiLSTMs learn to say: labels, the teacher's scores, or 0 where all is plain."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.outputs import GROUPS, HARMS
from train.data.everyday import UNREAD
from train.data.outputs import HATE, OUTPUTS
from train.recipe import DraftSettings

# An unlabelled row is taken to be free of a harm for which the draft scores it under this.
PLAINLY_HARMLESS = 0.2
HATE_ERROR_WEIGHT = 4
# Of the draft's threat score. Many raters count talk of violence as a threat, so it ranks between.
TALK_OF_VIOLENCE = 0.25

_IS_UNREAD = pl.col("corpus") == UNREAD
_IS_ASSUMED_HARMLESS = _IS_UNREAD | pl.col("ordinary")


def assume_harmless(rows: pl.DataFrame) -> pl.DataFrame:
    """Without a second opinion, unread talk counts as free of hate: nearly all of it is."""
    return rows.with_columns(
        pl.when(_IS_UNREAD).then(0.0).otherwise(HATE).cast(pl.Float32).alias(HATE),
        easy=_IS_ASSUMED_HARMLESS,
    )


def doubtful(
    rows: pl.DataFrame, draft: NDArray[np.float32], settings: DraftSettings
) -> NDArray[np.bool_]:
    """Which rows are worth the teacher's time. A missing label counts as 0 here."""
    names = (HATE, *HARMS)
    errors = np.abs(draft[:, : len(names)] - rows.select(names).fill_null(0).to_numpy())
    table = rows.select("corpus", "text").hstack(pl.DataFrame(errors, names))
    # Against its corpus's mean, so that a rare harm gets its turn.
    relative = {name: pl.col(name) / (pl.col(name).mean().over("corpus") + 0.01) for name in names}
    relative[HATE] *= HATE_ERROR_WEIGHT
    is_short = pl.col("text").str.len_chars() <= settings.longest
    table = table.with_columns(doubt=pl.when(is_short).then(pl.max_horizontal(relative.values())))
    turn = pl.col("doubt").rank("ordinal", descending=True).over("corpus")
    wanted = pl.col("corpus").replace_strict(settings.rows, default=0, return_dtype=pl.Int64)
    return table.select((turn <= wanted).fill_null(False)).to_series().to_numpy()


def blend(
    rows: pl.DataFrame, draft: NDArray[np.float32], teacher: NDArray[np.float32], share: float
) -> pl.DataFrame:
    """`teacher` is NaN in the rows that it did not score, and has `share` where a label exists."""
    labels = rows.select(OUTPUTS).to_numpy().astype(np.float32)
    both = labels + share * (teacher - labels)
    targets = np.where(np.isnan(labels), teacher, np.where(np.isnan(teacher), labels, both))

    harms, groups = slice(-len(GROUPS)), slice(-len(GROUPS), None)
    is_everyday = rows["source"].is_not_null().to_numpy()[:, None]
    is_plain = is_everyday & np.isnan(targets[:, harms]) & (draft[:, harms] < PLAINLY_HARMLESS)
    targets[:, harms][is_plain] = 0
    threat = OUTPUTS.index("threat")
    is_violent = is_everyday[:, 0] & (draft[:, threat] >= PLAINLY_HARMLESS)
    least = TALK_OF_VIOLENCE * draft[is_violent, threat]
    targets[is_violent, threat] = np.fmax(targets[is_violent, threat], least)
    # Only hate has a target group.
    targets[:, groups] = np.where(targets[:, :1] >= 0.5, targets[:, groups], labels[:, groups])
    return rows.with_columns(
        *pl.DataFrame(targets, OUTPUTS).fill_nan(None),
        easy=_IS_ASSUMED_HARMLESS & pl.Series(np.isnan(teacher[:, 0])),
    )
