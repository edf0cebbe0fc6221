import shutil

import numpy as np
import pytest
from hatefilter.serve.shares import Curve, curves_of
from helpers import FINE, HATE, OLD_BUNDLE, write

from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import Bundle
from train.model.rater_shares import CORPUS, fit_rater_shares
from train.model.share_curves import Rated, best_curve

SCORES = np.linspace(0.01, 0.99, 500)


def rated(curve):
    return Rated(SCORES, curve(SCORES), np.ones(len(SCORES)))


def test_a_curve_is_fitted_on_train_and_chosen_on_dev():
    true = Curve(0.5, 1.5, -1.0)
    assert best_curve(rated(true), rated(true))(SCORES) == pytest.approx(true(SCORES), abs=0.005)
    assert best_curve(rated(true), rated(Curve())) == Curve()


def test_a_curve_never_falls():
    backwards = rated(lambda scores: 1 - scores)
    assert best_curve(backwards, backwards) == Curve()


def test_errors_that_cancel_within_a_bin_are_no_calibration_error():
    rows = Rated(np.array([0.5, 0.5, 0.9]), np.array([0.3, 0.7, 0.5]), np.array([1.0, 1.0, 2.0]))
    assert (rows.absolute_error, rows.calibration_error) == pytest.approx((0.3, 0.2))


def test_the_curves_are_stored_with_the_bundle(tmp_path):
    folder = shutil.copytree(OLD_BUNDLE, tmp_path / "bundle")
    with pytest.raises(UsageError, match="train fetch civil_comments"):
        fit_rater_shares(folder, tmp_path)
    rows = (
        f"{text},{split}{f',{share}' * 6}\n"
        for split in ("train", "dev", "test")
        for text, share in ((HATE, 0.8), (FINE, 0.1))
    )
    write(CORPUS, "text,split,hate,toxic,insult,threat,obscene,sexual\n" + "".join(rows))
    assert fit_rater_shares(folder, tmp_path).splitlines()[-1].startswith("| hate |")
    assert [*curves_of(Bundle.open(folder), recheck=False)] == ["hate"]
