"""Make scores mean what they say on dev, and set each mode's threshold."""

from collections.abc import Mapping, Sequence

import keras
import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from hatefilter.metrics import threshold_for_false_positives
from hatefilter.scoring.bundle import HarmsConfig, OperatingPoint, RecheckConfig
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.scoring.recheck import Recheck
from hatefilter.scoring.transformer import Transformer
from hatefilter.text.tokenizer import Tokenizer
from train.data.drawing import lots
from train.model.dev import DevSet
from train.model.fit import sigmoid
from train.recipe import NetworkSettings, RecheckSettings

# The share of heated harmless talk that each mode may flag for hate, and for threats.
FALSE_POSITIVE_RATES = {"strict": 0.001, "balanced": 0.004, "sensitive": 0.02}
THREAT_RATES = {"strict": 0.001, "balanced": 0.0025, "sensitive": 0.01}
# Real talk is often rude, so the other harms go by their precision on labelled rows.
PRECISIONS = {"strict": 0.95, "balanced": 0.9, "sensitive": 0.8}
# Harms are far more common in those rows than in real talk, which flatters low thresholds.
LEAST_HARM_THRESHOLDS = {"strict": 0.7, "balanced": 0.5, "sensitive": 0.3}
GROUP_THRESHOLD = 0.5
RECHECKED_FOR_RECALL = 1000

Scores = NDArray[np.float64]
_IS_HATEFUL = (pl.col("label") > 0.5).fill_null(False)


def calibrate(model: keras.Model, dev: DevSet) -> dict[str, OperatingPoint]:
    """Fold Platt scaling into the model's last layer, and return the modes."""
    logits = dev.logits(model)
    labelled = dev.rows.with_columns(logit=logits).filter(pl.col("label") != 0.5)
    scaling = LogisticRegression().fit(labelled.select("logit").to_numpy(), labelled["label"] > 0.5)
    slope, offset = scaling.coef_.item(), scaling.intercept_.item()
    kernel, bias = model.get_layer("logit").get_weights()
    model.get_layer("logit").set_weights([slope * kernel, slope * bias + offset])

    scores = _printed(sigmoid(slope * logits + offset))
    hateful = scores[dev.rows.select(_IS_HATEFUL).to_series()]
    return _by_share_flagged(scores[_sets_thresholds(dev.rows)], hateful, FALSE_POSITIVE_RATES)


def calibrate_harms(model: keras.Model, dev: DevSet, corpus: str | None) -> HarmsConfig:
    """`corpus` is the one whose labels count; by default all do."""
    is_counted = pl.col("corpus") == corpus if corpus else pl.col("source").is_null()
    modes = {}
    for harm, scores in zip(HARMS, _printed(sigmoid(dev.logits(model))).T, strict=False):
        # All of it, harmless or not: few of its rows were read for harms.
        talk = scores[_heated(dev.rows)]
        labels = dev.rows.select(pl.when(is_counted).then(harm))[harm].to_numpy()
        harmful, harmless = scores[labels >= 0.5], scores[labels < 0.5]
        if harm == "threat":
            modes[harm] = _by_share_flagged(talk, harmful, THREAT_RATES)
        else:
            modes[harm] = {
                mode: operating_point(_for_precision(harmful, harmless, mode), talk, harmful)
                for mode in PRECISIONS
            }
    return HarmsConfig(modes, GROUP_THRESHOLD)


def calibrate_recheck(
    model: keras.Model,
    dev: DevSet,
    transformer: Transformer,
    tokenizer: Tokenizer,
    network: NetworkSettings,
    settings: RecheckSettings,
) -> RecheckConfig:
    def first_score(texts: Sequence[str]) -> NDArray[np.float32]:
        return sigmoid(DevSet(pl.DataFrame({"text": texts}), tokenizer, network).logits(model))

    rows = dev.rows.with_columns(score=sigmoid(dev.logits(model)))
    talk = rows.filter(pl.col("source").is_not_null())
    floor = _at_most(_printed((talk if len(talk) else rows)["score"].to_numpy()), settings.share)
    recheck = Recheck(transformer, tokenizer, floor, settings.weight)

    def rechecked(part: pl.DataFrame) -> Scores:
        rescore = recheck.for_batch(part["text"].to_list())
        return _printed(rescore(HATE, part["score"].to_numpy(), floor, first_score))

    hateful = rows.filter(_IS_HATEFUL)
    sample = hateful[np.argsort(lots(hateful["text"], 0))[:RECHECKED_FOR_RECALL]]
    harmless = rechecked(rows.filter(_sets_thresholds(rows)))
    modes = _by_share_flagged(harmless, rechecked(sample), FALSE_POSITIVE_RATES)
    return RecheckConfig(floor, settings.weight, modes)


def operating_point(threshold: float, harmless: Scores, hateful: Scores) -> OperatingPoint:
    false_positive_rate, recall = (
        round(float((scores >= threshold).sum() / max(len(scores), 1)), 4)
        for scores in (harmless, hateful)
    )
    return OperatingPoint(threshold, false_positive_rate, recall)


def _heated(rows: pl.DataFrame) -> NDArray[np.bool_]:
    """Heated talk; for a recipe without it, ordinary comments, or else the harmless rows."""
    kinds = (rows["heated"].fill_null(False), rows["ordinary"], rows["label"].eq_missing(0))
    return next(kind for kind in kinds if kind.any()).to_numpy()


def _sets_thresholds(rows: pl.DataFrame) -> NDArray[np.bool_]:
    """Unread rows count as harmless."""
    return np.asarray(_heated(rows) & (rows["label"].fill_null(0) == 0).to_numpy())


def _by_share_flagged(
    harmless: Scores, harmful: Scores, rates: Mapping[str, float]
) -> dict[str, OperatingPoint]:
    return {
        mode: operating_point(_at_most(harmless, rate), harmless, harmful)
        for mode, rate in rates.items()
    }


def _at_most(scores: Scores, rate: float) -> float:
    return min(threshold_for_false_positives(scores, rate), 1.0)


def _for_precision(harmful: Scores, harmless: Scores, mode: str) -> float:
    """The lowest threshold that reaches the mode's precision, or else comes nearest."""
    steps = np.arange(LEAST_HARM_THRESHOLDS[mode], 1, 0.005).round(3)
    right, wrong = ((scores[:, None] >= steps).sum(0) for scores in (harmful, harmless))
    # One more wrong flag than was seen, so that a handful of right ones proves nothing.
    reached = right / (right + wrong + 1)
    return float(steps[np.minimum(reached, PRECISIONS[mode]).argmax()])


def _printed(scores: NDArray[np.float32]) -> Scores:
    return scores.astype(float).round(4)
