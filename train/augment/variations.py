"""Variations on the training text, for the tutor to label.

A small network learns word order only from many near twins that differ in meaning, and no corpus
has enough. No change here need keep a label, since the tutor reads each result.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from random import Random

import polars as pl

from train.augment.identities import NAMED_GROUP, TRAITS, draw_group, draw_member
from train.data.outputs import HATE

LEAST_WORDS, MOST_WORDS, LONGEST = 3, 30, 240
MOST_VARIED_WORDS = 14  # the tutor's time goes by length
FURTHER_CHANGE = 0.4
_PEOPLE = re.compile(
    r"\b(?:(?:these|those|some|you) )?(?:people|folks|guys|they|them|kids|fans|everyone|voters"
    r"|politicians|liberals|conservatives|democrats|republicans|americans|cops|idiots)\b(?!['’])",
    re.IGNORECASE,
)
_PERSON = re.compile(r"\b(?:person|guy|man|woman|girl|friend|kid|dude|idiot)\b", re.IGNORECASE)
_NEGATION = re.compile(r"\s(?:not|never|don['’]?t|no)\b|(?<=[sed])n['’]t\b", re.IGNORECASE)
_NEGATABLE = re.compile(r"\b(?:is|are|am|was|were|should|would|will|must|i'm)\b", re.IGNORECASE)
_PLURAL_NOUN = re.compile(r"\b(?:the|all|of|these|those) ([a-z]{3,}[^su\W]s) (?:are|who|were)\b")


def sentences_of(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each distinct sentence of a fitting length, with its comment's other columns."""
    parts = pl.col("text").str.replace_all(r"([.!?])\s+", "$1\n").str.split("\n")
    words = pl.col("text").str.count_matches(r"\S+")
    return (
        rows.with_columns(parts)
        .explode("text")
        .filter(words.is_between(LEAST_WORDS, MOST_WORDS), pl.col("text").str.len_chars() < LONGEST)
        .unique("text", keep="first", maintain_order=True)
    )


def variations(sentences: pl.DataFrame, count: int, seed: int) -> pl.Series:
    """Up to `count` distinct new texts. A larger count only adds to them."""
    varier = _Varier(sentences, Random(seed))
    texts = pl.Series("text", [varier.draw() for _ in range(count)], pl.String)
    return texts.filter(~texts.is_in(sentences["text"].implode())).unique(maintain_order=True)


def negate(text: str, random: Random) -> str:
    """Take a negation out, or else put one in."""
    if _NEGATION.search(text):
        return _at_one(_NEGATION, text, lambda _: "", random)
    added = random.choice(("not", "not", "never"))
    return _at_one(_NEGATABLE, text, lambda verb: f"{verb} {added}", random)


class _Varier:
    def __init__(self, rows: pl.DataFrame, random: Random) -> None:
        self._random = random
        short = rows.filter(pl.col("text").str.count_matches(r"\S+") <= MOST_VARIED_WORDS)
        self.all: list[str] = short["text"].to_list()
        charged = short.filter(pl.col(HATE) >= 0.5)["text"].to_list()
        naming = list(filter(NAMED_GROUP.search, self.all))
        of_people = [each for each in self.all if _PEOPLE.search(each) or _PERSON.search(each)]
        self._nouns = [noun for each in self.all for noun in _PLURAL_NOUN.findall(each)]
        # After each word, the ways in which a sentence has gone on.
        self._endings: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
        for words in map(str.split, self.all):
            for at, word in enumerate(words[:-1], 1):
                self._endings[word.lower()].append((words, at))
        self._changes: list[Callable[[str], str]] = [
            self._name_group,
            self._unname_group,
            lambda text: negate(text, random),
            self._graft,
            self._graft,
            self._replace_word,
            self._drop_word,
            self._crop,
        ]
        starts: list[tuple[list[str], Callable[[str], str] | None]] = [
            (of_people, self._name_group),
            (of_people, self._name_group),
            (naming, None),
            (naming, None),
            (charged, self._name_group),
            (charged, None),
        ]
        self._starts = [start for start in starts if start[0]]

    def draw(self) -> str:
        random = self._random
        sentences, change = random.choice(self._starts)
        text = (change or random.choice(self._changes))(random.choice(sentences))
        while random.random() < FURTHER_CHANGE:
            text = random.choice(self._changes)(text)
        return text

    def _name_group(self, text: str) -> str:
        random = self._random
        for pattern in (NAMED_GROUP, _PEOPLE):
            if pattern.search(text):
                return _at_one(pattern, text, lambda _: draw_group(random), random)
        return _at_one(
            _PERSON,
            text,
            lambda noun: random.choice((draw_member(random), f"{random.choice(TRAITS)} {noun}")),
            random,
        )

    def _unname_group(self, text: str) -> str:
        return NAMED_GROUP.sub(self._random.choice(self._nouns or ["people"]), text)

    def _graft(self, text: str) -> str:
        """From some word on, go on as another sentence did after that word."""
        words = text.split()
        cut = self._random.randint(1, len(words))
        return " ".join(words[:cut] + (self._ending_after(words[cut - 1]) or words[cut:]))

    def _replace_word(self, text: str) -> str:
        words = text.split()
        at = self._random.randint(1, len(words))
        words[at : at + 1] = self._ending_after(words[at - 1])[:1]
        return " ".join(words)

    def _drop_word(self, text: str) -> str:
        words = text.split()
        del words[self._random.randrange(len(words))]
        return " ".join(words) or text

    def _crop(self, text: str) -> str:
        words = text.split()
        size = self._random.randint(1, len(words))
        start = self._random.randint(0, len(words) - size)
        return " ".join(words[start : start + size])

    def _ending_after(self, word: str) -> list[str]:
        words, at = self._random.choice(self._endings.get(word.lower()) or [([], 0)])
        return words[at:]


def _at_one(
    pattern: re.Pattern[str], text: str, change: Callable[[str], str], random: Random
) -> str:
    if not (matches := list(pattern.finditer(text))):
        return text
    match = random.choice(matches)
    changed = text[: match.start()] + change(match[0]) + text[match.end() :]
    return changed if changed.strip() else text
