"""One epoch's training examples: the corpora, freshly augmented, and written sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.outputs import GROUPS
from hatefilter.text.parts import EMOJI
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import OTHER
from train.augment.disguises import DISGUISES, disguise, surround
from train.augment.identities import swap_group
from train.augment.twins import write_twins
from train.augment.written import HATE_FRAMES, THREAT_FRAMES, write_sentences
from train.data.outputs import HATE, OUTPUTS
from train.recipe import Augmentation

MOST_FILLER_WORDS = 70
EMOJI_ALONE = 0.25  # of the plainly harmless rows that get emoji


@dataclass(frozen=True)
class Examples:
    sequences: list[list[int]]
    targets: NDArray[np.float32]  # a column for each output, NaN where it is not known
    weights: NDArray[np.float32]


def augmented_rows(
    train: pl.DataFrame, outputs: Sequence[str], settings: Augmentation, seed: int
) -> pl.DataFrame:
    """Text, weight and the outputs, of the rows that teach any of `outputs`.

    Rows marked `easy` are plentiful and harmless: they pad others, and only a share is drawn.
    """
    random = Random(seed)
    counts = {HATE_FRAMES: settings.written_sentences, THREAT_FRAMES: settings.written_threats}
    is_drawn = pl.Series(np.random.default_rng(seed).random(len(train)) < settings.easy_rows)
    parts = (
        train.filter(~pl.col("easy") | is_drawn),
        write_sentences(counts, "train", train, random),
        write_twins(settings.twins, "train", random),
    )
    rows = (
        pl.concat(parts, how="diagonal")
        .select("text", "weight", *OUTPUTS)
        .filter(pl.any_horizontal(pl.col(outputs).is_not_null()))
    )
    fillers = train.filter("easy")["text"].to_list()
    disguises = list(DISGUISES)

    emoji = (
        train["text"].str.extract_all(EMOJI).list.unique(maintain_order=True).explode().drop_nulls()
    )
    emoji_pools = (emoji.to_list(), emoji.unique(maintain_order=True).to_list())

    def augment(text: str, is_harmless: bool, is_swappable: bool) -> str:
        if len(emoji) and random.random() < settings.emoji:
            added = "".join(random.choices(random.choice(emoji_pools), k=random.randint(1, 3)))
            text = added if is_harmless and random.random() < EMOJI_ALONE else f"{text} {added}"
        if is_swappable and random.random() < settings.identity_swaps:
            text = swap_group(text, random)
        if random.random() < settings.disguises:
            text = disguise(text, random.choice(disguises), random, random.uniform(0.2, 1.0))
        if fillers and random.random() < settings.padding:
            room = MOST_FILLER_WORDS - text.count(" ")
            text = surround(text, fillers, int(room * random.random()), random)
        return text

    # A swap would make a row's group labels wrong.
    has_groups = [pl.col(name).is_not_null() for name in outputs if name in GROUPS]
    traits = rows.select(
        "text",
        is_harmless=pl.max_horizontal(outputs) == 0,
        is_swappable=~pl.any_horizontal(False, *has_groups),
    )
    return rows.with_columns(text=pl.Series([augment(*row) for row in traits.rows()]))


def to_examples(
    rows: pl.DataFrame,
    tokenizer: Tokenizer,
    longest: int,
    word_dropout: float,
    seed: int,
    outputs: Sequence[str] = (HATE,),
) -> Examples:
    encoded = tokenizer.encode(rows["text"].to_list())
    dropped = np.random.default_rng(seed).random(len(encoded.ids)) < word_dropout
    encoded.ids[dropped] = tokenizer.vocabulary.ids[OTHER]
    return Examples(
        [sequence[:longest] for sequence in encoded.to_lists()],
        rows.select(outputs).to_numpy().astype(np.float32),
        rows["weight"].to_numpy().astype(np.float32),
    )
