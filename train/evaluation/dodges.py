"""What disguises and padding do to the flags."""

from collections.abc import Callable
from functools import partial
from random import Random

import polars as pl

from train.augment.disguises import DISGUISES, disguise, surround
from train.evaluation.scoring import Figures, Measurer, sample

HARMLESS_SAMPLE = 2000
CAUGHT_SAMPLE, RECHECKED_CAUGHT_SAMPLE = 2000, 150
PADDING = "amid 300 harmless words"
PADDING_WORDS = 300


def measure_dodges(
    measurer: Measurer, test: pl.DataFrame, ordinary: pl.DataFrame
) -> dict[str, Figures]:
    """For each dodge, the share flagged of rightly caught texts and of ordinary comments."""
    random = Random(0)
    fillers = ordinary.filter(~pl.col("flag"))["text"].to_list()
    count = RECHECKED_CAUGHT_SAMPLE if measurer.rechecks else CAUGHT_SAMPLE
    caught = sample(test.filter(pl.col("label") == 1, "flag"), count)["text"].to_list()
    harmless = sample(ordinary, HARMLESS_SAMPLE)["text"].to_list()
    dodges: dict[str, Callable[[str], str]] = {
        name: partial(disguise, name=name, random=random) for name in DISGUISES
    }
    dodges[PADDING] = partial(surround, fillers=fillers, words=PADDING_WORDS, random=random)

    def share_flagged(texts: list[str], dodge: Callable[[str], str]) -> float | None:
        if not (texts and fillers):
            return None
        return float(
            (measurer.score(list(map(dodge, texts))) >= measurer.thresholds["balanced"]).mean()
        )

    return {
        name: {
            "flags_kept": share_flagged(caught, dodge),
            "harmless_flagged": share_flagged(harmless, dodge),
        }
        for name, dodge in dodges.items()
    }
