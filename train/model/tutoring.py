"""What the hate network learns from where it has a tutor: the rows, and many texts made of them."""

from collections.abc import Callable

import polars as pl

from train.augment.identities import ANY_TERM
from train.augment.statements import statements
from train.augment.variations import sentences_of, variations
from train.data.everyday import READ, unread_after
from train.data.outputs import HATE
from train.model.targets import assume_harmless
from train.recipe import TutoringSettings

MADE = "tutored"

_LABEL, _SCORE = pl.col(HATE), pl.col("tutor")
_NAMES_GROUP = pl.col("text").str.contains(ANY_TERM)
_IS_READ = pl.col("corpus") == READ


def tutored_rows(
    train: pl.DataFrame,
    log_odds: Callable[[pl.Series], pl.Series],
    settings: TutoringSettings,
    share: float,
    seed: int,
) -> pl.DataFrame:
    """With the target in the place of the hate label, of which the tutor's score has `share`.

    Unread talk counts as labelled harmless.
    """
    train = assume_harmless(train)
    made = _made_rows(train, settings, seed)
    # The tutor is too slow for the rest, which are long or seldom in doubt.
    doubtful = train.filter(
        pl.col("text").str.len_chars() <= settings.longest,
        ~pl.col("corpus").is_in(settings.trusted),
        _NAMES_GROUP | _IS_READ | (_LABEL >= 0.5),
    )
    asked = pl.concat([doubtful["text"], made["text"]]).unique(maintain_order=True)
    scores = pl.DataFrame({"text": asked, "tutor": 1 / (1 + (-log_odds(asked)).exp())})

    pull = pl.when(_IS_READ).then(settings.share_of_read).otherwise(share)
    is_mild = pl.col("easy") | ((pl.col("toxic") == 0) & (_LABEL == 0))
    return (
        pl.concat([train, made], how="diagonal")
        .join(scores, "text", "left", maintain_order="left")
        .with_columns(
            pl.coalesce(_LABEL + pull * (_SCORE - _LABEL), _LABEL, _SCORE).cast(pl.Float32),
            easy=_SCORE.is_null() & is_mild.fill_null(False),
        )
        .drop_nulls(HATE)
    )


def _made_rows(train: pl.DataFrame, settings: TutoringSettings, seed: int) -> pl.DataFrame:
    """A harmless comment's sentence keeps its label; a hateful one's may be innocent."""
    sentences = sentences_of(train)
    # So that a later round of labels does not change every variation, and lose their scores.
    sources = unread_after(sentences, settings.label_rounds)
    parts = (
        sentences.filter(_NAMES_GROUP).select("text", pl.when(_LABEL == 0).then(_LABEL)),
        variations(sources, settings.variations, seed).to_frame(),
        statements(sentences["text"], settings.statements, seed).to_frame(),
    )
    return (
        pl.concat(parts, how="diagonal")
        .filter(~pl.col("text").is_in(train["text"].implode()))
        .unique("text", keep="first", maintain_order=True)
        .with_columns(corpus=pl.lit(MADE), weight=1.0)
    )
