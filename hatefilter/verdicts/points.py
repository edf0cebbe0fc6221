"""Scores travel as whole basis points, so that a flag always agrees with the printed score."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hatefilter.records.results import SCORE_DECIMALS

Steps: TypeAlias = NDArray[np.int64]
STEPS: int = 10**SCORE_DECIMALS
UNSCORED = -1


def to_steps(scores: NDArray[np.float32]) -> Steps:
    return np.asarray(np.rint(scores.astype(float) * STEPS), np.int64)
