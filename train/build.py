"""Labels, teacher, networks, recheck. Every slow step is cached in the run folder."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from msgspec.structs import replace
from numpy.typing import NDArray

from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import GATE_SHORT_SHARE
from hatefilter.scoring.language import ENGLISH
from hatefilter.scoring.outputs import HARMS_NETWORK_OUTPUTS
from hatefilter.scoring.recheck import Recheck
from hatefilter.scoring.transformer import Transformer
from hatefilter.text import NORMALISER_VERSION
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import Vocabulary
from train.augment.examples import augmented_rows
from train.cache import cache_path
from train.data.benchmark_sets import benchmark_texts
from train.data.corpora import HEATED, comparison_keys, load_rows, split_of
from train.data.drawing import is_drawn
from train.data.languages import held_out_texts, load_languages, with_more_dev
from train.data.outputs import HATE, OUTPUTS
from train.model import teacher_scores
from train.model.calibration import calibrate, calibrate_harms
from train.model.dev import DevSet
from train.model.embeddings import load_embeddings
from train.model.gate import distil_gate
from train.model.student import Student
from train.model.targets import IS_SURE, blend, policy_targets
from train.model.teacher import Teacher
from train.model.trained import Description, TrainedModel, mixed_lengths
from train.model.word_kinds import kind_columns, with_words_of_kinds
from train.recheck.calibration import calibrate_languages, calibrate_recheck, calibrate_threats
from train.recheck.training import Training
from train.recipe import RecheckSettings, Recipe, StudentSettings, TeacherSettings


class Build:
    def __init__(self, recipe: Recipe, data: Path, labels: Path, run: Path) -> None:
        self.recipe, self.run = recipe, run
        self.cache, self.teacher_scores = run / "cache", labels / "teacher.parquet"
        self.held_out = comparison_keys(benchmark_texts(data))
        rows = load_rows(data, labels)
        measure_only = [name for name, corpus in recipe.corpora.items() if corpus.measure_only]
        self.train = split_of(rows, "train").filter(~pl.col("corpus").is_in(measure_only))
        self.dev_rows = policy_targets(split_of(rows, "dev"), recipe.corpora)
        self.heated_dev = self.dev_rows.filter(IS_SURE, folder=HEATED)
        if recipe.recheck:
            foreign = with_more_dev(load_languages(data, labels), recipe.seed)
            self.foreign = policy_targets(foreign, recipe.corpora)
            self.held_out = pl.concat([self.held_out, comparison_keys(held_out_texts(data))])
        if self.heated_dev[HATE].n_unique() < 2:
            raise UsageError(
                f"{labels}: the thresholds are set on the dev rows of {data / HEATED}, "
                "so some of those must be labelled hate, and some harmless."
            )

    def save(self, kept_recheck: tuple[bytes, bytes] | None = None) -> None:
        """`kept_recheck` is a trained transformer's graph and tokenizer."""
        recipe, tokenizer, network = self.recipe, self.tokenizer, self.recipe.hate.network
        student = self.student(recipe.hate, [HATE])
        heated = DevSet(self.heated_dev, tokenizer, network)
        model = student.train(heated.average_precision)
        modes = calibrate(model, heated)

        dev = DevSet(self.dev_rows, tokenizer, network, HARMS_NETWORK_OUTPUTS)
        gate = ceiling = None
        if recipe.gate:
            gate, ceiling = distil_gate(
                model,
                student.gate_sequences(),
                dev.windows,
                modes["sensitive"].threshold,
                recipe.gate,
                cache_path(self.cache, "gate.npz", student.checkpoints[-1], recipe.gate),
            )

        # A network of its own, since sharing one makes the hate scores worse.
        harms_model = harms = None
        if recipe.harms:
            harms_model = self.student(recipe.harms, HARMS_NETWORK_OUTPUTS).train(dev.quality)
            harms = calibrate_harms(harms_model, dev, recipe.precision_corpus)

        recheck = recheck_files = None
        if recipe.recheck:
            recheck_files = kept_recheck or self.recheck_training(recipe.recheck).files()
            transformer = Transformer(*recheck_files, pl.thread_pool_size())
            languages = calibrate_languages(
                transformer, split_of(self.foreign, "dev"), recipe.recheck.languages
            )
            recheck = calibrate_recheck(
                model, heated, transformer, tokenizer, network, recipe.recheck, languages
            )
            if harms_model and harms:
                mix = Recheck(transformer, tokenizer, recheck.floor, recheck.weight, whole=True)
                threshold = harms.modes["threat"]["balanced"].threshold
                threats = calibrate_threats(harms_model, dev, threshold, mix, network)
                recheck = replace(recheck, harms={"threat": threats})

        corpora = ", ".join(self.train["corpus"].unique().sort())
        description = Description(
            network,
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

    def student(self, settings: StudentSettings, outputs: Sequence[str]) -> Student:
        return Student(
            self.targets,
            outputs,
            settings,
            self.tokenizer,
            self.embeddings[1],
            self.recipe.kind_scale * kind_columns(self.tokenizer.vocabulary),
            self.held_out,
            self.recipe.seed,
            self.cache,
        )

    def recheck_training(self, settings: RecheckSettings) -> Training:
        english = self.targets.with_columns(language=pl.lit(ENGLISH))
        rows = pl.concat([english, split_of(self.foreign, "train")], how="diagonal")
        return Training(rows, settings, self.held_out, self.recipe.seed, self.cache)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.embeddings[0])

    @cached_property
    def embeddings(self) -> tuple[Vocabulary, NDArray[np.float32]]:
        """By the corpora's own labels, so that new verdicts do not change the vocabulary."""
        texts = pl.concat([self.train["text"], self.train.filter(pl.col(HATE) >= 0.5)["text"]])
        found = load_embeddings(texts, self.recipe.vocabulary, self.cache)
        return with_words_of_kinds(*found) if self.recipe.kind_scale else found

    @cached_property
    def labelled(self) -> pl.DataFrame:
        return policy_targets(self.train, self.recipe.corpora, self.recipe.heated_weight)

    @cached_property
    def targets(self) -> pl.DataFrame:
        """The train rows, with what the BiLSTMs should say in the place of their labels."""
        rows, settings = self.labelled, self.recipe.teacher
        if not settings:
            return rows
        if not teacher_scores.are_current(self.teacher_scores, settings):
            self._ask_teacher(settings)
        return blend(rows, teacher_scores.read(self.teacher_scores, rows["text"]), settings.share)

    def _ask_teacher(self, settings: TeacherSettings) -> None:
        rows, seed = self.labelled, self.recipe.seed
        learnt = rows.filter(is_drawn(rows, settings.rows, seed))
        learnt = augmented_rows(learnt, OUTPUTS, settings.augmentation, self.held_out, seed)
        teacher = Teacher(learnt, settings, seed, self.cache)
        # Drawn as its training rows were, so that its scores run neither high nor low.
        texts = rows["text"].filter(is_drawn(rows, settings.scored, seed + 1))
        teacher_scores.write(self.teacher_scores, texts, teacher.score(texts), settings)
