"""The recipe, step by step. Every slow step is cached or checkpointed in the run folder."""

from pathlib import Path

import keras
import numpy as np
import polars as pl

from hatefilter.errors import UsageError
from hatefilter.streams.atomic import atomic_file
from hatefilter.text.tokenizer import Tokenizer
from train.augment.examples import Examples, augmented_rows, to_examples
from train.cache import cache_path
from train.data.corpora import load_corpora, split_of
from train.model.calibration import calibrate
from train.model.dev import DevSet
from train.model.embeddings import load_embeddings, principal_components
from train.model.fit import fit
from train.model.gate import distil_gate
from train.model.network import fold, training_network
from train.model.trained import Description, TrainedModel, mixed_lengths
from train.recipe import Recipe, TeacherSettings


def build(recipe: Recipe, data: Path, run: Path) -> None:
    rows = load_corpora(data, recipe.corpora)
    train, dev_rows = split_of(rows, "train"), split_of(rows, "dev")
    if min(train["label"].n_unique(), dev_rows["label"].n_unique()) < 2:
        raise UsageError(
            f"{data / 'train'}: the train and dev splits each need rows of both labels."
        )
    cache = run / "cache"
    vocabulary, static_be = load_embeddings(train["text"], recipe.vocabulary, cache)
    if recipe.teacher:
        train = _with_teacher_targets(train, recipe, recipe.teacher, cache)
    tokenizer = Tokenizer(vocabulary)
    dev = DevSet(dev_rows, tokenizer, recipe.network)

    def examples(epoch: int, word_dropout: float = recipe.augmentation.word_dropout) -> Examples:
        seed = 1000 * recipe.seed + epoch
        augmented = augmented_rows(train, recipe.augmentation, seed)
        return to_examples(augmented, tokenizer, 2 * recipe.network.window, word_dropout, seed)

    inputs = (
        recipe.seed,
        recipe.vocabulary,
        recipe.network,
        recipe.fit,
        recipe.augmentation,
        train.rows(),
    )
    keras.utils.set_random_seed(recipe.seed)
    network = training_network(
        principal_components(static_be, recipe.network.components), recipe.network
    )
    fit(network, examples, dev.quality, recipe.fit, cache_path(cache, "bilstm.npz", inputs))
    model = fold(network, recipe.network)
    modes = calibrate(model, dev)

    gate, ceiling = None, None
    if recipe.gate:
        checkpoint = cache_path(cache, "gate.npz", inputs, recipe.gate)
        gate, ceiling = distil_gate(
            model,
            lambda epoch: examples(epoch, word_dropout=0.0),
            dev.windows,
            modes["sensitive"].threshold,
            recipe.gate,
            checkpoint,
        )
    origin = f"Trained on {len(train):,} rows of: {', '.join(train['corpus'].unique().sort())}."
    parity_texts = mixed_lengths(dev_rows["text"].to_list())
    description = Description(recipe.network, vocabulary, modes, ceiling, origin, parity_texts)
    TrainedModel(model, gate, description).save(run)


def _with_teacher_targets(
    train: pl.DataFrame, recipe: Recipe, settings: TeacherSettings, cache: Path
) -> pl.DataFrame:
    """Add `target`, a blend of each label and the teacher's score. Ordinary rows stay at 0."""
    from train.model.teacher import Teacher, teacher_rows

    judged = ~train["ordinary"].to_numpy()
    inputs = (recipe.seed, recipe.corpora, settings, train.rows())
    path = cache_path(cache, "teacher-scores.npy", inputs)
    if not path.exists():
        teacher = Teacher(settings, recipe.seed)
        teacher.fit(teacher_rows(train, recipe), cache_path(cache, "teacher.pt", inputs))
        with atomic_file(path) as file:
            np.save(file, teacher.score(train["text"].filter(judged)))
    targets = train["label"].to_numpy(writable=True)
    targets[judged] += recipe.fit.teacher_share * (np.load(path) - targets[judged])
    return train.with_columns(target=targets)
