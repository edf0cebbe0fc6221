"""Score tables of text as `hatefilter scan` does, and count what is flagged."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.metrics import Confusion, auc
from hatefilter.scoring.bundle import MODES, Bundle
from hatefilter.scoring.cores import usable_cores
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.outputs import HARMS
from train.data.drawing import lots

Figures = dict[str, Any]
TEXTS_PER_TASK = 256


class Measurer:
    def __init__(self, bundle: Bundle, recheck: bool = False) -> None:
        self.config, self.rechecks = bundle.config, recheck
        self.engine = Engine(bundle, recheck=recheck, harms=bool(bundle.config.harms))
        self.thresholds = {mode: self.config.threshold(mode, recheck) for mode in MODES}

    def score(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return _in_threads(self.engine.score, texts)

    def scored(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With `score`, and `flag` by the balanced mode."""
        scores = self.score(rows["text"].to_list())
        return rows.with_columns(score=scores, flag=scores >= self.thresholds["balanced"])

    def with_harms(self, rows: pl.DataFrame, rechecked: Sequence[str] = ()) -> pl.DataFrame:
        """With `harm_toxic` and so on. A recheck reads the `rechecked` harms that would flag."""
        floors = {harm: self.config.threshold("balanced", harm=harm) for harm in rechecked}
        assess = partial(self.engine.assess, harms=True, recheck_harms_from=floors)
        scores = _in_threads(lambda texts: assess(texts).harms, rows["text"].to_list())
        return rows.hstack(pl.DataFrame(scores, [f"harm_{harm}" for harm in HARMS], orient="row"))


def sample(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    return rows[np.argsort(lots(rows["text"], 0))[:count]]


def set_figures(rows: pl.DataFrame, threshold: float) -> Figures:
    """None stands where the rows lack the label that a figure needs."""
    labels = rows["label"].cast(float) >= 0.5
    counts = Confusion.of(labels, rows["score"] >= threshold)
    has_both = counts.positives and counts.negatives
    return {
        "rows": len(rows),
        "auc": auc(labels, rows["score"]) if has_both else None,
        "macro_f1": counts.macro_f1 if has_both else None,
        "precision": counts.precision if has_both else None,
        "recall": counts.recall if counts.positives else None,
        "specificity": counts.specificity if counts.negatives else None,
        "flagged": 1 - counts.specificity if counts.negatives else None,
    }


def figures_by(rows: pl.DataFrame, column: str, threshold: float) -> dict[str, Figures]:
    groups = rows.drop_nulls(column).group_by(column, maintain_order=True)
    return {str(name): set_figures(group, threshold) for (name,), group in groups}


def _in_threads(
    score: Callable[[Sequence[str]], NDArray[np.float32]], texts: Sequence[str]
) -> NDArray[np.float64]:
    tasks = [texts[at : at + TEXTS_PER_TASK] for at in range(0, len(texts), TEXTS_PER_TASK)]
    with ThreadPoolExecutor(usable_cores()) as pool:
        return np.concatenate(list(pool.map(score, tasks or [[]]))).astype(float).round(4)
