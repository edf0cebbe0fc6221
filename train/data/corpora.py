"""Load the data folder into one table."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError
from hatefilter.scoring.outputs import HARMS
from hatefilter.text.normalise import normalise
from train.data.benchmark_sets import benchmark_texts
from train.data.labels import read_labels, with_verdicts
from train.data.outputs import HATE, OUTPUTS, group_columns
from train.data.tables import read_table

# Comments from real platforms, which have no labels but the model-labelled verdicts.
EVERYDAY, HEATED = "everyday", "heated"
IS_COMMENT = pl.col("folder").str.ends_with(EVERYDAY) | (pl.col("folder") == HEATED)

_SHARES = ("hate", *HARMS)


def load_corpora(data: Path) -> pl.DataFrame:
    """The hate corpora of `data/train`: text, split, folder, corpus, and their own labels."""
    return _without_repeats(_joined(_hate_corpora(data)), data)


def load_rows(data: Path, labels: Path) -> pl.DataFrame:
    """Those, the corpora of `data/harms` and the comments, with the verdicts in `labels`."""
    parts = [
        *_hate_corpora(data),
        *map(_harms_corpus, sorted((data / "harms").glob("*.csv"))),
        *(read_comments(data / folder) for folder in (HEATED, EVERYDAY)),
    ]
    return _without_repeats(with_verdicts(_joined(parts), read_labels(labels)), data)


def read_comments(folder: Path) -> pl.DataFrame:
    return pl.concat(_labelled(path, read_table(path), {}) for path in _tables(folder, "comments"))


def split_of(rows: pl.DataFrame, *splits: str) -> pl.DataFrame:
    return rows.filter(pl.col("split").is_in(splits))


def comparison_keys(texts: pl.Series) -> pl.Series:
    return normalise(texts).str.replace_all(r"@\w+|[\s\p{P}]", "").alias("key")


def _joined(parts: list[pl.DataFrame]) -> pl.DataFrame:
    outputs = pl.DataFrame(schema=dict.fromkeys(OUTPUTS, pl.Float32))
    return pl.concat([*parts, outputs], how="diagonal")


def _without_repeats(rows: pl.DataFrame, data: Path) -> pl.DataFrame:
    """A train row is dropped when its text is held out, in a test set, or in an earlier row."""
    rows = rows.with_columns(key=comparison_keys(rows["text"]))
    is_train = pl.col("split") == "train"
    held_out = pl.concat([rows.filter(~is_train)["key"], comparison_keys(benchmark_texts(data))])
    is_fresh = pl.col("key").is_first_distinct() & ~pl.col("key").is_in(held_out.implode())
    return rows.filter(~is_train | is_fresh).drop("key")


def _tables(folder: Path, kind: str) -> list[Path]:
    paths = [path for path in sorted(folder.glob("*.csv")) if path.stem != "sources"]
    if not paths:
        raise UsageError(
            f"{folder}: no {kind} (*.csv) here. Get them with "
            f"`python -m train fetch --data {folder.parent}`, or name another folder with --data."
        )
    return paths


def _hate_corpora(data: Path) -> list[pl.DataFrame]:
    is_valid = pl.col("label").is_in(["0", "1"])
    return [
        _labelled(path, read_table(path, "label (0 or 1), ", is_valid), {HATE: "label"})
        for path in _tables(data / "train", "corpora")
    ]


def _harms_corpus(path: Path) -> pl.DataFrame:
    checks = (
        pl.col(name).is_null() | pl.col(name).cast(float, strict=False).is_between(0, 1)
        for name in _SHARES
    )
    rows = read_table(path, f"{', '.join(_SHARES)} (each 0 to 1, or empty), ", *checks)
    return _labelled(path, rows, dict(zip((HATE, *HARMS), _SHARES, strict=True)))


def _labelled(path: Path, rows: pl.DataFrame, columns: Mapping[str, str]) -> pl.DataFrame:
    targets = pl.col("target") if "target" in rows.columns else pl.lit(None, pl.String)
    return rows.with_columns(target=targets).select(
        "text",
        "split",
        *(pl.col(column).cast(pl.Float32).alias(output) for output, column in columns.items()),
        *group_columns(pl.col("target")),
        folder=pl.lit(path.parent.name),
        corpus=pl.lit(path.stem),
    )
