"""Small tools for changing an ONNX graph."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper


def node_of(kind: str, inputs: str, output: str, **attributes: Any) -> onnx.NodeProto:
    return helper.make_node(kind, inputs.split(), [output], **attributes)


def add_constants(graph: onnx.GraphProto, **values: NDArray[Any]) -> None:
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in values.items())


def tidy(graph: onnx.GraphProto) -> None:
    """Put the nodes in running order, and drop all that the score does not need."""
    makers = {output: node for node in graph.node for output in node.output}
    needed: set[str] = set()
    ordered: dict[str, onnx.NodeProto] = {}

    def visit(name: str) -> None:
        if name not in needed:
            needed.add(name)
            if node := makers.get(name):
                for source in _names_read(node):
                    visit(source)
                ordered.setdefault(node.output[0], deepcopy(node))

    visit(graph.output[0].name)
    constants = [deepcopy(tensor) for tensor in graph.initializer if tensor.name in needed]
    del graph.node[:], graph.initializer[:], graph.value_info[:]
    graph.node.extend(ordered.values())
    graph.initializer.extend(constants)


def _names_read(node: onnx.NodeProto) -> Iterator[str]:
    """A loop's body also reads names of the graph around it."""
    yield from filter(None, node.input)
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _names_read(inner)
