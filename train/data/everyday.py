"""Everyday talk: comments from real platforms, of which a model has read and labelled some."""

import hashlib
from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError
from train.data.tables import read_table
from train.recipe import EverydaySettings

LABELS = Path(__file__).with_name("everyday_labels.csv")
READ, UNREAD = "everyday_read", "everyday_unread"
VERDICTS = {"harmless": 0.0, "unsure": 0.5, "hate": 1.0, "threat": 1.0}


def read_everyday(data: Path, settings: EverydaySettings) -> pl.DataFrame:
    """Text, split, source, heated, corpus, and the verdicts and round of the rows that were read.

    The `train` rows of the sources that the recipe keeps out get the split `unseen`.
    """
    folder = data / "everyday"
    paths = [path for path in sorted(folder.glob("*.csv")) if path.stem != "sources"]
    if not paths:
        raise UsageError(
            f"{folder}: no everyday talk (*.csv) here. Get it with "
            f"`python -m train fetch --data {data}`, or name another folder with --data."
        )
    rows = pl.concat(
        read_table(path).select("text", "split", source=pl.lit(path.stem)) for path in paths
    )
    is_unseen = pl.col("source").is_in(settings.unseen) & (pl.col("split") == "train")
    return (
        rows.with_columns(hash=text_hashes(rows["text"]))
        .join(pl.read_csv(LABELS, infer_schema=False), "hash", "left", maintain_order="left")
        .select(
            "text",
            "source",
            pl.col("label", "threat").replace_strict(VERDICTS, return_dtype=pl.Float32),
            pl.col("round").cast(int),
            split=pl.when(is_unseen).then(pl.lit("unseen")).otherwise("split"),
            heated=pl.col("source").is_in([*settings.heated, *settings.unseen]),
            corpus=pl.when(pl.col("label").is_null()).then(pl.lit(UNREAD)).otherwise(pl.lit(READ)),
        )
    )


def unread_after(rows: pl.DataFrame, label_rounds: int) -> pl.DataFrame:
    """The rows as they stood when only so many rounds had been read."""
    is_later = pl.col("round") > label_rounds
    unread = {"label": None, "threat": None, "round": None, "corpus": UNREAD, "weight": 1.0}
    return rows.with_columns(
        pl.when(is_later).then(pl.lit(value)).otherwise(name).alias(name)
        for name, value in unread.items()
    )


def text_hashes(texts: pl.Series) -> pl.Series:
    """The first 16 hex digits of each text's SHA-256."""
    digests = [hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts.to_list()]
    return pl.Series("hash", digests, pl.String)
