"""Take the teacher through its lessons, and keep its scores. Both go on after an interruption."""

from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.streams.atomic import atomic_file
from train.augment.written import write_sentences
from train.cache import cache_path
from train.data.drawing import draw_balanced
from train.data.everyday import unread_after
from train.data.outputs import OUTPUTS
from train.model.targets import assume_harmless
from train.progress import track
from train.recipe import Lesson, TeacherSettings
from train.transformer.teacher import Teacher

TEXTS_PER_FILE = 1024


def teach(
    train: pl.DataFrame, settings: TeacherSettings, seed: int, cache: Path
) -> tuple[Teacher, Path]:
    """The teacher, and its last checkpoint."""
    teacher, checkpoint = Teacher(settings, seed), Path()
    shape = (settings.model, settings.batch_size, settings.max_tokens, settings.frozen_layers)
    for number, lesson in enumerate(settings.lessons):
        rows = lesson_rows(train, lesson, seed + number)
        inputs = (checkpoint, seed, shape, settings.exits, lesson.learning_rate, rows)
        checkpoint = cache_path(cache, "teacher.pt", *inputs)
        teacher.fit(rows, lesson.learning_rate, checkpoint)
    return teacher, checkpoint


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
