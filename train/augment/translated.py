"""The model-translated and model-written sentences of `translated/`, by language.

CODE.txt has twins, and CODE.toml their slots. CODE.tsv has harms other than hate.
"""

import tomllib
from pathlib import Path
from random import Random

import polars as pl

from hatefilter.scoring.outputs import HARMS
from train.augment.twins import fill_twins
from train.augment.written import filler
from train.data.outputs import HATE

FOLDER = Path(__file__).with_name("translated")
HARMS_DEV_EVERY = 3


def translated_twins(rounds: int, split: str, random: Random) -> pl.DataFrame:
    parts = []
    for path in sorted(FOLDER.glob("*.txt")):
        slots = tomllib.loads(path.with_suffix(".toml").read_text(encoding="utf-8"))["slots"]
        lines = path.read_text(encoding="utf-8").splitlines()
        rows = fill_twins(lines, filler(slots, random), rounds, split)
        parts.append(rows.with_columns(language=pl.lit(path.stem)))
    return pl.concat(parts)


def translated_harms(split: str) -> pl.DataFrame:
    names = pl.col("harms").str.split(" ")
    is_dev = pl.row_index() % HARMS_DEV_EVERY == 0
    return pl.concat(
        pl.read_csv(path, separator="\t", quote_char=None)
        .filter(is_dev == (split == "dev"))
        .select(
            "text",
            pl.lit(0, pl.Float32).alias(HATE),
            *(names.list.contains(harm).cast(pl.Float32).alias(harm) for harm in HARMS),
            language=pl.lit(path.stem),
        )
        for path in sorted(FOLDER.glob("*.tsv"))
    )
