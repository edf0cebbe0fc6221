"""Scores travel as whole basis points, so that a flag always agrees with the printed score."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hatefilter.records.results import SCORE_DECIMALS

Points: TypeAlias = NDArray[np.int64]
SCALE: int = 10**SCORE_DECIMALS
UNSCORED = -1


def to_points(scores: NDArray[np.float32]) -> Points:
    return np.asarray(np.rint(scores.astype(float) * SCALE), np.int64)
