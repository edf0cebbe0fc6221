"""The normaliser and tokenizer, on a small vocabulary."""

import string
from random import Random

import pytest

from hatefilter.series import series_of
from hatefilter.text.clean.markup import strip_html
from hatefilter.text.normalise import clean
from hatefilter.text.sequences import cut_windows
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import Vocabulary
from train.augment.disguises import DISGUISES, disguise

WORDS = """. , ! i a the is all u 4 you them good god hate these people nice day cafe don't 's
cat 🙂 👍 bob is on for""".split()
LETTERS = string.ascii_lowercase + string.digits
PIECES = ["walk##", "##ing", "mexico##", *(f"{c}##" for c in LETTERS), *(f"##{c}" for c in LETTERS)]
VOCABULARY = Vocabulary(list(dict.fromkeys(WORDS)), PIECES)
TOKENIZER = Tokenizer(VOCABULARY)


def tokens(text):
    return " ".join(VOCABULARY.tokens[id_] for id_ in TOKENIZER.encode([text]).to_lists()[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nice   DAY!!!\nGood, good...", "nice day ! good , good ."),
        ("walking", "walk## ##ing"),
        ("don’t the cat's Café 🙂👍🏽", "don't the cat 's cafe 🙂 👍"),
        (
            "RT @user: **nice** [day](https://example.com/a) u/some_one <user> [NAME] URL",
            "nice day",
        ),
        ("<p>nice</p><p>d<span>ay</span> &#128578;</p>", "nice day 🙂"),
        ("#NiceDay", "nice day"),
        ("I d.o.n't h.a.t.e a c.a.t", "i don't hate a cat"),
        ("I h a t e t h e m", "i hate them"),
        ("h@te y0u 4ll m3xic0 g**d gooood", "hate you all mexico## good good"),
        ("ʜᴀᴛᴇ 🅷🅰🆃🅴 h̷a̷t̷e̷", "hate hate hate"),
        ("https://example.com", "<other>"),
        ("half \ud83d", "h## ##a ##l ##f"),
    ],
    ids=ascii,
)
def test_tokens(text, expected):
    assert tokens(text) == expected


@pytest.mark.parametrize("name", DISGUISES)
def test_disguises_are_undone(name):
    assert (
        tokens(disguise("these people , nice cafe", name, Random(1))) == "these people , nice cafe"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("b2b", "b## ##2 ##b"),
        ("4 u", "4 u"),
        ("$15 for 4,50", "<number> for <number>"),
        ("4th", "4## ##t ##h"),
        ("niceday", "n## ##i ##c ##e ##d ##a ##y"),
        ("а сат", "<other> <other>"),
    ],
)
def test_ordinary_text_is_not_taken_for_a_disguise(text, expected):
    assert tokens(text) == expected


def test_other_scripts_pass_the_clean_up_unchanged():
    texts = ["Привет, как дела?", "Καλημέρα", "नमस्ते", "你好"]
    assert clean(series_of(texts)).to_list() == texts


@pytest.mark.parametrize(
    "text", ["cut&copy", "a < b and c > d", "<3", "a <b and c> d", "AT&T; fine"]
)
def test_html_clean_up_leaves_plain_text_alone(text):
    assert strip_html(text) == text


def test_a_batch_equals_its_texts_one_by_one():
    texts = ["nice day", "", "x" * 500, "@someone", "good " * 200, "h4te"]
    assert TOKENIZER.encode(texts).to_lists() == [
        TOKENIZER.encode([text]).to_lists()[0] for text in texts
    ]


@pytest.mark.parametrize(
    ("length", "starts"), [(1, [0]), (4, [0]), (5, [0, 1]), (7, [0, 3]), (8, [0, 3, 4])]
)
def test_windows_cover_the_whole_text(length, starts):
    windows, firsts = cut_windows(TOKENIZER.encode(["day " * length, "day"]), size=4, stride=3)
    assert windows.starts.tolist() == [*starts, length]
    assert windows.lengths.tolist() == [min(4, length)] * len(starts) + [1]
    assert firsts.tolist() == [0, len(starts)]


def test_changing_texts_or_their_ids_does_not_reach_the_next_call():
    texts = ["nice day"]
    TOKENIZER.encode(texts).ids[:] = 0
    assert tokens("nice day") == "nice day"
    texts[0] = "cat"
    assert TOKENIZER.encode(texts).to_lists() == [[VOCABULARY.ids["cat"]]]
    assert Tokenizer(VOCABULARY, "paper").encode([]).to_lists() == []
