"""Fill in the model-written, model-labelled lines of `twins/`.

A line is harmless. Where it holds [this|that], the left sides make a harmless sentence and the
right sides its hateful twin. Unlike the frames of `written.toml`, they are too many to learn by
heart. Those of `translated/` are model-translated, and have slots for each language.
"""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from random import Random

import polars as pl

from train.augment.identities import TRAITS
from train.augment.written import filler, lines_of
from train.data.outputs import HATE

DEV_EVERY = 12
LINES = [
    line
    for path in sorted(Path(__file__).with_name("twins").glob("*.txt"))
    for line in path.read_text(encoding="utf-8").splitlines()
]
TRANSLATED = Path(__file__).with_name("translated")
_CHOICE = re.compile(r"\[([^][|]*)\|([^][|]*)\]")


def write_twins(rounds: int, split: str, random: Random) -> pl.DataFrame:
    """Each line of `split` so many times, with a group drawn afresh for each time."""
    return _filled(LINES, filler({"trait": TRAITS}, random), rounds, split)


def write_translated(rounds: int, split: str, random: Random) -> pl.DataFrame:
    """The same for every other language, with the column `language`."""
    parts = []
    for path in sorted(TRANSLATED.glob("*.txt")):
        slots = tomllib.loads(path.with_suffix(".toml").read_text(encoding="utf-8"))["slots"]
        lines = path.read_text(encoding="utf-8").splitlines()
        rows = _filled(lines, filler(slots, random), rounds, split)
        parts.append(rows.with_columns(language=pl.lit(path.stem)))
    return pl.concat(parts)


def _filled(lines: list[str], fill: Callable[[str], str], rounds: int, split: str) -> pl.DataFrame:
    sentences = [
        (_CHOICE.sub(rf"\{1 + label}", line), label)
        for line in map(fill, lines_of(lines, split, DEV_EVERY) * rounds)
        for label in ((0, 1) if _CHOICE.search(line) else (0,))
    ]
    return pl.DataFrame(sentences, {"text": pl.String, HATE: pl.Float32}, orient="row")
