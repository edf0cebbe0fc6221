"""Make scores mean what they say on dev, and set each mode's threshold."""

from collections.abc import Mapping

import keras
import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from hatefilter.metrics import threshold_for_false_positives
from hatefilter.scoring.bundle import HarmsConfig, OperatingPoint
from hatefilter.scoring.outputs import HARMS
from hatefilter.scoring.transformer import sigmoid
from train.data.corpora import HEATED, IS_COMMENT
from train.model.dev import DevSet

# The share of harmless heated comments that each mode may flag for hate, and for threats.
HATE_RATES = {"strict": 0.002, "balanced": 0.006, "sensitive": 0.025}
THREAT_RATES = {"strict": 0.001, "balanced": 0.004, "sensitive": 0.01}
# Real talk is often rude, so the other harms go by their precision on labelled rows.
PRECISIONS = {"strict": 0.95, "balanced": 0.9, "sensitive": 0.8}
# Harms are far more common in those rows than in real talk, which flatters low thresholds.
LEAST_HARM_THRESHOLDS = {"strict": 0.7, "balanced": 0.5, "sensitive": 0.3}
GROUP_THRESHOLD = 0.5

Scores = NDArray[np.float64]


def calibrate(model: keras.Model, heated: DevSet) -> dict[str, OperatingPoint]:
    """Fold Platt scaling into the model's last layer, and return the modes."""
    logits, is_hate = heated.logits(model), heated.is_hate
    scaling = LogisticRegression().fit(logits[:, None], is_hate)
    slope, offset = scaling.coef_.item(), scaling.intercept_.item()
    kernel, bias = model.get_layer("logit").get_weights()
    model.get_layer("logit").set_weights([slope * kernel, slope * bias + offset])
    return by_share_flagged(printed(sigmoid(slope * logits + offset)), is_hate, HATE_RATES)


def calibrate_harms(model: keras.Model, dev: DevSet, corpus: str | None) -> HarmsConfig:
    """`corpus` is the one whose labels count for precision; by default all do."""
    is_counted = pl.col("corpus") == corpus if corpus else ~IS_COMMENT
    is_heated = (dev.rows["folder"] == HEATED).to_numpy()
    modes = {}
    for harm, scores in zip(HARMS, printed(sigmoid(dev.logits(model))).T, strict=False):
        heated = scores[is_heated]
        if harm == "threat":
            is_threat = (dev.rows[harm].to_numpy() > 0.5)[is_heated]
            modes[harm] = by_share_flagged(heated, is_threat, THREAT_RATES)
            continue
        labels = dev.rows.select(pl.when(is_counted).then(harm))[harm].to_numpy()
        harmful, harmless = scores[labels >= 0.5], scores[labels < 0.5]
        # Heated comments have no labels for these harms, so all their flags count as false.
        modes[harm] = {
            mode: operating_point(_for_precision(harmful, harmless, mode), heated, harmful)
            for mode in PRECISIONS
        }
    return HarmsConfig(modes, GROUP_THRESHOLD)


def operating_point(threshold: float, harmless: Scores, hateful: Scores) -> OperatingPoint:
    false_positive_rate, recall = (
        round(float((scores >= threshold).sum() / max(len(scores), 1)), 4)
        for scores in (harmless, hateful)
    )
    return OperatingPoint(threshold, false_positive_rate, recall)


def by_share_flagged(
    scores: Scores, is_harmful: NDArray[np.bool_], rates: Mapping[str, float]
) -> dict[str, OperatingPoint]:
    harmless, harmful = scores[~is_harmful], scores[is_harmful]
    return {
        mode: operating_point(at_most(harmless, rate), harmless, harmful)
        for mode, rate in rates.items()
    }


def at_most(scores: Scores, rate: float) -> float:
    return min(threshold_for_false_positives(scores, rate), 1.0)


def _for_precision(harmful: Scores, harmless: Scores, mode: str) -> float:
    """The lowest threshold that reaches the mode's precision, or else comes nearest."""
    steps = np.arange(LEAST_HARM_THRESHOLDS[mode], 1, 0.005).round(3)
    right, wrong = ((scores[:, None] >= steps).sum(0) for scores in (harmful, harmless))
    # One more wrong flag than was seen, so that a handful of right ones proves nothing.
    reached = right / (right + wrong + 1)
    return float(steps[np.minimum(reached, PRECISIONS[mode]).argmax()])


def printed(scores: NDArray[np.float32]) -> Scores:
    return scores.astype(float).round(4)
