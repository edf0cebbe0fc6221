"""Fine-tune a bundle's model on a community's own labels."""

from pathlib import Path
from random import Random

import keras
import numpy as np
import polars as pl

from hatefilter.scoring.bundle import HARMS_MODEL, Bundle
from hatefilter.scoring.transformer import sigmoid
from hatefilter.text.tokenizer import Tokenizer
from train.adapt.community import split_rows
from train.adapt.restore import restore
from train.augment.examples import Examples, to_examples
from train.augment.written import HATE_FRAMES, write_sentences
from train.model.calibration import operating_point
from train.model.dev import DevSet
from train.model.fit import fit, predict
from train.model.network import fold
from train.model.trained import Description, TrainedModel, mixed_lengths, recheck_files
from train.recipe import FitSettings

SETTINGS = FitSettings(epochs=8, patience=3, batch_size=32, learning_rate=3e-3, epsilon=1e-5)
DROPOUT = 0.15
WORD_DROPOUT = 0.05
LEAST_ANCHORS = 500
LONGEST_ANCHOR = 40


def adapt(base: Bundle, rows: pl.DataFrame, seed: int, run: Path) -> None:
    """The thresholds, harms and recheck stay. The gate was fitted to the old model, and goes."""
    keras.utils.set_random_seed(seed)
    original, _ = restore(base)
    model, network = restore(base, DROPOUT)
    version = base.config.normaliser.version
    tokenizer = Tokenizer(base.vocabulary(), version=version)
    train, dev_rows = split_rows(rows, seed)
    dev = DevSet(dev_rows, tokenizer, network)
    is_hateful = dev_rows["label"].to_numpy() == 1

    def examples(epoch: int) -> Examples:
        own = to_examples(
            train.with_columns(weight=1.0),
            tokenizer,
            network,
            WORD_DROPOUT,
            seed + epoch,
        )
        anchors = _anchors(max(LEAST_ANCHORS, len(train)), tokenizer, seed + epoch)
        targets = np.concatenate([own.targets[:, 0], sigmoid(predict(original, anchors))])
        return Examples(own.sequences + anchors, targets, np.ones_like(targets))

    def likelihood(model: keras.Model) -> float:
        return -float(np.logaddexp(0, np.where(is_hateful, -1, 1) * dev.logits(model)).mean())

    fit(model, examples, likelihood, SETTINGS, run / "checkpoint.npz")
    model = fold(model, network)
    scores = sigmoid(dev.logits(model)).astype(float).round(4)
    modes = {
        mode: operating_point(point.threshold, scores[~is_hateful], scores[is_hateful])
        for mode, point in base.config.modes.items()
    }
    origin = (
        f"Fine-tuned from {base.config.model_id} on {len(train):,} labelled comments; "
        "that model's card has the data and limits."
    )
    texts = mixed_lengths(rows["text"].to_list())
    description = Description(
        network,
        tokenizer.vocabulary,
        modes,
        None,
        origin,
        texts,
        normaliser_version=version,
        harms=base.config.harms,
        recheck=base.config.recheck,
    )
    harms = restore(base, name=HARMS_MODEL)[0] if base.config.harms else None
    TrainedModel(model, None, description, harms, recheck_files(base)).save(run)


def _anchors(count: int, tokenizer: Tokenizer, seed: int) -> list[list[int]]:
    """Texts on which the model should keep its old scores, so that a few labels cannot drag it far.

    A clone holds no corpora, so these are written sentences and words drawn by Zipf's law.
    """
    random = np.random.default_rng(seed)
    written = write_sentences({HATE_FRAMES: count // 2}, "train", None, Random(seed))[
        "text"
    ].to_list()
    words = tokenizer.vocabulary.words
    ranks = (
        len(words) ** random.random(random.integers(1, LONGEST_ANCHOR)) for _ in range(count // 2)
    )
    return tokenizer.encode(
        written + [" ".join(words[int(rank) - 1] for rank in each) for each in ranks]
    ).to_lists()
