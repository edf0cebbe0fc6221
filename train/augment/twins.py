"""Fill in the model-written, model-labelled lines of `twins/`.

A line is harmless. Where it holds [this|that], the left sides make a harmless sentence and the
right sides its hateful twin. Of <this/that/the other>, any one will do. Unlike the frames of
`written.toml`, the lines are too many to learn by heart.
"""

import re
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
_CHOICE = re.compile(r"\[([^][|]*)\|([^][|]*)\]")
_WORDINGS = re.compile(r"<([^<>]*/[^<>]*)>")


def write_twins(rounds: int, split: str, random: Random) -> pl.DataFrame:
    """Each line of `split` so many times, with its group and wording drawn afresh each time."""
    fill_slots = filler({"trait": TRAITS}, random)

    def fill(line: str) -> str:
        return fill_slots(_WORDINGS.sub(lambda found: random.choice(found[1].split("/")), line))

    return fill_twins(LINES, fill, rounds, split)


def fill_twins(
    lines: list[str], fill: Callable[[str], str], rounds: int, split: str
) -> pl.DataFrame:
    sentences = [
        (_CHOICE.sub(rf"\{1 + label}", line), label)
        for line in map(fill, lines_of(lines, split, DEV_EVERY) * rounds)
        for label in ((0, 1) if _CHOICE.search(line) else (0,))
    ]
    return pl.DataFrame(sentences, {"text": pl.String, HATE: pl.Float32}, orient="row")
