"""Keras to ONNX: token ids in, a score out, with batch and length dynamic."""

import keras
import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from onnx import TensorProto, helper, numpy_helper

from hatefilter.errors import HatefilterError
from train.network import table_network
from train.recipe import NetworkSettings

OPSET = 17
SEQUENCE_LENS_INPUT = 4


def bilstm_graph(model: keras.Model, settings: NetworkSettings) -> onnx.ModelProto:
    """One fused LSTM node that knows each row's length.

    tf2onnx makes slow `Loop` nodes of a masked LSTM, and of an unmasked one a fused node whose
    scores depend on padding. So an unmasked twin is converted, and the lengths are wired in.
    """
    twin = table_network(model.get_layer("table").input_dim, settings, masked=False)
    twin.set_weights(model.get_weights())
    converted = plain_graph(twin)
    graph = converted.graph
    lstms = [node for node in graph.node if node.op_type == "LSTM"]
    if len(lstms) != 1 or any(node.op_type == "Loop" for node in graph.node):
        raise HatefilterError(
            "tf2onnx did not fuse the BiLSTM into one node. Install the versions in pyproject.toml."
        )
    graph.initializer.append(numpy_helper.from_array(np.array([1], np.int64), "time_axis"))
    _prepend(
        graph,
        helper.make_node("Cast", ["ids"], ["is_token"], to=TensorProto.BOOL),
        helper.make_node("Cast", ["is_token"], ["token_ones"], to=TensorProto.INT32),
        helper.make_node("ReduceSum", ["token_ones", "time_axis"], ["lengths"], keepdims=0),
    )
    lstms[0].input[SEQUENCE_LENS_INPUT] = "lengths"
    onnx.checker.check_model(converted)
    return converted


def plain_graph(model: keras.Model) -> onnx.ModelProto:
    signature = [tf.TensorSpec((None, None), tf.int32, name="ids")]
    function = tf.function(lambda ids: tf.sigmoid(model(ids, training=False)), signature)
    converted: onnx.ModelProto = tf2onnx.convert.from_function(function, signature, opset=OPSET)[0]
    _halve_table(converted.graph)
    return converted


def _halve_table(graph: onnx.GraphProto) -> None:
    """Store the embedding table in 16 bits where that loses nothing, as training arranges."""
    stored = max(graph.initializer, key=lambda tensor: int(np.prod(tensor.dims)))
    table, name = numpy_helper.to_array(stored), stored.name
    if np.array_equal(half := table.astype(np.float16), table):
        stored.CopyFrom(numpy_helper.from_array(half, "half_precision_table"))
        _prepend(graph, helper.make_node("Cast", [stored.name], [name], to=TensorProto.FLOAT))


def _prepend(graph: onnx.GraphProto, *nodes: onnx.NodeProto) -> None:
    for node in reversed(nodes):
        graph.node.insert(0, node)
