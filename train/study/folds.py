"""Which rows fit a model, which pick its checkpoint, and which test it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold, train_test_split

from train.study.choices import FOLDS
from train.study.comments import Rows

INNER_SHARE = 0.1


@dataclass(frozen=True)
class Split:
    fit: Rows
    choose: Rows
    test: Rows
    # The rows whose words get vectors. Their labels play no part in that.
    read: Rows


def split_fold(labels: NDArray[np.bool_], fold: int, protocol: str, seed: int) -> Split:
    """`fold` counts from 1."""
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    rest, test = list(folds.split(labels, labels))[fold - 1]
    if protocol == "published":
        return Split(fit=rest, choose=test, test=test, read=np.arange(len(labels)))
    fit, choose = inner_split(rest, labels, seed)
    return Split(fit=fit, choose=choose, test=test, read=fit)


def inner_split(rows: Rows, labels: NDArray[np.bool_], seed: int) -> tuple[Rows, Rows]:
    size = max(2, math.ceil(INNER_SHARE * len(rows)))
    fit, choose = train_test_split(rows, test_size=size, stratify=labels[rows], random_state=seed)
    return fit, choose
