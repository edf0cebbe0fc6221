"""Fine-tune a transformer, whose scores the BiLSTMs learn from beside the labels."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from transformers import AutoTokenizer

from hatefilter.scoring.transformer import sigmoid
from hatefilter.streams.atomic import atomic_file
from train.cache import cache_path
from train.data.outputs import OUTPUTS
from train.model.batching import length_batches
from train.model.encoder import Encoder, as_read
from train.progress import track
from train.recipe import TeacherSettings

TEXTS_PER_FILE = 2048
WARM_UP_SHARE = 0.04


class Teacher:
    """Training and scoring are both resumable."""

    def __init__(
        self, rows: pl.DataFrame, settings: TeacherSettings, seed: int, cache: Path
    ) -> None:
        """One pass over `rows`, which all count alike."""
        self.settings, model = settings, settings.model
        self.tokenizer: Any = AutoTokenizer.from_pretrained(model.name, revision=model.revision)
        self.encoder = Encoder(model, settings.frozen_layers, seed)
        shape = (settings.batch_size, settings.max_tokens, settings.frozen_layers)
        inputs = (seed, model, settings.learning_rate, shape, rows)
        self.checkpoint = cache_path(cache, "teacher.pt", *inputs)
        sequences = self._encode(rows["text"])
        batches = length_batches(sequences, settings.batch_size, np.random.default_rng(seed))
        done = np.arange(len(batches)) / len(batches)
        rates = np.interp(done, [0, WARM_UP_SHARE, 1], [0, settings.learning_rate, 0]).tolist()
        self.encoder.fit(sequences, rows.with_columns(weight=1.0), batches, rates, self.checkpoint)

    def score(self, texts: pl.Series) -> NDArray[np.float32]:
        """A row of outputs for each text; NaN if it is too long to be read whole."""
        folder = self.checkpoint.with_suffix(".scores")
        folder.mkdir(exist_ok=True)
        new = texts.filter(~texts.is_in(_kept(folder)["text"].implode())).unique().to_frame("text")
        new = new.sort(pl.col("text").str.len_bytes(), "text")
        for start in track(range(0, len(new), TEXTS_PER_FILE), "Scoring with the teacher"):
            part = new.slice(start, TEXTS_PER_FILE)
            scores = pl.DataFrame(self._score(part["text"]), OUTPUTS, orient="row")
            with atomic_file(cache_path(folder, "scores.parquet", part)) as file:
                part.hstack(scores).write_parquet(file)
        found = texts.to_frame("text").join(_kept(folder), "text", "left", maintain_order="left")
        return found.select(OUTPUTS).to_numpy().astype(np.float32)

    def _score(self, texts: pl.Series) -> NDArray[np.float32]:
        sequences = self._encode(texts)
        whole = np.flatnonzero([len(each) < self.settings.max_tokens for each in sequences])
        scores = np.full((len(texts), len(OUTPUTS)), np.nan, np.float32)
        scores[whole] = sigmoid(self.encoder.log_odds([sequences[row] for row in whole]))
        return scores

    def _encode(self, texts: pl.Series) -> list[list[int]]:
        limit = self.settings.max_tokens
        return list(self.tokenizer(as_read(texts), truncation=True, max_length=limit)["input_ids"])


def _kept(folder: Path) -> pl.DataFrame:
    empty = pl.DataFrame(schema={"text": pl.String, **dict.fromkeys(OUTPUTS, pl.Float32)})
    return pl.concat([empty, *map(pl.read_parquet, sorted(folder.glob("*.parquet")))])
