"""Load the data folder into one table."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError
from hatefilter.scoring.outputs import HARMS
from hatefilter.text.normalise import normalise
from train.data.benchmark_sets import benchmark_texts
from train.data.everyday import read_everyday
from train.data.outputs import HATE, OUTPUTS, group_columns
from train.data.tables import read_table
from train.recipe import CorpusSettings, Recipe

_SHARES = ("hate", *HARMS)


def load_corpora(data: Path, settings: Mapping[str, CorpusSettings]) -> pl.DataFrame:
    """The hate corpora of `data/train`: text, split, corpus, ordinary, weight and the outputs."""
    return _combine(_hate_corpora(data), data, settings)


def load_rows(data: Path, recipe: Recipe) -> pl.DataFrame:
    """Those, the corpora of `data/harms`, and everyday talk, whose rows alone have a `source`."""
    parts = [*_hate_corpora(data), *map(_harms_corpus, sorted((data / "harms").glob("*.csv")))]
    if recipe.everyday:
        parts.append(read_everyday(data, recipe.everyday))
    return _combine(parts, data, recipe.corpora)


def split_of(rows: pl.DataFrame, *splits: str) -> pl.DataFrame:
    return rows.filter(pl.col("split").is_in(splits))


def _combine(
    parts: list[pl.DataFrame], data: Path, settings: Mapping[str, CorpusSettings]
) -> pl.DataFrame:
    """A train row is dropped when its text is held out, in `data/eval`, or in an earlier row."""
    optional = dict.fromkeys(OUTPUTS, pl.Float32) | {"source": str, "heated": bool, "round": int}
    rows = pl.concat([*parts, pl.DataFrame(schema=optional)], how="diagonal")
    rows = rows.with_columns(key=comparison_keys(rows["text"]))
    is_train = pl.col("split") == "train"
    held_out = pl.concat([rows.filter(~is_train)["key"], comparison_keys(benchmark_texts(data))])
    is_fresh = pl.col("key").is_first_distinct() & ~pl.col("key").is_in(held_out.implode())

    def setting(name: str) -> pl.Expr:
        values = {corpus: getattr(each, name) for corpus, each in settings.items()}
        default = getattr(CorpusSettings(), name)
        kind = pl.Boolean if isinstance(default, bool) else pl.Float64
        return pl.col("corpus").replace_strict(values, default=default, return_dtype=kind)

    factor = pl.when(pl.col(HATE) == 0).then(setting("negative_weight")).otherwise(1.0)
    return (
        rows.filter(~is_train | is_fresh)
        .drop("key")
        .with_columns(ordinary=setting("ordinary"), weight=setting("weight") * factor)
        .with_columns(
            # What is not toxic at all is none of its kinds. Figures rest on real labels alone.
            pl.coalesce(harm, pl.when(is_train, pl.col("toxic") == 0).then(0.0)).cast(pl.Float32)
            for harm in HARMS
        )
    )


def comparison_keys(texts: pl.Series) -> pl.Series:
    return normalise(texts).str.replace_all(r"@\w+|[\s\p{P}]", "").alias("key")


def _hate_corpora(data: Path) -> list[pl.DataFrame]:
    paths = sorted((data / "train").glob("*.csv"))
    if not paths:
        raise UsageError(
            f"{data / 'train'}: no corpora (*.csv) here. Get them with "
            f"`python -m train fetch --data {data}`, or name another folder with --data."
        )
    is_valid = pl.col("label").is_in(["0", "1"])
    return [
        _labelled(path, read_table(path, "label (0 or 1), ", is_valid), {HATE: "label"})
        for path in paths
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
        corpus=pl.lit(path.stem),
    )
