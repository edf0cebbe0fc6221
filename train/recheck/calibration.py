"""Set the recheck's floor and thresholds: for English, and for each other language."""

from collections.abc import Mapping, Sequence

import keras
import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.bundle import HarmRecheck, LanguageConfig, OperatingPoint, RecheckConfig
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.scoring.recheck import Recheck
from hatefilter.scoring.transformer import Transformer, log_odds_of, sigmoid
from hatefilter.text.normalise import normalise
from hatefilter.text.spoken import without_filler
from hatefilter.text.tokenizer import Tokenizer
from train.augment.translated import translated_harms
from train.data import outputs
from train.data.corpora import HEATED
from train.data.languages import COMMENTS
from train.model.calibration import (
    HATE_RATES,
    LEAST_HARM_THRESHOLDS,
    THREAT_RATES,
    at_most,
    by_share_flagged,
    operating_point,
    printed,
)
from train.model.dev import DevSet
from train.recipe import NetworkSettings, RecheckSettings

# The share of a language's harmless everyday comments that each mode may flag for hate.
EVERYDAY_RATES = {"strict": 0.0015, "balanced": 0.004, "sensitive": 0.015}
# No comments are labelled for the other harms, so these are shares of written near misses.
NEAR_MISS_RATES = {"strict": 0.03, "balanced": 0.08, "sensitive": 0.2}
# A harm is offered in a language if `balanced` does so well on its written dev sentences.
LEAST_RECALL, MOST_FALSE_ALARMS = 0.5, 0.1

THREAT_SHARE = 0.02  # of the heated dev rows, which sets the floor for threats


def calibrate_recheck(
    model: keras.Model,
    heated: DevSet,
    transformer: Transformer,
    tokenizer: Tokenizer,
    network: NetworkSettings,
    settings: RecheckSettings,
    languages: dict[str, LanguageConfig],
) -> RecheckConfig:
    def first_score(texts: Sequence[str]) -> NDArray[np.float32]:
        return sigmoid(DevSet(pl.DataFrame({"text": texts}), tokenizer, network).logits(model))

    scores = sigmoid(heated.logits(model))
    floor = at_most(printed(scores), settings.share)
    recheck = Recheck(transformer, tokenizer, floor, settings.weight, whole=True)
    rescored = recheck.for_batch(heated.rows["text"].to_list())(HATE, scores, floor, first_score, 0)
    modes = by_share_flagged(printed(rescored), heated.is_hate, HATE_RATES)
    return RecheckConfig(floor, settings.weight, modes, whole=True, languages=languages)


def calibrate_threats(
    model: keras.Model, dev: DevSet, threshold: float, recheck: Recheck, network: NetworkSettings
) -> HarmRecheck:
    """If it read only the flagged threats, the recheck could withdraw flags but never add one."""
    column = HARMS.index("threat")

    def first_score(texts: Sequence[str]) -> NDArray[np.float32]:
        rows = DevSet(pl.DataFrame({"text": texts}), recheck.tokenizer, network)
        return sigmoid(rows.logits(model)[:, column])

    rows = dev.rows.filter(folder=HEATED)
    texts = rows["text"].to_list()
    scores = first_score(texts)
    floor = at_most(printed(scores), THREAT_SHARE)
    rescored = printed(recheck.for_batch(texts)("threat", scores, floor, first_score, 0))
    # An offset moves only the scores that were read.
    harmless = np.where(printed(scores) >= floor, rescored, 0)[~(rows["threat"].to_numpy() > 0.5)]
    wanted, found = log_odds_of([threshold, at_most(harmless, THREAT_RATES["balanced"])])
    return HarmRecheck(floor, round(float(wanted - found), 3))


def calibrate_languages(
    transformer: Transformer, dev: pl.DataFrame, codes: Sequence[str]
) -> dict[str, LanguageConfig]:
    is_used = (pl.col("folder") == COMMENTS) | (pl.col("verdict") == 1)
    real, written = (
        _scored(transformer, rows.filter(pl.col("language").is_in(codes)))
        for rows in (dev.filter(is_used), translated_harms("dev"))
    )
    return {
        code: _language(real.filter(language=code), written.filter(language=code)) for code in codes
    }


def _language(real: pl.DataFrame, written: pl.DataFrame) -> LanguageConfig:
    everyday = real.filter(folder=COMMENTS)
    harmless, hateful = (
        _scores(everyday.filter(verdict=0), outputs.HATE),
        _scores(real.filter(verdict=1), outputs.HATE),
    )
    harms = {}
    for harm in HARMS:
        harmful, others = (_scores(written.filter(pl.col(harm) == y), harm) for y in (1, 0))
        if harm == "threat":
            comments = _scores(everyday.filter(pl.col("threatens").ne_missing(1)), harm)
            modes = _modes(comments, harmful, THREAT_RATES)
        else:
            modes = _modes(others, harmful, NEAR_MISS_RATES)
        point = operating_point(modes["balanced"].threshold, others, harmful)
        if point.recall >= LEAST_RECALL and point.false_positive_rate <= MOST_FALSE_ALARMS:
            harms[harm] = modes
    return LanguageConfig(_modes(harmless, hateful, EVERYDAY_RATES), harms)


def _modes(
    harmless: NDArray[np.float64], harmful: NDArray[np.float64], rates: Mapping[str, float]
) -> dict[str, OperatingPoint]:
    """Some languages' comments are so mild that their share alone would set too low a threshold."""
    return {
        mode: operating_point(max(least, at_most(harmless, rates[mode])), harmless, harmful)
        for mode, least in LEAST_HARM_THRESHOLDS.items()
    }


def _scored(transformer: Transformer, rows: pl.DataFrame) -> pl.DataFrame:
    texts = list(map(without_filler, normalise(rows["text"])))
    log_odds = np.array(transformer.log_odds_of_each(texts))
    return rows.with_columns(scores=printed(sigmoid(log_odds)))


def _scores(rows: pl.DataFrame, output: str) -> NDArray[np.float64]:
    return rows["scores"].arr.get(outputs.OUTPUTS.index(output)).to_numpy()
