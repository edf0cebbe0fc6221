"""The kinds of words, as inputs beside static BE."""

import numpy as np
import polars as pl
import pytest

from hatefilter.text.parts import split_parts
from hatefilter.text.vocabulary import Vocabulary
from train.model import word_kinds
from train.model.word_kinds import ABOUT_GROUPS, KINDS, has_kind, kind_columns, with_words_of_kinds


@pytest.fixture
def toy_kinds(monkeypatch):
    kinds = {"group": ["elves", "imps", "orcs", "trolls"], "praise": ["kind", "elves"]}
    monkeypatch.setattr(word_kinds, "KINDS", kinds)


def test_a_rare_word_takes_its_piece_s_row_or_its_kind_s_mean(toy_kinds):
    small = Vocabulary(["elves", "imps", "kind"], ["orcs##", "##s"])
    vocabulary, table = with_words_of_kinds(small, np.arange(8, dtype=np.float32)[:, None])
    assert dict(zip(vocabulary.tokens[3:], table[3:, 0], strict=True)) == {
        **{"elves": 3, "imps": 4, "kind": 5, "orcs": 6, "trolls": 3.5},
        **{"orcs##": 6, "##s": 7},
    }


def test_a_token_has_a_column_for_each_of_its_kinds(toy_kinds):
    columns = kind_columns(Vocabulary(["elves", "rain", "kind"], ["elves##"]))
    assert columns[3:].tolist() == [[1, 1], [0, 0], [0, 1], [0, 0]] and not columns[:3].any()


def test_a_kind_is_found_by_whole_words(toy_kinds):
    texts = pl.DataFrame({"text": ["Those ELVES!", "shelves", ""]})
    assert texts.select(has_kind(pl.col("text"), "group"))["text"].to_list() == [True, False, False]


def test_every_listed_word_can_be_a_token():
    assert set(ABOUT_GROUPS) <= set(KINDS)
    assert [word for words in KINDS.values() for word in words if split_parts(word) != [word]] == []
