"""The teacher made small enough to ship: fewer layers, tokens and bits."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import polars as pl
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import (
    DefaultWeightOnlyQuantConfig,
    MatMulNBitsQuantizer,
)

from hatefilter.streams.atomic import atomic_file
from train.cache import cache_path
from train.recipe import RecheckSettings
from train.transformer.graph import float_graph
from train.transformer.teacher import Teacher, as_read
from train.transformer.tokens import cut_tokenizer

COUNTED_TEXTS = 150_000
SMOOTHING_TEXTS = 64
BLOCK_SIZE = 64  # 4-bit weights that share a scale
INT8_ARITHMETIC = 4  # onnxruntime's "accuracy level"


def shrink(
    teacher: Teacher, checkpoint: Path, texts: pl.Series, settings: RecheckSettings
) -> tuple[bytes, bytes]:
    """The graph and its tokenizer. `texts` show which tokens and values to expect."""
    shape = (checkpoint, settings.layers, settings.bits, settings.tokens)
    graph, tokenizer = (
        cache_path(checkpoint.parent, name, *shape) for name in ("recheck.onnx", "tokenizer.json")
    )
    if not graph.exists():
        sample = as_read(texts.gather_every(len(texts) // COUNTED_TEXTS + 1))
        spec, tokens = cut_tokenizer(
            teacher.tokenizer.backend_tokenizer,
            sample,
            settings.tokens,
            teacher.settings.max_tokens,
        )
        tokenizer.write_bytes(spec)
        few = sample[:: len(sample) // SMOOTHING_TEXTS + 1]
        with _quietly(), atomic_file(graph) as file:
            whole = float_graph(teacher, settings.layers, tokens, spec, few)
            file.write(_quantise(whole, settings.bits))
    return graph.read_bytes(), tokenizer.read_bytes()


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantisers report on every node."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _quantise(graph: onnx.ModelProto, bits: int) -> bytes:
    if bits == 8:
        return _to_8_bits(graph)
    if bits == 4:
        config = DefaultWeightOnlyQuantConfig(BLOCK_SIZE, accuracy_level=INT8_ARITHMETIC)
        MatMulNBitsQuantizer(graph, algo_config=config).process()
    return bytes(graph.SerializeToString())


def _to_8_bits(graph: onnx.ModelProto) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "quantised.onnx")
        # With the full range, sums overflow on x86 processors that lack VNNI.
        quantize_dynamic(graph, path, ["MatMul"], per_channel=True, reduce_range=True)
        return path.read_bytes()
