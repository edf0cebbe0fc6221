"""The gate: a tiny pooled model that clears the windows which are plainly harmless."""

import math
from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
from keras import layers, ops

from hatefilter.scoring.transformer import sigmoid
from train.augment.examples import Examples
from train.model.fit import fit, predict
from train.model.network import ids_input
from train.recipe import GateSettings

# Keeps a cleared window's score far below any threshold in practical use.
HIGHEST_CEILING = 0.1


def gate_network(
    tokens: int, width: int, vectors: Callable[..., object] | None = None
) -> keras.Model:
    """Max and mean pool over non-negative token vectors, of which the padding's is zero."""
    ids = ids_input()
    states = (vectors or layers.Embedding(tokens, width, name="table"))(ids)
    lengths = ops.sum(ops.cast(ops.not_equal(ids, 0), "float32"), axis=1, keepdims=True)
    pooled = ops.concatenate([ops.max(states, axis=1), ops.sum(states, axis=1) / lengths], axis=-1)
    hidden = layers.Dense(width, activation="relu", name="hidden")(pooled)
    return keras.Model(ids, layers.Dense(1, name="logit")(hidden))


def distil_gate(
    model: keras.Model,
    sequences: list[list[int]],
    dev_windows: list[list[int]],
    threshold: float,
    settings: GateSettings,
    checkpoint: Path,
) -> tuple[keras.Model, float]:
    """A gate that imitates `model` on `sequences`, and the ceiling under which it clears a window.

    The ceiling lets through `settings.flags_kept` of the dev windows that reach `threshold`.
    """
    table = model.get_layer("table").get_weights()[0]
    row_layers = [
        layers.Embedding(*table.shape, weights=[table], trainable=False),
        layers.Dense(4 * settings.width, activation="relu"),
        layers.Dense(settings.width, activation="relu"),
    ]
    rows_of = keras.Sequential(row_layers)

    def vectors(ids: object) -> object:
        return rows_of(ids) * ops.expand_dims(ops.cast(ops.not_equal(ids, 0), "float32"), -1)

    scores = sigmoid(predict(model, sequences))
    imitation = Examples(sequences, scores, np.ones_like(scores))
    flagged = sigmoid(predict(model, dev_windows)) >= threshold

    def ceiling_and_share_cleared(gate: keras.Model) -> tuple[float, float]:
        scores = sigmoid(predict(gate, dev_windows))
        wanted = (
            float(np.quantile(scores[flagged], 1 - settings.flags_kept)) if flagged.any() else 0.0
        )
        ceiling = math.floor(1e4 * min(wanted, threshold / 2, HIGHEST_CEILING)) / 1e4
        return ceiling, float((scores < ceiling).mean())

    trained = gate_network(len(table), settings.width, vectors)
    fit(
        trained,
        lambda _: imitation,
        lambda gate: ceiling_and_share_cleared(gate)[1],
        settings.fit,
        checkpoint,
    )

    gate = gate_network(len(table), settings.width)
    folded = rows_of.predict_on_batch(np.arange(len(table))[None])[0]
    folded[0] = 0
    gate.get_layer("table").set_weights([folded.astype(np.float16)])
    for name in ("hidden", "logit"):
        gate.get_layer(name).set_weights(trained.get_layer(name).get_weights())
    return gate, ceiling_and_share_cleared(gate)[0]
