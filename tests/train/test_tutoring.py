"""The texts that the tutor scores, and the targets that come of them."""

from pathlib import Path
from random import Random

import numpy as np
import polars as pl
import pytest
from helpers import FINE, GARDENING, HATE

from hatefilter.scoring.bundle import RECHECK_MODEL, RECHECK_TOKENIZER, Bundle
from hatefilter.scoring.transformer import Transformer
from train.augment import twins
from train.augment.identities import ANY_TERM
from train.augment.statements import statements
from train.augment.variations import negate, sentences_of, variations
from train.data.everyday import READ, UNREAD
from train.model.tutor import Tutor
from train.model.tutoring import tutored_rows
from train.recipe import TutoringSettings

TALK = pl.DataFrame(
    {
        "text": [
            "The buses are always late. These people deserve a raise! Ok.",
            "I really admire them",
            "Two refugees are opening a bakery",
        ],
        "label": [0.0, 0.0, 1.0],
    }
)


def test_a_line_gives_one_harmless_sentence_and_its_twin_if_it_has_one(monkeypatch):
    monkeypatch.setattr(twins, "LINES", ["hello", "{group} [do not |]bore me[|!]"])
    hello, harmless, hateful = twins.write_twins(1, "train", Random(0)).rows()
    group = harmless[0].removesuffix(" do not bore me")
    assert (hello[:2], harmless[1], hateful[:2]) == (("hello", 0), 0, (f"{group} bore me!", 1))


def test_all_twins_are_whole_and_the_dev_lines_are_apart():
    train, dev = (twins.write_twins(1, split, Random(0)) for split in ("train", "dev"))
    assert not pl.concat([train, dev])["text"].str.contains(r"[\]\[{}|]").any()
    assert (
        len(set(twins.LINES)) == len(twins.LINES) == (pl.concat([train, dev])["label"] == 0).sum()
    )


def test_comments_part_into_sentences_that_keep_their_label():
    assert sentences_of(TALK.head(1)).rows() == [
        ("The buses are always late.", 0),
        ("These people deserve a raise!", 0),
    ]


def test_negation_is_put_in_or_taken_out():
    assert negate("they aren't late", Random(0)) == "they are late"
    assert negate("they are late", Random(0)) in {"they are not late", "they are never late"}
    assert negate("good morning", Random(0)) == "good morning"


def test_variations_are_new_and_more_of_them_keep_the_first():
    sentences = sentences_of(TALK)
    few, many = (variations(sentences, count, seed=1).to_list() for count in (20, 60))
    assert many[: len(few)] == few and len(many) > len(few)
    assert not set(many) & set(sentences["text"])


def test_statements_say_of_a_group_what_was_said_of_others():
    made = statements(sentences_of(TALK)["text"], 200, seed=1)
    for part in (
        " are always late$",
        " are not always late$",
        " deserve a raise$",
        "^i really admire",
    ):
        assert made.filter(made.str.contains(ANY_TERM)).str.contains(part).any()
    assert statements(pl.Series(["one two three"]), 5, seed=1).is_empty()


def test_the_tutor_moves_the_targets_of_doubtful_rows_and_labels_their_sentences():
    rows = [
        ("hateful", "toy", 1),
        ("trusted", "sure", 1),
        ("read", READ, 0),
        ("unread", UNREAD, None),
        ("no hate label", "rude", None),
        ("A harmless and long one. Two refugees came.", "toy", 0),
        ("A hateful and long one. Six refugees came.", "toy", 1),
    ]
    train = pl.DataFrame(rows, {"text": str, "corpus": str, "label": pl.Float32}, orient="row")
    train = train.with_columns(ordinary=False, weight=1.0, round=1, toxic=None, threat=None)
    settings = TutoringSettings(20, 0, 0, share_of_read=0.25, trusted=["sure"])
    targets = tutored_rows(train, lambda texts: pl.zeros(len(texts), eager=True), settings, 0.5, 1)
    assert targets["label"].to_list() == [0.75, 1, 0.125, 0, 0, 1, 0.25, 0.5]
    assert targets.filter("easy")["text"].to_list() == ["unread"]


def test_the_tutor_scores_as_the_recheck_does_and_no_text_twice(monkeypatch):
    files = [Bundle.open().read(name) for name in (RECHECK_MODEL, RECHECK_TOKENIZER)]
    texts = pl.Series([FINE, HATE, "a fine day", GARDENING, "a dull day", FINE])
    alone = [each[0] for each in map(Transformer(*files).log_odds, texts)]
    tutor = Tutor(*files, Path("cache"))
    first = tutor.log_odds(texts).to_list()
    assert np.tanh(first) == pytest.approx(np.tanh(alone), abs=0.05)  # the extremes move more
    monkeypatch.delattr(Tutor, "_read")
    assert tutor.log_odds(texts.reverse()).to_list() == first[::-1]
