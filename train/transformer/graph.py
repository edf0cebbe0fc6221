"""The teacher as an ONNX graph: the ids of one text in, a row of log-odds out."""

from copy import deepcopy
from typing import Any

import onnx
import torch
from tokenizers import Tokenizer

from train.transformer.smoothing import smooth
from train.transformer.teacher import Teacher

OPSET = 20


class _Table(torch.nn.Module):  # type: ignore[misc]
    """Token vectors in 8 bits, with a scale for each token."""

    def __init__(self, vectors: torch.Tensor) -> None:
        super().__init__()
        scales = vectors.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        self.register_buffer("scales", scales)
        self.register_buffer("steps", (vectors / scales).round().to(torch.int8))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        look_up = torch.nn.functional.embedding
        return look_up(ids, self.steps).float() * look_up(ids, self.scales)


class _Exit(torch.nn.Module):  # type: ignore[misc]
    """The teacher up to one of its heads. A lone text has no padding, and so needs no mask."""

    def __init__(self, teacher: Teacher, layers: int, tokens: list[int]) -> None:
        super().__init__()
        embeddings = teacher.encoder.embeddings
        first = getattr(embeddings, "padding_idx", -1) + 1  # where RoBERTa's positions begin
        places = embeddings.position_embeddings.weight[first : first + teacher.settings.max_tokens]
        self.table = _Table(embeddings.word_embeddings.weight[tokens].detach())
        self.register_buffer(
            "places", (places + embeddings.token_type_embeddings.weight[0]).detach()
        )
        self.norm = embeddings.LayerNorm
        self.layers = teacher.encoder.encoder.layer[:layers]
        self.head = teacher.heads[teacher.exits.index(layers)]

    def forward(self, ids: torch.Tensor) -> Any:
        states = self.norm(self.table(ids) + self.places[: ids.shape[1]])
        for layer in self.layers:
            states = layer(states)
        return self.head(states.mean(1))


def float_graph(
    teacher: Teacher, layers: int, tokens: list[int], tokenizer: bytes, samples: list[str]
) -> onnx.ModelProto:
    """Ready to be quantised. `tokens` are the rows of the token table that `tokenizer` keeps."""
    network = deepcopy(_Exit(teacher, layers, tokens)).cpu().eval()
    encoded = Tokenizer.from_buffer(tokenizer).encode_batch(samples)
    smooth(network.layers, lambda: [network(torch.tensor([each.ids])) for each in encoded])
    length = torch.export.Dim("length", min=2, max=teacher.settings.max_tokens)
    program = torch.onnx.export(
        network,
        (torch.zeros((1, 5), dtype=torch.int32),),
        input_names=["ids"],
        dynamic_shapes=({1: length},),
        opset_version=OPSET,
        verbose=False,
    )
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter notes source paths and stack traces on every part.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    del graph.value_info[:]
    return model
