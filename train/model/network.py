"""The BiLSTM. Its input is token ids, with 0 as padding on the right; its outputs are logits."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.typing import NDArray

from train.recipe import NetworkSettings

HEAD_LAYERS = ("bilstm", "pool", "hidden", "logit")


@keras.saving.register_keras_serializable("hatefilter")
class Pool(layers.Layer):  # type: ignore[misc]
    """Max over time, floored at zero so that padded steps (all zeros) change nothing.

    With `attention`, the attention-weighted mean of the real steps is joined to it.
    """

    def __init__(self, attention: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.attention = attention
        self.relevance = layers.Dense(1, use_bias=False) if attention else None
        self.supports_masking = True

    def build(self, states_shape: tuple[int, ...]) -> None:
        if self.relevance:
            self.relevance.build(states_shape)

    def call(self, states: Any, ids: Any) -> Any:
        peaks = ops.relu(ops.max(states, axis=1))
        if not self.relevance:
            return peaks
        padding = ops.expand_dims(ops.cast(ops.equal(ids, 0), "float32"), -1)
        weights = ops.softmax(self.relevance(states) - 1e4 * padding, axis=1)
        return ops.concatenate([peaks, ops.sum(weights * states, axis=1)], axis=-1)

    def compute_mask(self, *_: Any) -> None:
        return None

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "attention": self.attention}


def ids_input() -> Any:
    return keras.Input((None,), dtype="int32", name="ids")


def training_network(
    static_be: NDArray[np.float32], settings: NetworkSettings, outputs: int = 1
) -> keras.Model:
    """Frozen static BE through a learned projection, plus a learned offset for each token."""
    ids = ids_input()
    tokens, width = static_be.shape
    frozen = layers.Embedding(tokens, width, weights=[static_be], trainable=False, name="static_be")
    vectors = layers.Dense(settings.embedding_width, use_bias=False, name="projection")(frozen(ids))
    if settings.tune_table:
        vectors += layers.Embedding(tokens, settings.embedding_width, "zeros", name="offsets")(ids)
    return _with_head(ids, vectors, settings, outputs, masked=True)


def table_network(
    tokens: int, settings: NetworkSettings, outputs: int = 1, masked: bool = True
) -> keras.Model:
    """The same network on one plain table. Unmasked, it converts to a fused ONNX LSTM."""
    ids = ids_input()
    vectors = layers.Embedding(tokens, settings.embedding_width, name="table")(ids)
    return _with_head(ids, vectors, settings, outputs, masked)


def fold(trained: keras.Model, settings: NetworkSettings) -> keras.Model:
    """Multiply the embedding layers out into one table, rounded to half precision."""
    weights = {layer.name: layer.get_weights() for layer in trained.layers}
    if "table" in weights:
        table = weights["table"][0]
    else:
        table = weights["static_be"][0] @ weights["projection"][0] + weights.get("offsets", [0])[0]
    folded = table_network(len(table), settings, trained.output_shape[-1])
    folded.get_layer("table").set_weights([table.astype(np.float16)])
    for name in HEAD_LAYERS:
        folded.get_layer(name).set_weights(weights[name])
    return folded


def _with_head(
    ids: Any, vectors: Any, settings: NetworkSettings, outputs: int, masked: bool
) -> keras.Model:
    vectors = layers.SpatialDropout1D(settings.dropout)(vectors)
    lstm = layers.LSTM(settings.lstm_width, return_sequences=True)
    mask = ops.not_equal(ids, 0) if masked else None
    states = layers.Bidirectional(lstm, name="bilstm")(vectors, mask=mask)
    pooled = layers.Dropout(settings.dropout)(Pool(settings.attention, name="pool")(states, ids))
    hidden = layers.Dense(settings.lstm_width, activation="relu", name="hidden")(pooled)
    return keras.Model(ids, layers.Dense(outputs, name="logit")(hidden))
