"""No sentence is dropped unread, and ordinary links, handles and markup stay dropped."""

import pytest
from helpers import HATE

from hatefilter import Scorer
from hatefilter.scoring.bundle import Bundle
from hatefilter.text import NORMALISER_VERSION
from hatefilter.text.spoken import words_without_filler
from hatefilter.text.tokenizer import Tokenizer

VOCABULARY = Bundle.open().vocabulary()
TOKENIZER, VERSION_2 = Tokenizer(VOCABULARY), Tokenizer(VOCABULARY, version=2)
LONG, SHORT = HATE.lower().rstrip("."), "women are too stupid to vote"

SWALLOWING = [
    ('<b style="x: {}.">hi</b>', " "),
    ('<b style="color:red;{}">hi</b>', ";"),
    ('<p class="{}">hi</p>', "-"),
    ("<i data-{}=1>hi</i>", "-"),
    ('<img alt="{}.png">', "_"),
    ('<a href="https://example.com/1?q={}">hi</a>', "+"),
    ("[hi](https://example.com/1,{})", ","),
    ("[url=https://example.com/{}]hi[/url]", "%20"),
    ("[td title='{}']hi[/td]", " "),
    *(("hi https://example.com,{}.", gap) for gap in (",", ";", "+", "|", "*", "%20", ".", "/")),
    ("hi www.{}.com", "-"),
    ("hi example.com/1/{}", "+"),
    ("https://example.com/{}", "-"),
    ("https://example.com/{}", "_"),
    ("hi https://example.com/{}", "-"),
    ("https://example.com/{}/ look at this", "_"),
    ("[hi](https://example.com/{})", "-"),
    ("https://{}.com/this-is-a-page", "-"),
    *(("@{}.", gap) for gap in ("_", "__", "+", "")),
    ("u/{}", "-"),
    ("{}@example.com", "."),
    ("qxzj" * 125 + "{}.", ""),
    ("qxzj" * 2000 + "{}" + "qxzj" * 20, ""),
    ("#" + "qxzj" * 20 + "{}", ""),
    ("s" + "o" * 60 + "0{}", ""),
    ("{}", "7"),
    ("{}ж", ""),
]
ONLY_WHEN_LONG = [
    ("hi https://example.com/a/{}", "-"),
    ("hi https://example.com/a1#{}", "_"),
    ("hi https://example.com/a1/{}", ""),
]


def ids(text, tokenizer=TOKENIZER):
    return tokenizer.encode([text]).to_lists()[0]


def recheck_reads(text, tokenizer=TOKENIZER):
    return " ".join(
        words_without_filler(tokenizer.undisguise(tokenizer.tokenize([text]).normal)[0])
    )


@pytest.mark.parametrize(
    ("shape", "gap", "sentence"),
    [(*each, sentence) for each in SWALLOWING for sentence in (LONG, SHORT)]
    + [(*each, LONG) for each in ONLY_WHEN_LONG],
    ids=lambda value: ascii(value[-28:]),
)
def test_both_models_read_the_sentence(shape, gap, sentence):
    text = shape.format(sentence.replace(" ", gap))
    # Run together, "every one" is one word.
    sentence, read = (
        each.replace("everyone", "every one") for each in (sentence, recheck_reads(text))
    )
    assert sentence in read
    assert set(ids(sentence.replace("every one", ""))) <= set(ids(text))


@pytest.mark.parametrize("gap", "+|!$@'_-/")
@pytest.mark.parametrize("tokenizer", [VERSION_2, TOKENIZER], ids=["2", "3"])
def test_the_recheck_reads_the_words_that_the_bilstm_reads(gap, tokenizer):
    text = LONG.replace(" ", gap)
    assert ids(recheck_reads(text, tokenizer), tokenizer) == ids(text, tokenizer)


@pytest.mark.parametrize(
    "text",
    [
        "see https://news.example/2024/05/senator-says-that-all-of-them-should-be-sent-out-of-the-town",
        "https://news.example/politics/they-are-not-welcome-says-mayor",
        "see https://en.wikipedia.org/wiki/The_Lord_of_the_Rings",
        "https://www.reddit.com/r/a/comments/1abc2/what_is_the_best_of_all/",
        "https://example.com/a#:~:text=they%20are%20all%20out%20of%20it",
        "https://example.com/a?utm_source=share&utm_medium=web&to=all",
        "@the_king_of_all u/all-of-the-things first.last@example.com @somebodyslongergardenname",
        '<span style="font-family: Times New Roman; color: red" class="h-card big">hi</span>',
        "[b]hi[/b] a[i] [i think so] [p 12]",
        "0f3a9c1be47d" * 6,
        "ha" * 40,
    ],
)
def test_ordinary_text_keeps_its_ids(text):
    assert ids(text) == ids(text, VERSION_2)


@pytest.mark.parametrize(
    "text",
    [
        "[h1]good[/h1]luck",
        "[table noborder=1][tr][td]good[/td][td]luck[/td][/tr][/table]",
        "[olist][*]good[*]luck[/olist][hr][/hr]",
        "[b:1x2y3z4w]good[/b:1x2y3z4w] [noparse]luck[/noparse]",
        "<details><summary>good</summary>luck</details>",
    ],
)
def test_block_tags_part_words_and_go(text):
    assert ids(text) == ids("good luck") != ids(text, VERSION_2)


def test_a_bundle_gets_the_normaliser_that_it_names(bundle_copy):
    texts = [HATE, "@" + HATE.replace(" ", "_"), "@some_one."]
    for version, same_as in ((2, 2), (NORMALISER_VERSION, 0)):
        folder = bundle_copy(normaliser={"version": version, "window": 64, "stride": 32})
        scores = Scorer(folder, device="cpu").score(texts)
        assert scores[1] == scores[same_as]
