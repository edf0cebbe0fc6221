import numpy as np
import pytest

from hatefilter.metrics import (
    Confusion,
    auc,
    auc_interval,
    balance,
    threshold_for_false_positives,
    wilson_interval,
)

stats = pytest.importorskip("scipy.stats")
reference = pytest.importorskip("sklearn.metrics")


@pytest.mark.parametrize("threshold", [0.0, 0.5, 2.0])
def test_metrics_match_scikit_learn(threshold):
    random = np.random.default_rng(0)
    labels = random.random(500) < 0.3
    scores = (random.random(500) + 0.3 * labels).round(1)
    flags = scores >= threshold
    counts = Confusion.of(labels, flags)
    assert [
        counts.accuracy,
        counts.precision,
        counts.recall,
        counts.specificity,
        counts.f1,
        counts.macro_f1,
        counts.macro_precision,
        counts.macro_recall,
    ] == pytest.approx(
        [
            reference.accuracy_score(labels, flags),
            reference.precision_score(labels, flags, zero_division=0),
            reference.recall_score(labels, flags),
            reference.recall_score(labels, flags, pos_label=False),
            reference.f1_score(labels, flags),
            reference.f1_score(labels, flags, average="macro"),
            reference.precision_score(labels, flags, average="macro", zero_division=0),
            reference.recall_score(labels, flags, average="macro"),
        ]
    )
    assert auc(labels, scores) == pytest.approx(reference.roc_auc_score(labels, scores))


def test_balance_is_the_entropy_over_its_maximum():
    assert balance([1] * 433 + [0] * 565) == pytest.approx(stats.entropy([433, 565], base=2))
    assert balance(["a", "b", "c"]) == pytest.approx(1) and balance([1, 1]) == 0


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_wilson_matches_scipy(hits):
    assert wilson_interval(hits, 20) == pytest.approx(
        tuple(stats.binomtest(hits, 20).proportion_ci(method="wilson")), abs=1e-6
    )


def test_the_auc_interval_at_chance_is_that_of_the_mann_whitney_test():
    spread = 1.959964 * ((30 + 50 + 1) / (12 * 30 * 50)) ** 0.5
    assert auc_interval(0.5, 30, 50) == pytest.approx((0.5 - spread, 0.5 + spread))


@pytest.mark.parametrize(
    ("rate", "threshold"), [(0, 0.9001), (0.25, 0.5001), (0.5, 0.5001), (0.75, 0.1001), (1, 0)]
)
def test_the_threshold_for_a_false_positive_rate(rate, threshold):
    assert threshold_for_false_positives([0.5, 0.1, 0.9, 0.5], rate) == threshold
