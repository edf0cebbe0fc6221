"""Early stopping and checkpointing, the same for the Keras networks and for BERT."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import log_loss

from train.study.comments import Rows

BATCH_SIZE = 16
PATIENCE = 4

Scores = NDArray[np.float32]


class Learner(Protocol):
    def epochs(self, rows: Rows, seed: int) -> Iterator[int]:
        """Start afresh and train on `rows`, pausing after each epoch."""

    def score(self, rows: Rows) -> Scores: ...

    def weights(self) -> Any: ...

    def restore(self, weights: Any) -> None: ...


@dataclass
class Checkpoint:
    """Keeps the weights that had the lowest loss on `rows`."""

    rows: Rows
    losses: list[float] = field(default_factory=list)
    scores: list[Scores] = field(default_factory=list)
    weights: Any = None

    @property
    def epoch(self) -> int:
        return int(np.argmin(self.losses)) + 1

    @property
    def is_settled(self) -> bool:
        return bool(self.losses) and len(self.losses) - self.epoch >= PATIENCE

    def consider(self, learner: Learner, labels: NDArray[np.bool_]) -> None:
        self.scores.append(learner.score(self.rows))
        self.losses.append(log_loss(labels[self.rows], self.scores[-1], labels=[False, True]))
        if self.epoch == len(self.losses):
            self.weights = learner.weights()


def train_until_settled(
    learner: Learner,
    rows: Rows,
    checkpoints: Sequence[Checkpoint],
    labels: NDArray[np.bool_],
    seed: int,
) -> Iterator[int]:
    """Yields the number of each finished epoch."""
    for epoch in learner.epochs(rows, seed):
        for checkpoint in checkpoints:
            if not checkpoint.is_settled:
                checkpoint.consider(learner, labels)
        yield epoch
        if all(checkpoint.is_settled for checkpoint in checkpoints):
            return
