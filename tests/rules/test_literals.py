"""The quick searches must find exactly what the patterns and phrases themselves match."""

import random
import re

import numpy as np
import pytest

from hatefilter.rules.patterns import Pattern, PatternSet, clues, spelt_words
from hatefilter.rules.phrases import Phrase, PhraseSet
from hatefilter.rules.wording import Wordings

PIECES = (
    r"a b ab ba A É σ \. \] \| | | ? * + {2} {0,1} {1,2}? ( ( ) ) (?: (?i) (?-i: (?P<n> [ab] [^a] "
    r"[]a] [[a]b] [[:alpha:]] [|(] \b \B \< \b{end} \x61 \x{62} \pL \p{Ll} \s . ^ $ ] } (?x) #"
).split()


@pytest.mark.parametrize(
    ("pattern", "needs", "words"),
    [
        (r"free\s+Nitros?", [("free",), ("nitro",)], {"free", "nitro", "nitros"}),
        (
            r"\b(?:buy|sell) (cheap )?a\.com",
            [("buy", "sell"), ("a.com",)],
            {"buy", "sell", "cheap", "com"},
        ),
        (r"one|two\d+", [("one", "two")], {"one", "two"}),
        (r"one|\d+", [], {"one"}),
        ("1" * 99 + r"\s" + "2" * 99, [("1" * 64,), ("2" * 64,)], set()),
        (r"\p{Greek}[abc]{3}", [], set()),
    ],
)
def test_the_plain_parts_of_a_pattern(pattern, needs, words):
    assert (clues(pattern), spelt_words(pattern)) == (needs, words)


def random_texts(chance, letters, count):
    return ["".join(chance.choices(letters, k=chance.randint(0, 7))) for _ in range(count)]


def test_clues_hide_no_match(monkeypatch):
    monkeypatch.setattr("hatefilter.rules.patterns._FEW_TEXTS", 50)
    chance = random.Random(0)
    drawn = {"".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(700)}
    patterns = [each for each in map(Pattern, sorted(drawn)) if not each.fault()]
    wordings = Wordings.as_written(random_texts(chance, "aaabbbAéΣς.]| ", 400))
    found = dict(PatternSet(patterns).search(wordings))
    assert len(found) > 100
    for pattern in patterns:
        expected = pattern.among(wordings.texts, wordings.owners)
        assert np.array_equal(found.get(pattern, []), expected), pattern


def test_phrases_are_found_where_they_can_be_placed():
    chance = random.Random(0)
    sources = {each.strip() for each in random_texts(chance, "aabÉ1 +_购", 150)} - {""}
    phrases = list(map(Phrase, sorted(sources)))
    texts = random_texts(chance, "aaAbé1 \n+_购", 400)
    found = dict(PhraseSet(phrases).search(Wordings.as_written(texts)))
    assert len(found) > 20
    for phrase in phrases:
        placed = {row for row, places in enumerate(phrase.places(texts)) if places}
        assert set(found.get(phrase, ())) == placed, phrase
    whole = {
        row for row, text in enumerate(texts) if re.search(r"(?i)(?<![^\W_购])a(?![^\W_购])", text)
    }
    assert set(found[Phrase("a")]) == whole
