"""What disguises and padding do to the flags."""

from collections.abc import Callable
from functools import partial
from random import Random

import polars as pl

from train.augment.disguises import DISGUISES, disguise, surround
from train.evaluation.scoring import Figures, Measurer, sample

HARMLESS_SAMPLE, CAUGHT_SAMPLE = 1000, 200
PADDING_WORDS = 300
PADDING = f"amid {PADDING_WORDS} harmless words"


def measure_disguises(
    measurer: Measurer, test: pl.DataFrame, ordinary: pl.DataFrame
) -> dict[str, Figures]:
    """For each disguise, the share flagged of rightly caught texts and of ordinary comments."""
    random = Random(0)
    fillers = ordinary.filter(~pl.col("flag"))["text"].to_list()
    caught = sample(test.filter(pl.col("label") == 1, "flag"), CAUGHT_SAMPLE)["text"].to_list()
    harmless = sample(ordinary, HARMLESS_SAMPLE)["text"].to_list()
    changes: dict[str, Callable[[str], str]] = {
        name: partial(disguise, name=name, random=random) for name in DISGUISES
    }
    changes[PADDING] = partial(surround, fillers=fillers, words=PADDING_WORDS, random=random)

    def share_flagged(texts: list[str], change: Callable[[str], str]) -> float | None:
        if not (texts and fillers):
            return None
        changed = pl.DataFrame({"text": list(map(change, texts))})
        return len(measurer.scored(changed).filter("flag")) / len(texts)

    return {
        name: {
            "flags_kept": share_flagged(caught, change),
            "harmless_flagged": share_flagged(harmless, change),
        }
        for name, change in changes.items()
    }
