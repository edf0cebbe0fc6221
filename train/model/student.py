"""Train a BiLSTM on static BE, for any choice of the outputs."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np
import polars as pl
from msgspec.structs import replace
from numpy.typing import NDArray

from hatefilter.text.tokenizer import Tokenizer
from train.augment import twins
from train.augment.examples import Examples, augmented_rows, to_examples
from train.augment.written import FRAMES_AND_TERMS
from train.cache import cache_path
from train.data.corpora import comparison_keys
from train.model.dev import DevSet
from train.model.embeddings import principal_components
from train.model.fit import fit
from train.model.network import fold, training_network
from train.recipe import Augmentation, FitSettings, NetworkSettings


@dataclasses.dataclass(frozen=True)
class Classroom:
    """What the BiLSTMs of one build share."""

    tokenizer: Tokenizer
    static_be: NDArray[np.float32]
    dev_rows: pl.DataFrame
    benchmark_keys: pl.Series
    seed: int
    cache: Path


@dataclasses.dataclass(frozen=True)
class Student:
    classroom: Classroom
    rows: pl.DataFrame
    outputs: Sequence[str]
    network: NetworkSettings
    augmentation: Augmentation

    def examples(self, epoch: int) -> Examples:
        seed = 1000 * self.classroom.seed + epoch
        rows = augmented_rows(self.rows, self.outputs, self.augmentation, seed)
        # A short made-up sentence may be a test case by chance.
        is_test_case = comparison_keys(rows["text"]).is_in(self.classroom.benchmark_keys.implode())
        return to_examples(
            rows.filter(~is_test_case),
            self.classroom.tokenizer,
            2 * self.network.window,
            self.augmentation.word_dropout,
            seed,
            self.outputs,
        )

    def gate_sequences(self) -> list[list[int]]:
        """With every easy row, since those are what a gate is there to clear."""
        whole = replace(self.augmentation, easy_rows=1.0, word_dropout=0.0)
        return dataclasses.replace(self, augmentation=whole).examples(0).sequences

    def checkpoint(self, settings: FitSettings) -> Path:
        room = self.classroom
        return cache_path(
            room.cache,
            "bilstm.npz",
            room.seed,
            room.tokenizer.vocabulary,
            float(room.static_be.sum()),
            self.outputs,
            self.network,
            self.augmentation,
            settings,
            FRAMES_AND_TERMS,
            twins.LINES * bool(self.augmentation.twins),
            self.rows.select("text", "weight", "easy", *self.outputs),
        )

    def train(self, settings: FitSettings) -> keras.Model:
        room = self.classroom
        keras.utils.set_random_seed(room.seed)
        components = settings.components or self.network.components
        table = principal_components(room.static_be, components, settings.whitening)
        table *= settings.input_scale
        dropout = self.network.dropout if settings.dropout is None else settings.dropout
        network = training_network(table, replace(self.network, dropout=dropout), len(self.outputs))
        is_labelled = pl.any_horizontal(pl.col(self.outputs).is_not_null())
        dev = DevSet(room.dev_rows.filter(is_labelled), room.tokenizer, self.network, self.outputs)
        fit(network, self.examples, dev.quality, settings, self.checkpoint(settings))
        return fold(network, self.network)
