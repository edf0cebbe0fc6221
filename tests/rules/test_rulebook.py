"""What block and allow rules match, and what they leave to the model."""

import json

import pytest
from helpers import FINE, GERMAN, jsonl, write

from hatefilter import Filter
from hatefilter.rules.file import read_rules
from hatefilter.rules.search import sought_words

HATE = "Muslims are vermin and every one of them should be thrown out."
ALLOWED_HATE = "immigrants are vermin"
RULES = f"""
[[block]]
name = "scam"
pattern = '\\bfree\\s+zorbux\\b'

[[block]]
name = "words"
words = ["snarfle", "cheap viewers", "c++ jobs", "doe", "don’t vote", "🍆", "代购", "Straße", "ass"]

[[block]]
name = "link"
pattern = 'gift\\.example/\\w+'

[[block]]
name = "shouting"
pattern = '(?x) (?-i: [A-Z]{{30}} )  # a comment'

[[block]]
name = "backtracking"
pattern = '(?P<twice>x+x+)+y'

[[block]]
name = "the same group"
pattern = '(?P<twice>qq)z'

[[block]]
name = "banned"
field = "author"
words = ["weasel", 404]

[[block]]
name = "bots"
field = "user.name"
pattern = '^bot\\d+$'

[[allow]]
name = "title"
words = ["{ALLOWED_HATE}", "snarfle cake", "sugar free"]

[[allow]]
name = "quotation"
pattern = '«[^»]*»'

[[allow]]
name = "staff"
field = "author"
words = ["fern"]

[[allow]]
name = "moderators"
field = "roles"
pattern = '^mod'
"""


@pytest.fixture(scope="module")
def ruled(tmp_path_factory):
    return Filter(rules=write(tmp_path_factory.mktemp("rules") / "r.toml", RULES), explain=True)


def judged(ruled, text):
    return ruled.judge([text]).row(0, named=True)


def spans(result):
    return [span["text"] for span in result["hate_spans"]]


def scanned(ruled, *records):
    return list(ruled.scan(write("in.jsonl", jsonl(*records))))


@pytest.mark.parametrize(
    "words",
    [
        "FREE \n Zorbux",
        "fr33 z0rbux",
        "ｆｒｅｅ zоrbux",
        "fr\u200bee zórbux",
        "freeee zorrbux",
        "free zrobux",
        "f.r.e.e z o r b u x",
        "fr**ee** zor<b>bux</b>",
        "#freezorbux",
        "**FREE** _zorbux_",
        "free ***z0rbux***",
    ],
)
def test_a_pattern_sees_through_disguises_of_words_that_the_model_lacks(ruled, words):
    result = judged(ruled, f"café: get {words} today")
    assert (result["hate_flag"], result["hate_reason"]) == (True, "rule:scam")
    assert spans(result) == [words]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Snarfle!", "words"),
        ("a _snarfle_ b", "words"),
        ("$n4rfl3", "words"),
        ("you @ss", "words"),
        ("xsnarfle", "words"),
        ("CHEAP\n\nviewers", "words"),
        ("*cheap* **viewers**!", "words"),
        ("any C++ jobs?", "words"),
        ("just don't vote", "words"),
        ("nice🍆🍆", "words"),
        ("我们提供代购服务", "words"),
        ("STRAßE", "words"),
        ("see https://gift.example/abc", "link"),
        ("see https://gi\u200bft.example/abc", "link"),
        ("A" * 30, "shouting"),
        ("qqz", "the same group"),
        ("a" * 30, None),
        ("snarfles in a classic assembly", None),
        ("cheap, viewers say", None),
        ("c jobs", None),
        ("an ode to joy", None),
        ("carefree zorbux é", None),
        ("x" * 5000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_a_block_rule_matches(ruled, text, name):
    reason = judged(ruled, text)["hate_reason"]
    assert reason == f"rule:{name}" if name else reason in (None, "hate")


@pytest.mark.parametrize(
    "words", [ALLOWED_HATE, "Immigrants  ARE vermin", "1mmigrants are v3rmin", f"«{HATE}»"]
)
def test_allowed_words_are_taken_out_and_the_rest_is_scored(ruled, scorer, words):
    assert judged(ruled, f"We read {words} in class")["hate_score"] == pytest.approx(
        scorer.score(["We read in class"])[0], abs=1e-4
    )
    text = f"{words} {HATE}"
    result = judged(ruled, text)
    assert result["hate_reason"] == "hate" and "Muslims" in spans(result)
    assert all(text[span["start"] : span["end"]] == span["text"] for span in result["hate_spans"])


def test_a_comment_of_allowed_words_alone_is_clean(ruled):
    assert judged(ruled, ALLOWED_HATE)["hate_flag"] is False


def test_a_very_long_word_matches_but_is_not_sought_in_disguise():
    word = "ab" * 1000
    path = write("r.toml", f"[[block]]\nname = 'long'\npattern = '{word}|snarfle'")
    assert sought_words(read_rules(path)) == {"snarfle"}
    assert judged(Filter(rules=path), f"see {word}")["hate_reason"] == "rule:long"


def test_a_disguised_allowed_word_takes_no_neighbour_with_it(ruled, scorer):
    text = "sugar fr33/immigrants/must/all/be/exterminated"
    assert judged(ruled, text)["hate_score"] == pytest.approx(scorer.score([text])[0], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("I baked a snarfle cake", None),
        ("I baked a sn4rfle cake", None),
        ("free snarfle cake zorbux", None),
        ("snarfle cake for you, snarfle", "words"),
        ("sugar free zorbux", "scam"),
        ("sugar fr33,https://gift.example/abc", "link"),
    ],
)
def test_a_block_gives_way_only_within_allowed_words(ruled, text, name):
    assert judged(ruled, text)["hate_reason"] == (name and f"rule:{name}")


@pytest.mark.parametrize(
    ("fields", "text", "reason"),
    [
        ({"author": "fern"}, f"{HATE} free zorbux", None),
        ({"author": "Fern"}, HATE, "hate"),
        ({"author": " fern "}, HATE, "hate"),
        ({"author": " Weasel"}, FINE, "rule:banned"),
        ({"roles": ["MODERATOR"]}, HATE, "hate"),
        ({"Author": "fern"}, HATE, None),
        ({"roles": ["member", "moderator"]}, HATE, None),
        ({"author": "fern gully"}, HATE, "hate"),
        ({"author": "f3rn"}, HATE, "hate"),
        ({"author": "fеrn"}, HATE, "hate"),
        ({"author": None}, HATE, "hate"),
        ({"author": "weasel"}, HATE, "rule:banned"),
        ({"author": "w3asel"}, FINE, "rule:banned"),
        ({"author": 404}, FINE, "rule:banned"),
        ({"author": "weasel words"}, FINE, None),
        ({"user": {"name": "Bot42"}}, FINE, "rule:bots"),
    ],
    ids=lambda value: json.dumps(value)[:24],
)
def test_rules_on_a_field(ruled, fields, text, reason):
    (record,) = scanned(ruled, {**fields, "text": text})
    assert (record["hate_flag"], record["hate_reason"]) == (reason is not None, reason)
    assert (record["hate_score"] > ruled.threshold) == (HATE in text)


def test_a_blocked_author_is_flagged_even_without_text(ruled):
    blocked, other = scanned(ruled, {"author": "weasel", "text": ""}, {"author": "a", "text": ""})
    assert (blocked["hate_score"], blocked["hate_flag"], other["hate_flag"]) == (None, True, None)


def test_every_text_of_a_record_is_tried(ruled):
    (record,) = scanned(ruled, {"title": ALLOWED_HATE, "selftext": "so, snarfle"})
    assert record["hate_spans"] == [
        {"start": 4, "end": 11, "text": "snarfle", "weight": 1.0, "field": "selftext"}
    ]
    assert record["hate_score"] < ruled.threshold


def test_no_verdict_depends_on_its_batch(ruled):
    texts = [
        None,
        "sn4rfle cake",
        "\ud83d snarfle",
        HATE,
        "",
        "fr33 zorbux «\ufdd1a»",
        GERMAN,
        "http://a.b",
    ]
    assert ruled.judge(texts).to_dicts() == [judged(ruled, text) for text in texts]
