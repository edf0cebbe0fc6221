"""Keras to ONNX: token ids in, scores out, with batch and length dynamic."""

import keras
import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from msgspec.structs import replace
from onnx import TensorProto, numpy_helper

from export.editing import add_constants, node_of, tidy
from hatefilter.errors import HatefilterError
from train.model.network import table_network
from train.recipe import NetworkSettings

OPSET = 17


def bilstm_graph(model: keras.Model, settings: NetworkSettings) -> onnx.ModelProto:
    """One fused LSTM node that knows each row's length.

    tf2onnx makes slow `Loop` nodes of a masked LSTM, and of an unmasked one a fused node whose
    scores depend on padding. So an unmasked twin is converted, and the lengths are wired in.
    """
    table, width = model.get_layer("table"), model.get_layer("hidden").units
    settings = replace(settings, embedding_width=table.output_dim, lstm_width=width)
    twin = table_network(table.input_dim, settings, model.output_shape[-1], masked=False)
    twin.set_weights(model.get_weights())
    converted = plain_graph(twin)
    graph = converted.graph
    lstms = [node for node in graph.node if node.op_type == "LSTM"]
    if len(lstms) != 1 or any(node.op_type == "Loop" for node in graph.node):
        raise HatefilterError(
            "tf2onnx did not fuse the BiLSTM into one node. Install the versions in pyproject.toml."
        )
    _feed_directly(graph, lstms[0])
    _pool_directly(graph, lstms[0], settings)
    tidy(graph)
    onnx.checker.check_model(converted)
    return converted


def plain_graph(model: keras.Model) -> onnx.ModelProto:
    signature = [tf.TensorSpec((None, None), tf.int32, name="ids")]
    function = tf.function(lambda ids: tf.sigmoid(model(ids, training=False)), signature)
    converted: onnx.ModelProto = tf2onnx.convert.from_function(function, signature, opset=OPSET)[0]
    # Keras wraps negative indices around before a look-up, and ids are never negative.
    _look_up(converted.graph).input[1] = "ids"
    _halve_table(converted.graph)
    tidy(converted.graph)
    return converted


def _feed_directly(graph: onnx.GraphProto, lstm: onnx.NodeProto) -> None:
    """Transpose the ids and not their vectors, and give the LSTM the lengths."""
    add_constants(graph, axis_1=np.array([1], np.int64))
    graph.node.extend(
        [
            node_of("Transpose", "ids", "ids_by_step", perm=[1, 0]),
            node_of("Gather", f"{_look_up(graph).input[0]} ids_by_step", "vectors"),
            node_of("Cast", "ids", "is_token", to=TensorProto.BOOL),
            node_of("Cast", "is_token", "token_ones", to=TensorProto.INT32),
            node_of("ReduceSum", "token_ones axis_1", "lengths", keepdims=0),
        ]
    )
    lstm.input[:] = ["vectors", *lstm.input[1:4], "lengths"]


def _pool_directly(graph: onnx.GraphProto, lstm: onnx.NodeProto, settings: NetworkSettings) -> None:
    """`Pool` with one copy of the states. tf2onnx's has several, which is slow."""
    *relevance, hidden, _ = (node for node in graph.node if node.op_type == "MatMul")
    add_constants(graph, three_axes=np.array([0, 0, -1]), one_row=np.array([0, 1, -1]))
    nodes = [
        node_of("Transpose", lstm.output[0], "states_by_row", perm=[2, 0, 1, 3]),
        node_of("Reshape", "states_by_row three_axes", "states"),
        node_of("ReduceMax", "states", "highest", axes=[1], keepdims=0),
        node_of("Relu", "highest", "peaks"),
    ]
    if settings.attention:
        add_constants(graph, irrelevant=np.array(-1e4, np.float32))
        nodes += [
            node_of("MatMul", f"states {relevance[0].input[1]}", "relevance_column"),
            node_of("Flatten", "relevance_column", "relevance"),
            node_of("Where", "is_token relevance irrelevant", "token_relevance"),
            node_of("Softmax", "token_relevance", "weights"),
            node_of("Reshape", "weights one_row", "weights_row"),
            node_of("MatMul", "weights_row states", "attended_row"),
            node_of("Flatten", "attended_row", "attended"),
            node_of("Concat", "peaks attended", "pooled", axis=1),
        ]
    graph.node.extend(nodes)
    hidden.input[0] = nodes[-1].output[0]


def _halve_table(graph: onnx.GraphProto) -> None:
    """Store the embedding table in 16 bits where that loses nothing, as training arranges."""
    name = _look_up(graph).input[0]
    stored = next(tensor for tensor in graph.initializer if tensor.name == name)
    table = numpy_helper.to_array(stored)
    if np.array_equal(half := table.astype(np.float16), table):
        stored.CopyFrom(numpy_helper.from_array(half, "half_precision_table"))
        graph.node.append(node_of("Cast", stored.name, name, to=TensorProto.FLOAT))


def _look_up(graph: onnx.GraphProto) -> onnx.NodeProto:
    """The node that reads the embedding table."""
    tables = {tensor.name for tensor in graph.initializer if len(tensor.dims) == 2}
    tables |= {node.output[0] for node in graph.node if tables & set(node.input[:1])}
    gathers: list[onnx.NodeProto] = [node for node in graph.node if node.op_type == "Gather"]
    return next(node for node in gathers if node.input[0] in tables)
