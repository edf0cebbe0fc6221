"""The library's public names, and the scores that old bundles gave in 0.1.0."""

import inspect
import json
import shutil

import numpy as np
import pytest
from helpers import FINE, HATE, load, model_scores, write
from promised import BUNDLES, STORED

import hatefilter
from hatefilter import HatefilterError, Scorer

GATED = BUNDLES["format_1_gated"]


def test_the_public_names_are_there():
    assert {"HatefilterError", "Scorer", "__version__"} <= set(hatefilter.__all__)
    assert isinstance(hatefilter.__version__, str) and issubclass(HatefilterError, Exception)


@pytest.mark.parametrize(
    ("function", "promised"),
    [
        (Scorer, lambda model=None, device="auto", exact=False: None),
        (Scorer.score, lambda self, texts: None),
    ],
    ids=["Scorer", "score"],
)
def test_every_old_call_still_fits(function, promised):
    old, new = (list(inspect.signature(each).parameters.values()) for each in (promised, function))
    assert [each.replace(annotation=each.empty) for each in new[: len(old)]] == old
    inspect.signature(function).bind(*old)  # whatever was added is optional


def test_a_scorer_tells_its_model_device_and_thresholds():
    scorer = Scorer(str(GATED), "cpu")
    assert (scorer.model_id, scorer.device) == (load(GATED / "config.json")["model_id"], "cpu")
    assert scorer.thresholds == {"strict": 0.7, "balanced": 0.5, "sensitive": 0.2}


def test_the_bundled_model_gives_a_float_array_and_has_the_three_modes():
    scorer = Scorer()
    scores = scorer.score(iter([HATE, FINE, None, " ", "[deleted]", "[removed]"]))
    assert scores.dtype == np.float64 and np.isnan(scores).tolist() == [False] * 2 + [True] * 4
    modes = scorer.thresholds
    assert 0 <= scores[1] < modes["balanced"] <= scores[0] <= 1
    assert modes["sensitive"] < modes["balanced"] < modes["strict"]


@pytest.mark.parametrize("column", [*BUNDLES, "format_1_gated exact"])
def test_an_old_bundle_scores_disguised_texts_as_it_did(column):
    """Pins normaliser version 1, both cleanings, the windows and the gate."""
    rows = load(STORED / "scores.json")
    bundle, *exact = column.split()
    scores = model_scores(BUNDLES[bundle], (row["text"] for row in rows.values()), bool(exact))
    expected = {name: row[column] for name, row in rows.items()}
    assert dict(zip(rows, scores, strict=True)) == pytest.approx(expected, abs=5e-6)


@pytest.mark.parametrize("fault", ["missing", "damaged", "too new"])
def test_a_bad_bundle_raises_the_public_error(fault):
    if fault != "missing":
        shutil.copytree(GATED, "bundle")
    if fault == "damaged":
        shutil.copy("bundle/gate.onnx", "bundle/model.onnx")
    if fault == "too new":
        write(
            "bundle/config.json", json.dumps(load(GATED / "config.json") | {"format_version": 999})
        )
    with pytest.raises(HatefilterError):
        Scorer("bundle")


def test_an_unknown_device_raises_the_public_error():
    with pytest.raises(HatefilterError):
        Scorer(GATED, "abacus")
