"""Load `data/languages`. A source's name begins with its language's code."""

from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError
from train.data.corpora import EVERYDAY, comparison_keys
from train.data.drawing import lots
from train.data.labels import read_labels, with_verdicts
from train.data.outputs import HATE, OUTPUTS
from train.data.tables import read_table

FOLDER = "languages"
LANGUAGES = ("es", "pt", "de", "fr", "it", "nl", "pl", "ar", "hi", "hi-Latn", "zh")
CORPORA, COMMENTS = f"{FOLDER}/train", f"{FOLDER}/{EVERYDAY}"  # the values of `folder`
MOVED_TO_DEV = 0.6

_CODE = pl.col("corpus").str.head(2)
_IS_ROMANISED = (_CODE == "hi") & ~pl.col("text").str.contains(r"\p{Devanagari}")


def load_languages(data: Path, labels: Path) -> pl.DataFrame:
    """The columns of `load_rows`, and `language`."""
    parts = [
        _source(path, folder)
        for folder in (CORPORA, COMMENTS)
        for path in sorted((data / folder).glob("*.csv"))
        if path.stem[:2] in LANGUAGES
    ]
    if not parts:
        raise UsageError(
            f"{data / FOLDER}: no comments (*.csv) here. Get them with "
            f"`python -m train fetch --data {data}`, or name another folder with --data."
        )
    outputs = pl.DataFrame(schema=dict.fromkeys(OUTPUTS, pl.Float32))
    rows = with_verdicts(pl.concat([*parts, outputs], how="diagonal"), read_labels(labels / FOLDER))
    keys, is_train = comparison_keys(rows["text"]), rows["split"] == "train"
    return rows.filter(~is_train | ~keys.is_in(keys.filter(~is_train).implode())).with_columns(
        language=pl.when(_IS_ROMANISED).then(pl.lit("hi-Latn")).otherwise(_CODE)
    )


def with_more_dev(rows: pl.DataFrame, seed: int) -> pl.DataFrame:
    """A language has too few `dev` comments to set thresholds on, so labelled `train` ones join."""
    is_labelled = (pl.col("folder") == COMMENTS) & pl.col("verdict").is_not_null()
    is_drawn = pl.Series(lots(rows["text"], seed) < MOVED_TO_DEV)
    joins = is_labelled & is_drawn & (pl.col("split") == "train")
    return rows.with_columns(split=pl.when(joins).then(pl.lit("dev")).otherwise("split"))


def held_out_texts(data: Path) -> pl.Series:
    """Those of Multilingual HateCheck, so that training can leave them out."""
    paths = sorted((data / FOLDER / "eval").glob("*.csv"))
    texts = (pl.read_csv(path, infer_schema=False)["text"] for path in paths)
    return pl.concat([pl.Series("text", [], pl.String), *texts]).drop_nulls()


def _source(path: Path, folder: str) -> pl.DataFrame:
    columns = {"hate": HATE, "toxic": "toxic"} if folder == CORPORA else {}
    checks = (pl.col(name).is_null() | pl.col(name).is_in(["0", "1"]) for name in columns)
    rows = read_table(path, "hate, toxic (each 0, 1 or empty), " if columns else "", *checks)
    # A source that marks only its hate as toxic has not rated toxicity.
    if columns and not (rows["toxic"] == "0").any():
        del columns["toxic"]
    return rows.select(
        "text",
        "split",
        *(pl.col(name).cast(pl.Float32).alias(output) for name, output in columns.items()),
        folder=pl.lit(folder),
        corpus=pl.lit(path.stem),
    )
