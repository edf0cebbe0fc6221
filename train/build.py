"""The recipe, step by step. Every slow step is cached or checkpointed in the run folder."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import keras
import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import (
    GATE_SHORT_SHARE,
    HARMS_MODEL,
    RECHECK_MODEL,
    RECHECK_TOKENIZER,
    Bundle,
)
from hatefilter.scoring.outputs import HARMS_NETWORK_OUTPUTS
from hatefilter.scoring.transformer import Transformer
from hatefilter.streams.atomic import atomic_file
from hatefilter.text import NORMALISER_VERSION
from hatefilter.text.tokenizer import Tokenizer
from train.adapt.restore import restore
from train.augment.written import threat_sentences
from train.cache import cache_path
from train.data.benchmark_sets import benchmark_texts
from train.data.corpora import comparison_keys, load_rows, split_of
from train.data.everyday import READ, unread_after
from train.data.outputs import HATE, OUTPUTS
from train.model.calibration import calibrate, calibrate_harms, calibrate_recheck
from train.model.dev import DevSet
from train.model.embeddings import load_embeddings
from train.model.fit import sigmoid
from train.model.gate import distil_gate
from train.model.student import Classroom, Student
from train.model.targets import assume_harmless, blend, doubtful
from train.model.trained import Description, TrainedModel, mixed_lengths
from train.model.tutor import Tutor
from train.model.tutoring import tutored_rows
from train.recipe import DraftSettings, HarmsSettings, RecheckSettings, Recipe

if TYPE_CHECKING:
    from train.transformer.teacher import Teacher


class Build:
    """With `kept`, only the hate network and its gate are trained; the rest is that bundle's."""

    def __init__(self, recipe: Recipe, data: Path, run: Path, kept: Bundle | None = None) -> None:
        self.recipe, self.data, self.run, self.kept = recipe, data, run, kept
        self.cache = run / "cache"
        if kept and not (kept.config.recheck and kept.config.harms):
            raise UsageError(
                f"{kept.folder}: no recheck model and harms network to keep here. "
                "Name a bundle that has both, or leave out --keep."
            )
        rows = load_rows(data, recipe)
        unseen = recipe.everyday.unseen if recipe.everyday else []
        rows = rows.filter(~pl.col("source").is_in(unseen).fill_null(False))
        self.train, self.dev_rows = split_of(rows, "train"), split_of(rows, "dev")
        if min(part[HATE].drop_nulls().n_unique() for part in (self.train, self.dev_rows)) < 2:
            raise UsageError(
                f"{data / 'train'}: the train and dev splits each need rows of both labels."
            )

    def save(self) -> None:
        recipe, tokenizer = self.recipe, self.classroom.tokenizer
        model = self.hate_student.train(recipe.fit)
        dev = DevSet(self.dev_rows, tokenizer, recipe.network)
        modes = calibrate(model, dev)
        lowest_threshold = modes["sensitive"].threshold

        recheck_files = recheck = None
        if recipe.recheck:
            recheck_files = self.recheck_model
            transformer = Transformer(*recheck_files)
            recheck = calibrate_recheck(
                model, dev, transformer, tokenizer, recipe.network, recipe.recheck
            )
            lowest_threshold = min(lowest_threshold, recheck.floor)

        gate = ceiling = None
        if recipe.gate:
            checkpoint = self.hate_student.checkpoint(recipe.fit)
            gate, ceiling = distil_gate(
                model,
                self.hate_student.gate_sequences(),
                dev.windows,
                lowest_threshold,
                recipe.gate,
                cache_path(self.cache, "gate.npz", checkpoint, recipe.gate),
            )

        harms_model = harms = None
        if self.kept:
            harms_model, harms = restore(self.kept, name=HARMS_MODEL)[0], self.kept.config.harms
        elif recipe.harms:
            harms_model = self.harms_model(recipe.harms)
            harms = calibrate_harms(harms_model, dev, recipe.harms.precision_corpus)

        corpora = ", ".join(self.train["corpus"].unique().sort())
        description = Description(
            recipe.network,
            tokenizer.vocabulary,
            modes,
            ceiling,
            f"Trained on {len(self.train):,} rows of: {corpora}.",
            mixed_lengths(self.dev_rows["text"].to_list()),
            normaliser_version=NORMALISER_VERSION,
            harms=harms,
            recheck=recheck,
            gate_short_share=recipe.gate.short_share if recipe.gate else GATE_SHORT_SHARE,
        )
        TrainedModel(model, gate, description, harms_model, recheck_files).save(self.run)

    @cached_property
    def classroom(self) -> Classroom:
        hateful = self.train.filter(pl.col(HATE) >= 0.5, pl.col("source").is_null())
        texts = pl.concat([self.train["text"], hateful["text"]])
        given = self.kept.vocabulary() if self.kept else None
        vocabulary, static_be = load_embeddings(texts, self.recipe.vocabulary, self.cache, given)
        tokenizer = Tokenizer(vocabulary)
        keys = comparison_keys(benchmark_texts(self.data))
        return Classroom(tokenizer, static_be, self.dev_rows, keys, self.recipe.seed, self.cache)

    @cached_property
    def teacher(self) -> "tuple[Teacher, Path]":
        from train.transformer.lessons import teach  # torch is needed only with a teacher

        return teach(self.train, self.recipe, self.cache)

    @cached_property
    def targets(self) -> pl.DataFrame:
        """The train rows, with what the BiLSTMs should say in the place of their labels."""
        if not self.recipe.teacher:
            return assume_harmless(self.train)
        from train.transformer.lessons import kept_scores

        if settings := self.recipe.draft:
            rows = unread_after(self.train, settings.label_rounds)
            draft = self.draft_scores(rows, settings)
            is_asked = doubtful(rows, draft, settings)
        else:
            draft = np.zeros((len(self.train), len(OUTPUTS)), np.float32)
            is_asked = ~self.train["ordinary"].to_numpy()
        scores = np.full_like(draft, np.nan)
        scores[is_asked] = kept_scores(*self.teacher, self.train["text"].filter(is_asked))
        return blend(self.train, draft, scores, self.recipe.fit.teacher_share)

    def draft_scores(self, rows: pl.DataFrame, settings: DraftSettings) -> NDArray[np.float32]:
        network, augmentation = (
            self.recipe.network,
            settings.augmentation or self.recipe.augmentation,
        )
        draft = Student(self.classroom, assume_harmless(rows), OUTPUTS, network, augmentation)
        path = cache_path(self.cache, "draft.npy", draft.checkpoint(settings.fit))
        if not path.exists():
            model = draft.train(settings.fit)
            logits = DevSet(rows, self.classroom.tokenizer, self.recipe.network).logits(model)
            with atomic_file(path) as file:
                np.save(file, sigmoid(logits))
        return np.asarray(np.load(path), np.float32)

    @cached_property
    def hate_student(self) -> Student:
        recipe = self.recipe
        if recipe.tutoring:
            tutor, share = Tutor(*self.recheck_model, self.cache), recipe.fit.teacher_share
            rows = tutored_rows(self.train, tutor.log_odds, recipe.tutoring, share, recipe.seed)
        else:
            rows = self.targets
        again = [rows.filter(corpus=READ)] * (recipe.everyday.repeats - 1 if recipe.everyday else 0)
        rows = pl.concat([rows, *again])
        return Student(self.classroom, rows, [HATE], recipe.network, recipe.augmentation)

    def harms_model(self, settings: HarmsSettings) -> keras.Model:
        """A network of its own: sharing one would make the hate scores worse."""
        rows = self.targets.with_columns(weight=1.0)  # the corpora's weights are about hate
        rows = pl.concat([rows, *[threat_sentences()] * settings.threat_sentences], how="diagonal")
        return Student(
            self.classroom, rows, HARMS_NETWORK_OUTPUTS, self.recipe.network, settings.augmentation
        ).train(settings.fit)

    @cached_property
    def recheck_model(self) -> tuple[bytes, bytes]:
        if self.kept:
            return self.kept.read(RECHECK_MODEL), self.kept.read(RECHECK_TOKENIZER)
        assert self.recipe.recheck
        return self.recheck_files(self.recipe.recheck)

    def recheck_files(self, settings: RecheckSettings) -> tuple[bytes, bytes]:
        from train.transformer.shrinking import shrink

        return shrink(*self.teacher, self.train["text"], settings)
