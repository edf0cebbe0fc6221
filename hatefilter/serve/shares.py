"""A model's scores as the share of raters who would agree, which is what Perspective gives."""

from collections.abc import Mapping
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from hatefilter.errors import BundleError
from hatefilter.scoring.bundle import Bundle
from hatefilter.verdicts.steps import STEPS

FILE = "rater_shares.json"
Slope = Annotated[float, msgspec.Meta(ge=0)]


class Curve(msgspec.Struct, frozen=True):
    """A beta calibration: it never falls, and with these defaults it changes nothing."""

    low_slope: Slope = 1.0
    high_slope: Slope = 1.0
    offset: float = 0.0

    def __call__(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        log_odds = curve_terms(scores) @ [self.low_slope, self.high_slope] + self.offset
        return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


class RaterShares(msgspec.Struct, frozen=True):
    """The curves are by output: hate and the harms."""

    model_id: str
    plain: dict[str, Curve]
    rechecked: dict[str, Curve]


def to_shares(
    scores: Mapping[str, NDArray[np.float64]], curves: Mapping[str, Curve]
) -> dict[str, NDArray[np.float64]]:
    """By output. A score without a curve stays as it is."""
    shares = {
        output: curves[output](each).round(4) if output in curves else each
        for output, each in scores.items()
    }
    if "toxic" in shares:
        # Raters who see any harm call the comment toxic too, and most callers ask for that alone.
        shares["toxic"] = np.max([*shares.values()], axis=0)
    return shares


def curve_terms(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    half_step = 0.5 / STEPS
    inside = scores.clip(half_step, 1 - half_step)
    return np.stack([np.log(inside), -np.log1p(-inside)], axis=-1)


def curves_of(bundle: Bundle, recheck: bool) -> dict[str, Curve]:
    """Empty if the bundle has none, or only those of another model."""
    path = bundle.folder / FILE
    if not path.exists():
        return {}
    try:
        shares = msgspec.json.decode(path.read_bytes(), type=RaterShares)
    except ValueError as error:
        raise BundleError(
            f"{path}: damaged ({error}). Reinstall hatefilter, or delete this file to serve "
            "uncalibrated scores."
        ) from error
    if shares.model_id != bundle.config.model_id:
        return {}
    return shares.rechecked if recheck else shares.plain
