"""Training a Keras network by the paper's recipe."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from hatefilter.scoring.transformer import sigmoid
from train.model.batching import length_batches, pad
from train.study.checkpoints import BATCH_SIZE, Scores
from train.study.choices import LENGTHS
from train.study.comments import Comments, Rows
from train.study.networks import build_network

MOST_EPOCHS = 10
LEARNING_RATE = 1e-3
# XLA compiles each shape anew, so batches are padded to one of a few widths.
WIDTHS = (8, 12, 16, 24, 32, 48, 64, 100, 160, 250, 300)
_IDS = tf.TensorSpec((None, None), tf.int32)


class KerasLearner:
    """One model serves fold after fold, since compiling it takes as long as several folds."""

    def __init__(
        self, network: str, comments: Comments, table: NDArray[np.float32], xla: bool = False
    ) -> None:
        tf.config.experimental.enable_op_determinism()
        self.table = table
        self.model = model = build_network(network, table)
        model.compile(
            keras.optimizers.Adam(LEARNING_RATE), keras.losses.BinaryCrossentropy(from_logits=True)
        )
        model.optimizer.build(model.trainable_variables)
        self._network = network
        self._new_optimiser = [variable.numpy() for variable in model.optimizer.variables]
        self._sequences = [sequence[: LENGTHS[network]] for sequence in comments.sequences]
        self._targets = comments.labels.astype(np.float32)[:, None]
        self._step: Callable[..., Any] = tf.function(
            model.train_step, [(_IDS, tf.TensorSpec((None, 1)))], jit_compile=xla
        )
        self._logits: Callable[..., Any] = tf.function(lambda ids: model(ids)[:, 0], [_IDS])

    def epochs(self, rows: Rows, seed: int) -> Iterator[int]:
        keras.utils.set_random_seed(seed)
        fresh = build_network(self._network, self.table)
        variables = [*self.model.variables, *self.model.optimizer.variables]
        for variable, start in zip(
            variables, [*fresh.variables, *self._new_optimiser], strict=True
        ):
            variable.assign(start)
        shuffle = np.random.default_rng(seed)
        for epoch in range(1, MOST_EPOCHS + 1):
            for batch in length_batches(self._of(rows), BATCH_SIZE, shuffle):
                ids = pad(self._sequences, rows[batch])
                extra = WIDTHS[bisect_left(WIDTHS, ids.shape[1])] - ids.shape[1]
                self._step((np.pad(ids, ((0, 0), (0, extra))), self._targets[rows[batch]]))
            yield epoch

    def score(self, rows: Rows) -> Scores:
        logits = np.zeros(len(rows), np.float32)
        for batch in length_batches(self._of(rows), BATCH_SIZE):
            logits[batch] = self._logits(pad(self._sequences, rows[batch]))
        return sigmoid(logits)

    def weights(self) -> Any:
        return self.model.get_weights()

    def restore(self, weights: Any) -> None:
        self.model.set_weights(weights)

    def _of(self, rows: Rows) -> list[list[int]]:
        return [self._sequences[row] for row in rows]
