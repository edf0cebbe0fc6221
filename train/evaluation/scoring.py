"""Score tables of text through the product's `Filter`, and count what is flagged."""

from typing import Any, Self

import numpy as np
import polars as pl

from hatefilter import Filter
from hatefilter.metrics import Confusion, auc
from hatefilter.scoring.bundle import MODES, Bundle
from hatefilter.scoring.outputs import HARMS
from hatefilter.verdicts.fields import HARM_SCORES, SCORE
from train.data.drawing import lots

Figures = dict[str, Any]
_COLUMNS = {SCORE.name: "score", **{HARM_SCORES[harm].name: f"harm_{harm}" for harm in HARMS}}


class Measurer:
    """Remembers each text's scores, so that no model reads it twice."""

    def __init__(self, bundle: Bundle, recheck: bool, **options: Any) -> None:
        """`options` are those of `Filter`."""
        self.config, self.rechecks = bundle.config, recheck
        self.thresholds = {mode: self.config.threshold(mode, recheck) for mode in MODES}
        self._filter = Filter(model=bundle.folder, device="cpu", recheck=recheck, **options)
        self._known = self._judge(pl.Series("text", [], pl.String))

    @classmethod
    def for_english(cls, bundle: Bundle, recheck: bool) -> Self:
        """A text that seems foreign keeps its score only if it is flagged, so flag all that may be.

        Of the harms, the recheck is measured on threats alone, and in the balanced mode.
        """
        config = bundle.config
        flag_on: dict[str, float | None] = dict.fromkeys(HARMS) if config.harms else {}
        if recheck and config.harms:
            flag_on = {"threat": config.threshold("balanced", harm="threat")}
        return cls(bundle, recheck, mode="sensitive", flag_on=flag_on)

    def scored(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With `score`, `harm_toxic` and so on, `is_scored`, and `flag` by the balanced mode.

        What is left unscored gets 0, since no moderator would be shown it.
        """
        new = rows.select("text").unique(maintain_order=True).join(self._known, "text", "anti")
        self._known = pl.concat([self._known, self._judge(new["text"])])
        return rows.join(self._known, "text", "left", maintain_order="left")

    def _judge(self, texts: pl.Series) -> pl.DataFrame:
        verdicts = self._filter.judge(texts).rename(_COLUMNS, strict=False)
        score = pl.col("score")
        return verdicts.select(
            texts,
            pl.selectors.by_name(*_COLUMNS.values(), require_all=False).fill_null(0),
            is_scored=score.is_not_null(),
            flag=score.fill_null(0) >= self.thresholds["balanced"],
        )


def sample(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    return rows[np.argsort(lots(rows["text"], 0))[:count]]


def set_figures(rows: pl.DataFrame, threshold: float) -> Figures:
    """None stands where the rows lack the label that a figure needs."""
    labels = rows["label"].cast(float) >= 0.5
    counts = Confusion.of(labels, rows["score"] >= threshold)
    has_both = counts.positives and counts.negatives
    return {
        "rows": len(rows),
        "positives": int(labels.sum()),
        "auc": auc(labels, rows["score"]) if has_both else None,
        "macro_f1": counts.macro_f1 if has_both else None,
        "precision": counts.precision if has_both else None,
        "recall": counts.recall if counts.positives else None,
        "flagged": 1 - counts.specificity if counts.negatives else None,
    }


def figures_by(rows: pl.DataFrame, column: str, threshold: float) -> dict[str, Figures]:
    groups = rows.drop_nulls(column).group_by(column, maintain_order=True)
    return {str(name): set_figures(group, threshold) for (name,), group in groups}
