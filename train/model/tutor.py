"""The recheck model as the hate network's tutor. Unlike the teacher, a bundle holds it."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import polars as pl
from numpy.typing import NDArray
from tokenizers import Tokenizer

from hatefilter.scoring.bundle import checksum
from hatefilter.scoring.cores import usable_cores
from hatefilter.scoring.runtime import Session
from hatefilter.streams.atomic import atomic_file
from hatefilter.text.normalise import normalise
from hatefilter.text.spoken import spoken
from train.cache import cache_path
from train.progress import track

TEXTS_PER_FILE = 4096
TOKENS_PER_BATCH = 200


class Tutor:
    """It scores no text twice, even after an interruption."""

    def __init__(self, graph: bytes, tokenizer: bytes, cache: Path) -> None:
        self._session = Session(_for_batches(graph), "cpu")
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._folder = cache_path(cache, "tutor", checksum(graph))
        self._folder.mkdir(exist_ok=True)

    def log_odds(self, texts: pl.Series) -> pl.Series:
        """Of hate. A long text is read only as far as the model's limit."""
        new = texts.filter(~texts.is_in(self._kept()["text"].implode())).unique(maintain_order=True)
        with ThreadPoolExecutor(usable_cores()) as pool:
            for start in track(range(0, len(new), TEXTS_PER_FILE), "Scoring with the tutor"):
                part = new.slice(start, TEXTS_PER_FILE).to_frame("text")
                with atomic_file(cache_path(self._folder, "scores.parquet", part)) as file:
                    part.with_columns(odds=self._read(part["text"], pool)).write_parquet(file)
        return texts.to_frame("text").join(self._kept(), "text", "left", maintain_order="left")[
            "odds"
        ]

    def _kept(self) -> pl.DataFrame:
        parts = [pl.read_parquet(path) for path in sorted(self._folder.glob("*.parquet"))]
        empty = pl.DataFrame(schema={"text": pl.String, "odds": pl.Float32})
        return pl.concat([empty, *parts]).unique("text", keep="first")

    def _read(self, texts: pl.Series, pool: ThreadPoolExecutor) -> NDArray[np.float32]:
        sequences = [self._tokenizer.encode(spoken(text)).ids for text in normalise(texts)]
        batches = list(_batches_of_one_length(sequences))
        ids = (np.array([sequences[row] for row in batch], np.int32) for batch in batches)
        odds = np.zeros(len(texts), np.float32)
        for batch, outputs in zip(batches, pool.map(self._session.run, ids), strict=True):
            odds[batch] = outputs[:, 0]
        return odds


def _batches_of_one_length(sequences: list[list[int]]) -> Iterator[list[int]]:
    """The graph has no mask, so nothing may be padded."""
    by_length = defaultdict(list)
    for row, sequence in enumerate(sequences):
        by_length[len(sequence)].append(row)
    for length, rows in by_length.items():
        size = max(2, TOKENS_PER_BATCH // length)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _for_batches(graph: bytes) -> bytes:
    """It was exported for one text a call. Batches are twice as fast, and differ only a little."""
    model = onnx.load_from_string(graph)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "Reshape" and (tensor := stored.get(node.input[1])):
            del node.attribute[:]  # so that a 0 keeps the input's size
            shape = np.array([0, *onnx.numpy_helper.to_array(tensor)[1:]], np.int64)
            tensor.CopyFrom(onnx.numpy_helper.from_array(shape, tensor.name))
    for end in (*model.graph.input, *model.graph.output):
        end.type.tensor_type.shape.dim[0].dim_param = "batch"
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())
