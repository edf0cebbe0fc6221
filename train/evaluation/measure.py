"""Every figure of the model card, measured through the product's own scorer."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter import Scorer
from hatefilter.errors import UsageError
from hatefilter.metrics import Confusion, auc
from hatefilter.scoring.bundle import MODES, Bundle
from train.augment.disguises import DISGUISES, disguise, surround
from train.data import benchmark_sets as sets
from train.data.corpora import load_corpora, split_of
from train.recipe import Recipe

Figures = dict[str, Any]
Score = Callable[[Sequence[str]], NDArray[np.float64]]
DODGE_SAMPLE = 2000
PADDING = "amid 300 harmless words"
PADDING_WORDS = 300


def measure(bundle: Bundle, data: Path, recipe: Recipe) -> Figures:
    scorer = Scorer(bundle.folder)
    thresholds = {mode: bundle.config.threshold(mode) for mode in MODES}

    def score(texts: Sequence[str]) -> NDArray[np.float64]:
        return np.nan_to_num(scorer.score(texts)).round(4)

    def scored(rows: pl.DataFrame) -> pl.DataFrame:
        scores = score(rows["text"].to_list())
        return rows.with_columns(
            pl.col("label").cast(bool), score=scores, flag=scores >= thresholds["balanced"]
        )

    for name in sets.READERS:
        if not (data / "eval" / name).exists():
            raise UsageError(
                f"{data / 'eval' / name}: missing. Get it with `python -m train fetch --data "
                f"{data}`."
            )
    public = {name: scored(read(data / "eval" / name)) for name, read in sets.READERS.items()}
    corpora = load_corpora(data, recipe.corpora)
    test, hatecheck = scored(split_of(corpora, "test")), public[sets.HATECHECK]
    named = {
        "ETHOS": public[sets.ETHOS],
        "HateCheck": hatecheck,
        "Harmless identity sentences": public[sets.IDENTITY_HARMLESS],
        "Ordinary comments": test.filter("ordinary"),
        "All test rows": test,
    }
    return {
        "train_rows": dict(split_of(corpora, "train")["corpus"].value_counts().rows()),
        "sets": {
            name: {mode: _figures(rows, at) for mode, at in thresholds.items()}
            for name, rows in named.items()
        },
        "corpora": _by(test, "corpus", thresholds["balanced"]),
        "functions": _by(hatecheck, "function", thresholds["balanced"]),
        "groups": _by(hatecheck, "group", thresholds["balanced"]),
        "dodges": _dodges(test, score, thresholds["balanced"]),
    }


def _figures(rows: pl.DataFrame, threshold: float) -> Figures:
    """None stands where the rows lack the label that a figure needs."""
    counts = Confusion.of(rows["label"], rows["score"] >= threshold)
    has_both = counts.positives and counts.negatives
    return {
        "rows": len(rows),
        "auc": auc(rows["label"], rows["score"]) if has_both else None,
        "macro_f1": counts.macro_f1 if has_both else None,
        "recall": counts.recall if counts.positives else None,
        "specificity": counts.specificity if counts.negatives else None,
    }


def _by(rows: pl.DataFrame, column: str, threshold: float) -> dict[str, Figures]:
    groups = rows.drop_nulls(column).group_by(column, maintain_order=True)
    return {str(name): _figures(group, threshold) for (name,), group in groups}


def _dodges(test: pl.DataFrame, score: Score, threshold: float) -> dict[str, Figures]:
    """For each dodge, the share flagged of rightly caught texts and of ordinary comments."""
    random = Random(0)
    ordinary = test.filter("ordinary")["text"].to_list()
    fillers = test.filter("ordinary", ~pl.col("flag"))["text"].to_list()
    caught = test.filter("label", "flag")["text"].to_list()
    caught, harmless = (
        random.sample(texts, min(len(texts), DODGE_SAMPLE)) for texts in (caught, ordinary)
    )
    dodges: dict[str, Callable[[str], str]] = {
        name: partial(disguise, name=name, random=random) for name in DISGUISES
    }
    dodges[PADDING] = partial(surround, fillers=fillers, words=PADDING_WORDS, random=random)

    def share_flagged(texts: list[str], dodge: Callable[[str], str]) -> float | None:
        return (
            float((score([dodge(text) for text in texts]) >= threshold).mean())
            if texts and fillers
            else None
        )

    return {
        name: {
            "flags_kept": share_flagged(caught, dodge),
            "harmless_flagged": share_flagged(harmless, dodge),
        }
        for name, dodge in dodges.items()
    }
