"""One epoch's training examples: the corpora, freshly augmented, and written sentences."""

from dataclasses import dataclass
from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text.parts import EMOJI
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import OTHER
from train.augment.disguises import DISGUISES, disguise, surround
from train.augment.identities import swap_group
from train.augment.written import write_sentences
from train.recipe import Augmentation

MOST_FILLER_WORDS = 70
EMOJI_ALONE = 0.25  # of the plainly harmless rows that get emoji


@dataclass(frozen=True)
class Examples:
    sequences: list[list[int]]
    targets: NDArray[np.float32]
    weights: NDArray[np.float32]


def augmented_rows(train: pl.DataFrame, settings: Augmentation, seed: int) -> pl.DataFrame:
    """Columns text, label and weight. Where `train` has a `target`, that is the label."""
    random = Random(seed)
    written = write_sentences(settings.written_sentences, "train", train, random)
    label = "target" if "target" in train.columns else "label"
    rows = pl.concat(
        [
            train.select("text", pl.col(label).alias("label"), "weight"),
            written.with_columns(weight=1.0),
        ],
        how="vertical_relaxed",
    )
    fillers = train.filter("ordinary")["text"].to_list()
    disguises = list(DISGUISES)

    emoji = (
        train["text"].str.extract_all(EMOJI).list.unique(maintain_order=True).explode().drop_nulls()
    )
    emoji_pools = (emoji.to_list(), emoji.unique(maintain_order=True).to_list())

    def augment(text: str, label: float) -> str:
        if len(emoji) and random.random() < settings.emoji:
            added = "".join(random.choices(random.choice(emoji_pools), k=random.randint(1, 3)))
            text = added if label == 0 and random.random() < EMOJI_ALONE else f"{text} {added}"
        if random.random() < settings.identity_swaps:
            text = swap_group(text, random)
        if random.random() < settings.disguises:
            text = disguise(text, random.choice(disguises), random, random.uniform(0.2, 1.0))
        if fillers and random.random() < settings.padding:
            room = MOST_FILLER_WORDS - text.count(" ")
            text = surround(text, fillers, int(room * random.random()), random)
        return text

    return rows.with_columns(text=pl.Series(list(map(augment, rows["text"], rows["label"]))))


def to_examples(
    rows: pl.DataFrame, tokenizer: Tokenizer, longest: int, word_dropout: float, seed: int
) -> Examples:
    encoded = tokenizer.encode(rows["text"].to_list())
    dropped = np.random.default_rng(seed).random(len(encoded.ids)) < word_dropout
    encoded.ids[dropped] = tokenizer.vocabulary.ids[OTHER]
    return Examples(
        [sequence[:longest] for sequence in encoded.to_lists()],
        rows["label"].to_numpy().astype(np.float32),
        rows["weight"].to_numpy().astype(np.float32),
    )
