"""What a moderator will see: flags on real comments, against their model-labelled verdicts."""

import polars as pl
from sklearn.metrics import average_precision_score

from train.data.corpora import EVERYDAY, HEATED
from train.evaluation.scoring import Figures, Measurer

LENGTHS = {
    "under 20": (0, 19),
    "20 to 60": (20, 60),
    "61 to 200": (61, 200),
    "over 200": (201, 1e9),
}

_VERDICT = pl.col("verdict").fill_null(0)  # unlabelled rows count as harmless
_WORDS = pl.col("text").str.count_matches(r"\S+")


def measure_comments(measurer: Measurer, comments: pl.DataFrame) -> Figures:
    """`comments` are the `dev` and `test` rows. No model chose the `random` ones."""
    heated = measurer.scored(comments.filter(folder=HEATED))
    everyday = measurer.scored(comments.filter(folder=EVERYDAY, split="test"))
    test = heated.filter(split="test")
    drawn, balanced = test.filter("random"), measurer.thresholds["balanced"]
    return {
        "average_precision": {
            "random": _average_precision(drawn),
            "all": _average_precision(test),
        },
        "modes": {mode: counts(drawn, at) for mode, at in measurer.thresholds.items()},
        "heated": counts(test, balanced),
        "everyday": counts(everyday, balanced),
        "objects": counts(heated.filter(pl.col("objects") > 0.5), balanced),
        "lengths": {
            name: counts(heated.filter(_WORDS.is_between(*ends)), balanced)
            for name, ends in LENGTHS.items()
        },
    }


def counts(rows: pl.DataFrame, threshold: float, verdict: pl.Expr = _VERDICT) -> Figures:
    is_flagged = pl.col("score") >= threshold
    return rows.select(
        harmful=(verdict == 1).sum(),
        harmless=(verdict == 0).sum(),
        harmful_flagged=(is_flagged & (verdict == 1)).sum(),
        unsure_flagged=(is_flagged & verdict.is_between(0, 1, closed="none")).sum(),
        harmless_flagged=(is_flagged & (verdict == 0)).sum(),
        unlabelled_flagged=(is_flagged & pl.col("verdict").is_null()).sum(),
    ).row(0, named=True)


def agreement(labels: pl.DataFrame) -> Figures:
    """Of the comments that were labelled twice."""
    twice = labels.group_by("corpus", "key").agg("label").filter(pl.col("label").list.len() > 1)
    said = pl.col("label").list
    return {
        "comments": labels.n_unique(["corpus", "key"]),
        **twice.select(
            twice=pl.len(),
            same=(said.n_unique() == 1).sum(),
            opposed=(said.contains("hate") & said.contains("harmless")).sum(),
        ).row(0, named=True),
    }


def _average_precision(rows: pl.DataFrame) -> float | None:
    sure = rows.filter(_VERDICT.is_in([0.0, 1.0])).select("score", hate=_VERDICT == 1)
    return (
        float(average_precision_score(sure["hate"], sure["score"])) if sure["hate"].any() else None
    )
