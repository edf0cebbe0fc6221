"""The teacher's scores, kept beside the labels and by their key, since they take hours to make."""

from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.streams.atomic import atomic_file
from train.data.labels import label_keys
from train.data.outputs import OUTPUTS
from train.recipe import TeacherSettings

STEPS = 10  # to a unit of log-odds, so that a score fits a byte


def are_current(path: Path, settings: TeacherSettings) -> bool:
    stored = pl.read_parquet_metadata(path).get("teacher") if path.exists() else None
    # Decoded, so that a setting which is new and has its default makes no difference.
    made_by = stored and _made_by(msgspec.json.decode(stored, type=TeacherSettings))
    return made_by == _made_by(settings)


def write(
    path: Path, texts: pl.Series, scores: NDArray[np.float32], settings: TeacherSettings
) -> None:
    rows = pl.DataFrame(scores, OUTPUTS, orient="row").drop_nans()
    log_odds = (pl.col(OUTPUTS) / (1 - pl.col(OUTPUTS))).log()
    rows = rows.select(
        label_keys(texts.filter(~np.isnan(scores[:, 0]))),
        (log_odds * STEPS).clip(-127, 127).round().cast(pl.Int8),
    )
    with atomic_file(path) as file:
        rows.unique("key", keep="first").sort("key").write_parquet(
            file, compression_level=19, metadata={"teacher": _made_by(settings)}
        )


def read(path: Path, texts: pl.Series) -> NDArray[np.float32]:
    """A row of outputs for each text; NaN if the teacher did not score it."""
    keys = label_keys(texts).to_frame()
    found = keys.join(pl.read_parquet(path), "key", "left", maintain_order="left")
    scores = found.select(((pl.col(OUTPUTS).cast(pl.Float32) / -STEPS).exp() + 1) ** -1)
    return scores.to_numpy().astype(np.float32)


def _made_by(settings: TeacherSettings) -> str:
    return msgspec.json.encode(msgspec.structs.replace(settings, share=0.0)).decode()
