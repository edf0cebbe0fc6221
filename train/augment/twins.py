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
_FILES = {
    path.stem: path.read_text(encoding="utf-8").splitlines()
    for path in sorted(Path(__file__).with_name("twins").glob("*.txt"))
}
LINES = [line for lines in _FILES.values() for line in lines]
# Here only the topic, such as chess, laundry or school, shows that no people are attacked.
TOPIC_LINES = [
    *(line for name in ("colours", "senses", "things") for line in _FILES[name]),
    *Path(__file__).with_name("topic_twins.txt").read_text(encoding="utf-8").splitlines(),
]
_CHOICE = re.compile(r"\[([^][|]*)\|([^][|]*)\]")
_WORDINGS = re.compile(r"<([^<>]*/[^<>]*)>")


def write_twins(rounds: int, split: str, random: Random, topic_rounds: int = 0) -> pl.DataFrame:
    """Each line of `split` so many times, with its group and wording drawn afresh each time."""
    fill_slots = filler({"trait": TRAITS}, random)

    def fill(line: str) -> str:
        return fill_slots(_WORDINGS.sub(lambda found: random.choice(found[1].split("/")), line))

    drawn = ((LINES, rounds), (TOPIC_LINES, topic_rounds))
    return pl.concat(fill_twins(lines, fill, times, split) for lines, times in drawn)


def fill_twins(
    lines: list[str], fill: Callable[[str], str], rounds: int, split: str
) -> pl.DataFrame:
    sentences = [
        (_CHOICE.sub(rf"\{1 + label}", line), label)
        for line in map(fill, lines_of(lines, split, DEV_EVERY) * rounds)
        for label in ((0, 1) if _CHOICE.search(line) else (0,))
    ]
    return pl.DataFrame(sentences, {"text": pl.String, HATE: pl.Float32}, orient="row")
