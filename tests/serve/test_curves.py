"""Scores on Perspective's scale, and OpenAI's categories."""

from itertools import product

import pytest
from msgspec.structs import replace

from hatefilter.scoring.bundle import Bundle, HarmsConfig, OperatingPoint, RecheckConfig
from hatefilter.serve.categories import categories_of
from hatefilter.serve.curves import perspective_scores

EVERY_SCORE = [step / 10_000 for step in range(10_001)]


def modes(*thresholds):
    named = zip(("sensitive", "balanced", "strict"), thresholds, strict=False)
    return {mode: OperatingPoint(each, 0, 0) for mode, each in named if each is not None}


def config(*thresholds, **more):
    return replace(Bundle.open().config, modes=modes(*thresholds), **more)


def hate(config, scores, recheck=False):
    return perspective_scores(config, {"hate": scores}, recheck)["hate"]


def test_the_curve_is_straight_between_the_modes():
    scores = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1]
    assert hate(config(0.2, 0.4, 0.6), scores) == [0, 0.25, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1]


@pytest.mark.parametrize(
    "thresholds",
    [
        (0.0301, 0.5573, 0.9981),
        (0.12345, 0.12355, 0.7),
        (0.4, 0.4, 0.8),
        (0.6, 0.6, 0.6),
        (0.0001, 1, 1),
        (None, 0.3, None),
    ],
)
def test_a_score_reaches_a_cut_off_just_when_it_reaches_the_threshold(thresholds):
    values = hate(config(*thresholds), EVERY_SCORE)
    assert values == sorted(values) and (values[0], values[-1]) == (0, 1)
    for threshold, cut_off in zip(thresholds, (0.5, 0.7, 0.9), strict=True):
        if threshold is not None:
            assert [v >= cut_off for v in values] == [s >= threshold for s in EVERY_SCORE]


@pytest.mark.parametrize("thresholds", [(0.8, 0.5, 0.2), (0, 0, 0)])
def test_odd_thresholds_still_give_a_rising_curve(thresholds):
    values = hate(config(*thresholds), EVERY_SCORE)
    assert values == sorted(values) and (values[0], values[-1]) == (0, 1)


def test_without_modes_scores_stay():
    assert hate(config(), EVERY_SCORE) == EVERY_SCORE


def test_each_output_has_its_own_curve_and_hate_counts_as_toxic():
    harms = HarmsConfig({"toxic": modes(0.5, 0.6, 0.7), "threat": modes(0.1, 0.2, 0.3)}, 0.5)
    own = config(0.2, 0.4, 0.6, harms=harms, recheck=RecheckConfig(0.1, 0.5, modes(0.1, 0.2, 0.4)))
    scores = {"hate": [0.4, 0], "toxic": [0, 0.7], "threat": [0.1, 0.2]}
    values = {"hate": [0.7, 0], "toxic": [0.7, 0.9], "threat": [0.5, 0.7]}
    assert perspective_scores(own, scores) == values
    rechecked = values | {"hate": [0.9, 0], "toxic": [0.9, 0.9]}
    assert perspective_scores(own, scores, recheck=True) == rechecked


@pytest.mark.parametrize("named", [[], ["toxic", "threat"]])
def test_a_category_is_true_just_when_its_score_reaches_one_threshold(named):
    thresholds = {"hate": 0.4, "threat": 0.7, "insult": 0.5, "toxic": 0.1}
    own = {"hate": 0.4, "hate/threatening": 0.4, "harassment": 0.5}
    own |= {"violence": 0.7, "harassment/threatening": 0.7}
    categories = categories_of(thresholds, named)
    assert categories.keys() == own.keys()
    for row in product(*([0, each - 0.0001, each, 0.9] for each in thresholds.values())):
        scores = {output: round(each, 4) for output, each in zip(thresholds, row, strict=True)}
        reasons = {output for output in scores if scores[output] >= thresholds[output]}
        for name, category in categories.items():
            assert category.is_among(reasons) == (category.score(scores) >= own[name])
        assert categories["violence"].score(scores) == scores["threat"]
        harassing = {"insult", "toxic"} if named else {"insult"}
        assert categories["harassment"].is_among(reasons) == bool(reasons & harassing)
