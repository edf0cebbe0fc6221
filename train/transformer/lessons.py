"""Take the teacher through its lessons, and keep its scores. Both go on after an interruption."""

from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.streams.atomic import atomic_file
from train.augment.written import write_sentences
from train.cache import cache_path
from train.data.drawing import draw_balanced, lots
from train.data.everyday import unread_after
from train.data.outputs import HATE, OUTPUTS
from train.model.targets import assume_harmless
from train.progress import track
from train.recipe import Lesson, Recipe
from train.transformer.teacher import Teacher

TEXTS_PER_FILE = 1024


def teach(train: pl.DataFrame, recipe: Recipe, cache: Path) -> tuple[Teacher, Path]:
    """The teacher, and its last checkpoint."""
    settings, seed = recipe.teacher, recipe.seed
    assert settings
    passes = [
        (lesson_rows(train, lesson, seed + number), lesson.learning_rate)
        for number, lesson in enumerate(settings.lessons)
    ] or [(_thinned(train, recipe), settings.learning_rate)] * settings.epochs
    teacher, checkpoint = Teacher(settings, seed), Path()
    shape = (settings.model, settings.batch_size, settings.max_tokens, settings.frozen_layers)
    for rows, learning_rate in passes:
        inputs = (checkpoint, seed, shape, settings.exits, learning_rate, rows)
        checkpoint = cache_path(cache, "teacher.pt", *inputs)
        teacher.fit(rows, learning_rate, checkpoint)
    return teacher, checkpoint


def _thinned(train: pl.DataFrame, recipe: Recipe) -> pl.DataFrame:
    shares = {name: corpus.teacher_negatives for name, corpus in recipe.corpora.items()}
    share = pl.col("corpus").replace_strict(shares, default=1.0, return_dtype=pl.Float64)
    return train.filter((pl.col(HATE) > 0) | (share >= lots(train["text"], recipe.seed)))


def lesson_rows(train: pl.DataFrame, lesson: Lesson, seed: int) -> pl.DataFrame:
    rows = assume_harmless(unread_after(train, lesson.label_rounds))
    rows = rows.filter(pl.col("text").str.len_chars() <= lesson.longest)
    parts = (
        draw_balanced(rows, lesson.rows, seed),
        write_sentences(lesson.rows, "train", rows, Random(seed)),
    )
    return pl.concat(part.select("text", "weight", *OUTPUTS) for part in parts)


def kept_scores(teacher: Teacher, checkpoint: Path, texts: pl.Series) -> NDArray[np.float32]:
    scores = np.zeros((len(texts), len(OUTPUTS)), np.float32)
    order = np.argsort(texts.str.len_bytes().to_numpy(), kind="stable")
    for start in track(range(0, len(texts), TEXTS_PER_FILE), "Scoring with the teacher"):
        rows = order[start : start + TEXTS_PER_FILE]
        path = cache_path(checkpoint.parent, "scores.npy", checkpoint, texts[rows].to_list())
        if not path.exists():
            with atomic_file(path) as file:
                np.save(file, teacher.score(texts[rows]))
        scores[rows] = np.load(path)
    return scores
