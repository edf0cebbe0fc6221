"""Fine-tune the transformer in stages, each on rows of its own drawing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from train.augment.examples import augmented_rows
from train.augment.translated import translated_harms, translated_twins
from train.cache import cache_path
from train.data.drawing import is_drawn
from train.data.languages import COMMENTS
from train.data.outputs import OUTPUTS
from train.model.batching import token_batches
from train.model.encoder import Encoder, as_read
from train.progress import console
from train.recheck.graph import quantised_graph
from train.recheck.tokens import cut_tokenizer
from train.recipe import RecheckSettings, RecheckStage

WARM_UP_STEPS = 100


@dataclass(frozen=True)
class Training:
    rows: pl.DataFrame  # of every language
    settings: RecheckSettings
    held_out: pl.Series  # the comparison keys of the test sets
    seed: int
    cache: Path

    def files(self) -> tuple[bytes, bytes]:
        """The graph and its tokenizer."""
        return quantised_graph(self.run(), self.settings.max_tokens), self.vocabulary[0]

    def run(self) -> Encoder:
        settings = self.settings
        encoder = Encoder(settings.model, settings.frozen_layers, self.seed, self.vocabulary[1])
        tokenizer = Tokenizer.from_buffer(self.vocabulary[0])
        for number, (stage, rows, checkpoint) in enumerate(self._stages()):
            sequences = [each.ids for each in tokenizer.encode_batch_fast(as_read(rows["text"]))]
            console.print(f"Stage {number + 1}: {len(rows):,} rows")
            random = np.random.default_rng(self.seed)
            batches = token_batches(sequences, settings.batch_tokens, random)
            rates = np.linspace(*stage.learning_rates, len(batches))
            if not number:
                rates *= np.minimum(np.arange(1, len(rates) + 1) / WARM_UP_STEPS, 1)
            encoder.fit(sequences, rows, batches, rates.tolist(), checkpoint)
        return encoder

    @cached_property
    def vocabulary(self) -> tuple[bytes, list[int]]:
        return cut_tokenizer(self.rows, self.settings)

    def _stages(self) -> Iterator[tuple[RecheckStage, pl.DataFrame, Path]]:
        settings = self.settings
        shape = (settings.model, settings.frozen_layers, settings.batch_tokens)
        checkpoint = cache_path(self.cache, "start", self.seed, shape, self.vocabulary)
        remaining = self.rows["verdict"].is_not_null()
        for number, stage in enumerate(settings.stages):
            seed = 1000 * self.seed + number
            drawn = is_drawn(self.rows, stage.rows, seed) | (remaining & stage.remaining)
            remaining &= ~drawn
            rows = self._augmented(stage, drawn, seed)
            checkpoint = cache_path(
                self.cache, "recheck.pt", checkpoint, stage.learning_rates, rows
            )
            yield stage, rows, checkpoint

    def _augmented(self, stage: RecheckStage, drawn: pl.Series, seed: int) -> pl.DataFrame:
        is_easy = self.rows["easy"]
        if stage.unlabelled_foreign:
            drawn |= is_easy & (self.rows["folder"] == COMMENTS)
        # Rows that stay `easy` are thinned out again, and pad the others.
        rows = self.rows.with_columns(easy=is_easy & ~drawn).filter(drawn | is_easy)
        if stage.translated:
            twins = translated_twins(stage.translated, "train", Random(seed))
            rows = pl.concat([rows, twins, translated_harms("train")], how="diagonal")
            rows = rows.with_columns(pl.col("easy").fill_null(False), pl.col("weight").fill_null(1))
        return augmented_rows(rows, OUTPUTS, stage.augmentation, self.held_out, seed)
