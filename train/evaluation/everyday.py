"""What a moderator will see: flags on everyday talk, against its model-labelled verdicts."""

from collections.abc import Sequence

import polars as pl

from hatefilter.metrics import threshold_for_false_positives
from train.evaluation.scoring import Figures, Judge

FALSE_ALARM_RATES = (0.003, 0.001)

_VERDICT = pl.col("label").fill_null(0)  # unread rows count as harmless


def measure_everyday(judge: Judge, talk: pl.DataFrame, unseen: Sequence[str]) -> Figures:
    """`talk` holds all rows that training did not see."""
    talk = judge.scored(talk)
    held_out = talk.filter(pl.col("split").is_in(["dev", "test"]))
    heated_test = talk.filter("heated", split="test")
    never_seen = talk.filter(pl.col("source").is_in(unseen))
    return {
        name: {
            "modes": {mode: _counts(rows, at) for mode, at in judge.thresholds.items()},
            "caught_at": {str(rate): _caught_at(rows, rate) for rate in FALSE_ALARM_RATES},
        }
        for name, rows in {"all": held_out, "heated": heated_test, "unseen": never_seen}.items()
        if len(rows)
    }


def _counts(rows: pl.DataFrame, threshold: float) -> Figures:
    is_flagged = pl.col("score") >= threshold
    return rows.select(
        hate=(_VERDICT == 1).sum(),
        harmless=(_VERDICT == 0).sum(),
        hate_flagged=(is_flagged & (_VERDICT == 1)).sum(),
        unsure_flagged=(is_flagged & (_VERDICT == 0.5)).sum(),
        harmless_flagged=(is_flagged & (_VERDICT == 0)).sum(),
        unread_flagged=(is_flagged & pl.col("label").is_null()).sum(),
    ).row(0, named=True)


def _caught_at(rows: pl.DataFrame, rate: float) -> int:
    """The hate caught at the threshold that flags this share of the harmless rows."""
    threshold = threshold_for_false_positives(rows.filter(_VERDICT == 0)["score"], rate)
    return len(rows.filter(_VERDICT == 1, pl.col("score") >= threshold))
