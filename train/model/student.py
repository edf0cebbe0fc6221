"""Train a BiLSTM on static BE, for any choice of the outputs."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

import keras
import numpy as np
import polars as pl
from msgspec.structs import replace
from numpy.typing import NDArray

from hatefilter.text.tokenizer import Tokenizer
from train.augment.examples import Examples, augmented_rows, to_examples, written_sources
from train.cache import cache_path
from train.model.embeddings import principal_components
from train.model.fit import fit
from train.model.network import fold, training_network
from train.recipe import Augmentation, StudentSettings


@dataclasses.dataclass(frozen=True)
class Student:
    rows: pl.DataFrame
    outputs: Sequence[str]
    settings: StudentSettings
    tokenizer: Tokenizer
    static_be: NDArray[np.float32]
    kinds: NDArray[np.float32]  # further inputs for each token, beside static BE
    held_out: pl.Series  # the comparison keys of the test sets
    seed: int
    cache: Path

    def train(self, dev_quality: Callable[[keras.Model], float]) -> keras.Model:
        """The first stage learns a projection of static BE; later ones tune the table it gives."""
        network = self.settings.network
        keras.utils.set_random_seed(self.seed)
        table = principal_components(self.static_be, network.components, network.whitening)
        table = np.hstack([network.input_scale * table, self.kinds])
        model = training_network(table, network, len(self.outputs))
        weights = [self.settings.output_weights.get(name, 1.0) for name in self.outputs]
        for stage, checkpoint in zip(self.settings.stages, self.checkpoints, strict=True):
            examples = partial(self._examples, stage.augmentation)
            fit(model, examples, dev_quality, stage.fit, checkpoint, weights)
            model = fold(model, network)
        return model

    def gate_sequences(self) -> list[list[int]]:
        """With every easy row, since those are what a gate is there to clear."""
        first = self.settings.stages[0].augmentation
        whole = replace(first, easy_rows=1.0, thinned_from=0, word_dropout=0.0)
        return self._examples(whole, 0).sequences

    @cached_property
    def checkpoints(self) -> list[Path]:
        """One for each stage."""
        inputs = cache_path(
            self.cache,
            "inputs",
            self.seed,
            self.tokenizer.vocabulary,
            (float(self.static_be.sum()), self.kinds.tobytes()),
            self.settings.network,
            self.settings.output_weights,
            self.rows.select("text", "weight", "easy", "written", *self.outputs),
        )
        paths = [inputs]
        for stage in self.settings.stages:
            sources = written_sources(stage.augmentation)
            paths.append(cache_path(self.cache, "bilstm.npz", paths[-1], stage, *sources))
        return paths[1:]

    def _examples(self, augmentation: Augmentation, epoch: int) -> Examples:
        seed = 1000 * self.seed + epoch
        rows = augmented_rows(self.rows, self.outputs, augmentation, self.held_out, seed)
        network, dropout = self.settings.network, augmentation.word_dropout
        return to_examples(rows, self.tokenizer, network, dropout, seed, self.outputs)
