"""Rebuild the Keras model from a bundle, which holds all of its weights."""

import keras
import numpy as np
import onnx
from numpy.typing import NDArray

from hatefilter.errors import BundleError
from hatefilter.scoring.bundle import MODEL, Bundle
from train.model.network import table_network
from train.recipe import NetworkSettings

# ONNX stacks the gates as input, output, forget, cell; Keras as input, forget, cell, output.
_KERAS_GATE_ORDER = [0, 2, 3, 1]
Weights = NDArray[np.float32]


def restore(
    bundle: Bundle, dropout: float = 0.0, name: str = MODEL
) -> tuple[keras.Model, NetworkSettings]:
    graph = onnx.load_from_string(bundle.read(name)).graph
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}

    def weights_of(*kinds: str) -> list[Weights]:
        names = (name for node in graph.node if node.op_type in kinds for name in node.input)
        return [
            stored[name].astype(np.float32)
            for name in names
            if name in stored and stored[name].dtype.kind == "f"
        ]

    try:
        table = max(weights_of("Cast", "Gather"), key=np.size)  # cast, if stored in 16 bits
        kernels, recurrents, biases = weights_of("LSTM")[:3]
        *relevance, hidden, logit = weights_of("MatMul")
        hidden_bias, logit_bias = weights_of("Add")[-2:]
        width, normaliser = recurrents.shape[-1], bundle.config.normaliser
        settings = NetworkSettings(
            table.shape[1],
            table.shape[1],
            width,
            normaliser.window,
            normaliser.stride,
            dropout,
            attention=bool(relevance),
        )
        lstm = [
            _keras_gates(part)
            for kernel, recurrent, bias in zip(kernels, recurrents, biases, strict=True)
            for part in (kernel, recurrent, bias[: 4 * width] + bias[4 * width :])
        ]
        model = table_network(len(table), settings, len(logit_bias))
        model.set_weights([table, *lstm, *relevance, hidden, hidden_bias, logit, logit_bias])
    except ValueError as error:
        raise BundleError(
            f"{bundle.folder}: not a BiLSTM of the bundled kind, so it cannot be fine-tuned."
        ) from error
    return model, settings


def _keras_gates(stacked: Weights) -> Weights:
    gates = np.split(stacked, 4)
    return np.concatenate([gates[index] for index in _KERAS_GATE_ORDER]).T
