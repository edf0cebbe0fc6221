"""A fine-tuned BERT as an ONNX graph in 8 bits: the ids of one text in, a row of log-odds out."""

import logging
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

from train.data.outputs import OUTPUTS
from train.model.encoder import Encoder

OPSET, IR_VERSION = 20, 9


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input is the name of a value, or a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def linear(self, states: str, *layers: Any) -> str:
        """Several layers with one input make one larger product, which is quicker."""
        weight = torch.cat([layer.weight for layer in layers]).T
        return self("Add", self("MatMul", states, weight), torch.cat([x.bias for x in layers]))

    def norm(self, states: str, layer: Any) -> str:
        return self("LayerNormalization", states, layer.weight, layer.bias, epsilon=layer.eps)

    def _constant(self, value: Any) -> str:
        array = value.detach().cpu().numpy() if torch.is_tensor(value) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)


def quantised_graph(encoder: Encoder, max_tokens: int) -> bytes:
    logging.disable(logging.WARNING)  # the quantiser reports on every node
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "quantised.onnx")
            # With the full range, sums overflow on x86 processors that lack VNNI.
            graph = float_graph(encoder, max_tokens)
            quantize_dynamic(graph, path, ["MatMul"], per_channel=True, reduce_range=True)
            return path.read_bytes()
    finally:
        logging.disable(logging.NOTSET)


def float_graph(encoder: Encoder, max_tokens: int) -> onnx.ModelProto:
    """Only the token table has 8 bits. A lone text has no padding, and so needs no mask."""
    graph, body = _Graph(), encoder.exact_body()
    states = _embed(graph, body.embeddings, max_tokens)
    for layer in body.encoder.layer:
        attended = _attend(graph, states, layer.attention.self)
        states = _add_and_norm(graph, states, attended, layer.attention.output)
        inner = graph("Gelu", graph.linear(states, layer.intermediate.dense))
        states = _add_and_norm(graph, states, inner, layer.output)
    mean = graph("ReduceMean", states, [1], keepdims=0)
    log_odds = graph("Gemm", mean, encoder.head.weight.T, encoder.head.bias)
    whole = helper.make_graph(
        graph.nodes,
        "recheck",
        [helper.make_tensor_value_info("ids", TensorProto.INT32, [1, "length"])],
        [helper.make_tensor_value_info(log_odds, TensorProto.FLOAT, [1, len(OUTPUTS)])],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(whole, opset_imports=opsets, ir_version=IR_VERSION)


def _embed(graph: _Graph, embeddings: Any, max_tokens: int) -> str:
    table = embeddings.word_embeddings.weight
    scales = table.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
    steps = graph("Gather", (table / scales).round().to(torch.int8), "ids")
    tokens = graph(
        "Mul", graph("Cast", steps, to=TensorProto.FLOAT), graph("Gather", scales, "ids")
    )
    places = embeddings.position_embeddings.weight[:max_tokens]
    places = places + embeddings.token_type_embeddings.weight[0]
    used = graph("Slice", places, [0], graph("Shape", "ids", start=1))
    return graph.norm(graph("Add", tokens, used), embeddings.LayerNorm)


def _attend(graph: _Graph, states: str, layer: Any) -> str:
    heads, width = layer.num_attention_heads, layer.attention_head_size
    joined = graph.linear(states, layer.query, layer.key, layer.value)
    parts = graph("Transpose", graph("Reshape", joined, [-1, 3, heads, width]), perm=[1, 2, 0, 3])
    queries, keys, values = (graph("Gather", parts, part) for part in range(3))
    products = graph("MatMul", queries, graph("Transpose", keys, perm=[0, 2, 1]))
    shares = graph("Softmax", graph("Mul", products, np.float32(width**-0.5)))
    attended = graph("Transpose", graph("MatMul", shares, values), perm=[1, 0, 2])
    return graph("Reshape", attended, [1, -1, heads * width])


def _add_and_norm(graph: _Graph, states: str, inner: str, output: Any) -> str:
    # onnxruntime would fuse an Add with the norm, into a kernel that is slower than the two.
    return graph.norm(graph("Sum", graph.linear(inner, output.dense), states), output.LayerNorm)
