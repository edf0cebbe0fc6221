"""One epoch's training examples: the corpora, freshly augmented, and written sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.outputs import GROUPS
from hatefilter.text.parts import EMOJI
from hatefilter.text.sequences import cut_windows
from hatefilter.text.tokenizer import Sequences, Tokenizer
from hatefilter.text.vocabulary import OTHER
from train.augment.disguises import DISGUISES, disguise, mistype, surround, with_aside
from train.augment.identities import MAY_NAME_GROUP, TERMS, swap_group
from train.augment.twins import LINES, TOPIC_LINES, write_twins
from train.augment.written import (
    COMPLIMENT_FRAMES,
    FRAMES,
    HATE_FRAMES,
    THREAT_FRAMES,
    threat_sentences,
    write_sentences,
)
from train.data.corpora import EVERYDAY, comparison_keys
from train.data.outputs import HATE, OUTPUTS
from train.model.word_kinds import ABOUT_GROUPS, has_kind
from train.recipe import Augmentation, NetworkSettings

LONGEST = 256  # tokens
HARMLESS_UNDER = 0.25
MOST_FILLER_WORDS = 110
EXCUSING_UNDER = 0.1  # the hateful share of a topic word's sentences
HARMLESS_ASIDES = 0.3  # of the chance that a harmful row has
EMOJI_ALONE = 0.25  # of the plainly harmless rows that get emoji


@dataclass(frozen=True)
class Examples:
    sequences: list[list[int]]
    targets: NDArray[np.float32]  # a column for each output, NaN where it is not known
    weights: NDArray[np.float32]


def augmented_rows(
    train: pl.DataFrame,
    outputs: Sequence[str],
    settings: Augmentation,
    held_out: pl.Series,
    seed: int,
) -> pl.DataFrame:
    """Text, weight and the outputs, of the rows that teach any of `outputs`.

    Rows marked `easy` are plentiful and harmless: they pad others, and only a share is drawn.
    `held_out` has the comparison keys of the texts that must not be learnt.
    """
    random = Random(seed)
    share = pl.when("easy").then(settings.easy_rows).when("written").then(settings.written_rows)
    chance = share.otherwise(1.0)
    if settings.thinned_from:
        words = pl.col("text").str.count_matches(" ") + 1
        chance *= (settings.thinned_from / words).clip(upper_bound=1)
    is_drawn = chance > pl.Series(np.random.default_rng(seed).random(len(train)))
    written = (
        write_sentences(_frame_counts(settings), "train", train, random),
        write_twins(settings.twins, "train", random, settings.topic_twins),
        *[threat_sentences()] * settings.threat_sentences,
    )
    weight = pl.lit(settings.written_weight, pl.Float32)
    everyday = pl.when(folder=EVERYDAY).then(settings.everyday_weight).otherwise(1)
    objects = pl.when(pl.col("objects") > 0).then(settings.objects_weight).otherwise(1)
    parts = (
        train.filter(is_drawn).with_columns(
            (pl.col("weight") * everyday * objects).cast(pl.Float32)
        ),
        *(part.with_columns(weight=weight) for part in written),
    )
    rows = (
        pl.concat(parts, how="diagonal")
        .select("text", "weight", *OUTPUTS)
        .filter(pl.any_horizontal(pl.col(outputs).is_not_null()))
    )
    rows = _without(rows, held_out)  # before padding or a disguise can hide a match
    fillers = train.filter("easy")["text"].to_list()
    made_up = pl.concat(written, how="diagonal")
    asides = (
        (settings.asides, _asides(made_up) if settings.asides else []),
        (settings.topic_words, _topic_words(made_up) if settings.topic_words else []),
    )
    disguises = list(DISGUISES)

    emoji = (
        train["text"].str.extract_all(EMOJI).list.unique(maintain_order=True).explode().drop_nulls()
    )
    emoji_pools = (emoji.to_list(), emoji.unique(maintain_order=True).to_list())

    def augment(text: str, is_harmless: bool, is_harmful: bool, is_swappable: bool) -> str:
        if len(emoji) and random.random() < settings.emoji:
            added = "".join(random.choices(random.choice(emoji_pools), k=random.randint(1, 3)))
            text = added if is_harmless and random.random() < EMOJI_ALONE else f"{text} {added}"
        if is_swappable and random.random() < settings.identity_swaps:
            text = swap_group(text, random)
        if random.random() < settings.disguises:
            text = disguise(text, random.choice(disguises), random, random.uniform(0.2, 1.0))
        if random.random() < settings.typos:
            text = mistype(text, random)
        for share, pool in asides:
            if pool and random.random() < share * (1 if is_harmful else HARMLESS_ASIDES):
                text = with_aside(text, random.choice(pool), random)
        if fillers and random.random() < settings.padding + is_harmful * settings.harmful_padding:
            room = MOST_FILLER_WORDS - text.count(" ")
            text = surround(text, fillers, int(room * random.random()), random)
        return text

    # A swap would make a row's group labels wrong.
    has_groups = [pl.col(name).is_not_null() for name in outputs if name in GROUPS]
    traits = rows.select(
        "text",
        is_harmless=pl.max_horizontal(outputs) == 0,
        is_harmful=pl.max_horizontal(outputs) > 0.5,
        is_swappable=MAY_NAME_GROUP & ~pl.any_horizontal(False, *has_groups),
    )
    rows = rows.with_columns(text=pl.Series([augment(*row) for row in traits.rows()]))
    return _without(rows, held_out)


def written_sources(settings: Augmentation) -> list[object]:
    """What `augmented_rows` draws on, so that an edit trains only what it bears on again."""
    frames = [FRAMES[name] for name, count in _frame_counts(settings).items() if count]
    threats = [threat_sentences()] if settings.threat_sentences else []
    return [
        TERMS,
        *frames,
        *threats,
        settings.twins and LINES,
        settings.topic_twins and TOPIC_LINES,
    ]


def _frame_counts(settings: Augmentation) -> dict[str, int]:
    return {
        HATE_FRAMES: settings.written_sentences,
        THREAT_FRAMES: settings.written_threats,
        COMPLIMENT_FRAMES: settings.compliments,
    }


def _asides(written: pl.DataFrame) -> list[str]:
    """Harmless talk of software, pests or games, whose words must not excuse what is beside it."""
    is_harmless = pl.max_horizontal(pl.col(OUTPUTS)) == 0
    is_apart = ~has_kind(pl.col("text"), *ABOUT_GROUPS, "bigotry")
    return written.filter(is_harmless, is_apart)["text"].to_list()


def _topic_words(written: pl.DataFrame) -> list[str]:
    """Words that nearly always mark a sentence on groups as harmless, once for each use."""
    word = pl.col("text").str.to_lowercase().str.extract_all("[a-z]{4,}")
    uses = written.filter(has_kind(pl.col("text"), *ABOUT_GROUPS)).select(HATE, word=word)
    is_apart = ~has_kind(pl.col("word"), *ABOUT_GROUPS, "bigotry", "saying", "falsehood")
    is_excuse = pl.col(HATE).mean().over("word") < EXCUSING_UNDER
    return uses.explode("word").drop_nulls().filter(is_excuse, is_apart)["word"].to_list()


def _without(rows: pl.DataFrame, held_out: pl.Series) -> pl.DataFrame:
    """A short made-up sentence may be a test case by chance, or become one by a swap."""
    return rows.filter(~comparison_keys(rows["text"]).is_in(held_out.implode()))


def to_examples(
    rows: pl.DataFrame,
    tokenizer: Tokenizer,
    network: NetworkSettings,
    word_dropout: float,
    seed: int,
    outputs: Sequence[str] = (HATE,),
) -> Examples:
    """A long text is shown whole, since its harm may lie anywhere in it.

    A scan flags it if any window does, so the windows of a harmless one are shown too.
    """
    texts = tokenizer.encode(rows["text"].to_list())
    dropped = np.random.default_rng(seed).random(len(texts.ids)) < word_dropout
    texts.ids[dropped] = tokenizer.vocabulary.ids[OTHER]
    targets = rows.select(outputs).to_numpy().astype(np.float32)
    windows, firsts = cut_windows(texts, network.window, network.stride)
    counts = np.diff(firsts, append=len(windows))
    is_cut = (counts > 1) & (np.fmax.reduce(targets, axis=1) < HARMLESS_UNDER)
    shown = np.repeat(is_cut, counts)
    parts = Sequences(windows.ids, windows.starts[shown], windows.lengths[shown])
    owners = np.concatenate(
        [np.arange(len(texts)), np.repeat(np.arange(len(texts)), counts)[shown]]
    )
    return Examples(
        [sequence[:LONGEST] for sequence in texts.to_lists()] + parts.to_lists(),
        targets[owners],
        rows["weight"].to_numpy().astype(np.float32)[owners],
    )
