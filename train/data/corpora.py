"""Load a folder of labelled corpora into one table."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError
from hatefilter.text.normalise import normalise
from train.data.benchmark_sets import benchmark_texts
from train.recipe import CorpusSettings

SPLITS = ("train", "dev", "test")


def load_corpora(data: Path, settings: Mapping[str, CorpusSettings]) -> pl.DataFrame:
    """Read `data/train/*.csv`: text, label, split, corpus, ordinary and weight for each row.

    A train row is dropped when its text is also in a held-out split, in `data/eval` or in an
    earlier train row.
    """
    paths = sorted((data / "train").glob("*.csv"))
    if not paths:
        raise UsageError(
            f"{data / 'train'}: no corpora (*.csv) here. Get them with "
            f"`python -m train fetch --data {data}`, or name another folder with --data."
        )
    rows = pl.concat(_read(path, settings.get(path.stem, CorpusSettings())) for path in paths)
    rows = rows.with_columns(key=_comparison_keys(rows["text"]))
    is_train = pl.col("split") == "train"
    held_out = pl.concat([rows.filter(~is_train)["key"], _comparison_keys(benchmark_texts(data))])
    is_fresh = pl.col("key").is_first_distinct() & ~pl.col("key").is_in(held_out.implode())
    return rows.filter(~is_train | is_fresh).drop("key")


def split_of(rows: pl.DataFrame, split: str) -> pl.DataFrame:
    return rows.filter(pl.col("split") == split)


def _comparison_keys(texts: pl.Series) -> pl.Series:
    return normalise(texts).str.replace_all(r"@\w+|[\s\p{P}]", "").alias("key")


def _read(path: Path, settings: CorpusSettings) -> pl.DataFrame:
    remedy = "A corpus is UTF-8 CSV with the columns text, label (0 or 1) and split"
    try:
        rows = pl.read_csv(path, columns=["text", "label", "split"], infer_schema=False)
    except pl.exceptions.PolarsError as error:
        raise UsageError(f"{path}: cannot be read. {remedy}.") from error
    is_valid = rows["label"].is_in(["0", "1"]) & rows["split"].is_in(SPLITS)
    if len(invalid := (~is_valid.fill_null(False)).arg_true()):
        raise UsageError(f"{path}: row {invalid[0] + 2} is not valid. {remedy} {SPLITS}.")
    is_hate = pl.col("label") == "1"
    return rows.drop_nulls("text").select(
        "text",
        is_hate.cast(pl.Float32).alias("label"),
        "split",
        corpus=pl.lit(path.stem),
        ordinary=pl.lit(settings.ordinary),
        weight=settings.weight * pl.when(is_hate).then(1.0).otherwise(settings.negative_weight),
    )
