"""Fit one fold and test it."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from hatefilter.metrics import Confusion
from hatefilter.scoring.bundle import THRESHOLD_WITHOUT_MODES
from train.study.checkpoints import Checkpoint, Learner, train_until_settled
from train.study.comments import Rows
from train.study.folds import Split
from train.study.outcomes import Outcome, Trial


def fit_and_test(
    learner: Learner,
    fit: Rows,
    splits: Mapping[Trial, Split],
    labels: NDArray[np.bool_],
    fold: int,
    seed: int,
) -> list[Outcome]:
    """Train once on `fit`. Each split then picks a checkpoint of its own, and tests that."""
    checkpoints = [Checkpoint(split.choose) for split in splits.values()]
    list(train_until_settled(learner, fit, checkpoints, labels, seed + fold))
    outcomes = []
    for (trial, split), checkpoint in zip(splits.items(), checkpoints, strict=True):
        if np.array_equal(split.choose, split.test):
            scores = checkpoint.scores[checkpoint.epoch - 1]
        else:
            learner.restore(checkpoint.weights)
            scores = learner.score(split.test)
        f1s = [
            Confusion.of(labels[split.choose], epoch >= THRESHOLD_WITHOUT_MODES).macro_f1
            for epoch in checkpoint.scores
        ]
        tested = labels[split.test].tolist()
        outcomes.append(
            Outcome(trial, fold, checkpoint.epoch, checkpoint.losses, f1s, tested, scores.tolist())
        )
    return outcomes
