"""The paper's six networks, sized as in the code of Mollas et al.

Each takes word vectors and `real`, which is false on padding, and no score depends on padding.
"""

from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.typing import NDArray

from train.model.network import ids_input
from train.study.choices import LENGTHS
from train.study.recurrent import GRU, LSTM

POOL = 5


def cnn_attention(vectors: Any, real: Any) -> Any:
    vectors = layers.SpatialDropout1D(0.1)(vectors)
    features, kept = _convolve_and_pool(vectors, real, 128, 2)
    features, _ = _convolve_and_pool(features, kept, 128, 3)
    steps = LENGTHS["cnn-attention"] // POOL // POOL
    flat = ops.reshape(layers.ZeroPadding1D((0, steps))(features)[:, :steps], (-1, steps * 128))
    joined = ops.concatenate([_attention(vectors, real), flat], axis=-1)
    return layers.Dropout(0.1)(_dense(128, joined))


def cnn_lstm(vectors: Any, real: Any) -> Any:
    features, kept = _convolve_and_pool(vectors, real, 200, 10)
    return layers.Dropout(0.35)(_dense(50, LSTM(100)(features, mask=kept)))


def lstm(vectors: Any, real: Any, recurrent: Any = LSTM) -> Any:
    state = recurrent(300)(vectors, mask=real)
    return _dense(100, layers.Dropout(0.15)(_dense(200, state)))


def gru(vectors: Any, real: Any) -> Any:
    """The paper does not describe it, so it is the LSTM network with a GRU."""
    return lstm(vectors, real, GRU)


def bilstm(vectors: Any, real: Any) -> Any:
    states = _two_bilstms(layers.SpatialDropout1D(0.3)(vectors), real)
    joined = ops.concatenate([_max_pool(states, real), _mean_pool(states, real)], axis=-1)
    return _dense(512, _dense(1024, joined))


def bilstm_attention(vectors: Any, real: Any) -> Any:
    states = _two_bilstms(layers.SpatialDropout1D(0.2)(vectors), real)
    joined = ops.concatenate([_attention(states, real), _max_pool(states, real)], axis=-1)
    return _dense(512, _dense(1024, joined))


BODIES = {
    "cnn-attention": cnn_attention,
    "cnn-lstm": cnn_lstm,
    "lstm": lstm,
    "bilstm": bilstm,
    "bilstm-attention": bilstm_attention,
    "gru": gru,
}


def build_network(name: str, table: NDArray[np.float32]) -> keras.Model:
    """Token ids in, a logit out. Row 0 of the frozen `table` is the padding, and all zeros."""
    ids = ids_input()
    vectors = layers.Embedding(*table.shape, "zeros", weights=[table], trainable=False)(ids)
    return keras.Model(ids, layers.Dense(1)(BODIES[name](vectors, ops.not_equal(ids, 0))))


def _dense(width: int, inputs: Any) -> Any:
    return layers.Dense(width, activation="relu")(inputs)


def _two_bilstms(states: Any, real: Any) -> Any:
    for _ in range(2):
        states = layers.Bidirectional(LSTM(128, return_sequences=True))(states, mask=real)
    return states


def _convolve_and_pool(inputs: Any, real: Any, filters: int, width: int) -> tuple[Any, Any]:
    """The pooled features, and which of their steps hold a word."""
    features = layers.Conv1D(filters, width, padding="same", activation="relu")(inputs)
    ones = _ones(real)
    pooled, pooled_ones = (
        layers.MaxPooling1D(POOL)(layers.ZeroPadding1D((0, POOL - 1))(steps))
        for steps in (features * ones, ones)
    )
    return pooled, ops.greater(pooled_ones[:, :, 0], 0)


def _attention(states: Any, real: Any) -> Any:
    weights = ops.exp(layers.Dense(1, activation="tanh")(states)) * _ones(real)
    return ops.sum(weights * states, axis=1) / ops.sum(weights, axis=1)


def _max_pool(states: Any, real: Any) -> Any:
    return ops.max(states + 1e4 * (_ones(real) - 1), axis=1)


def _mean_pool(states: Any, real: Any) -> Any:
    ones = _ones(real)
    return ops.sum(states * ones, axis=1) / ops.sum(ones, axis=1)


def _ones(real: Any) -> Any:
    return ops.expand_dims(ops.cast(real, "float32"), -1)
