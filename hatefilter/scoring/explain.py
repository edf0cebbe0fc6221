"""The words behind a score, found by leaving each out in turn."""

import itertools
import re
from collections.abc import Callable, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

# A long comment is first narrowed to its worst passage, so that the cost stays bounded.
PASSAGE_WORDS = 48
PASSAGE_STRIDE = 32
MOST_WORDS = 5
LEAST_WEIGHT = 0.05
_SPELLED_OUT = r"(?<!\S)[^\W\d_](?: [^\W\d_]){2,}(?![\w'])"
_HTML = r"</?[a-zA-Z][^<>]{0,500}>"
# Chinese has no spaces. Most of its words are two characters long, so it is taken in pairs.
_HAN, _WIDE_MARKS = "\u3400-\u9fff", "，。！？、：；（）【】《》「」"
_SPACED = rf"(?:[^\s<{_HAN}{_WIDE_MARKS}]|<(?!/?[a-zA-Z][^<>]{{0,500}}>))+"
_WORD = re.compile(rf"{_SPELLED_OUT}|{_HTML}|[{_HAN}]{{1,2}}|{_SPACED}")
_HAN_PAIR = re.compile(f"[{_HAN}]{{2}}")
_PUNCTUATION = "\"'.,!?:;()[]{}*_~“”‘’¿¡«»„،؛؟।"

Score = Callable[[Sequence[str]], NDArray[np.float32]]
Place = tuple[int, int]


class Span(msgspec.Struct, omit_defaults=True):
    """`start` and `end` count code points; `weight` is the word's share of the evidence."""

    start: int
    end: int
    text: str
    weight: float
    field: str | None = None


def explain(texts: Sequence[str], score: Score) -> list[list[Span]]:
    """For each text its weightiest words, in the order of the text."""
    passages = [_worst_passage(text, score) for text in texts]
    variants = [_variants(text, places) for text, places in zip(texts, passages, strict=True)]
    scores = score([variant for each in variants for variant in each.values()]).astype(float)
    log_odds = np.log(scores + 1e-7) - np.log(1 + 1e-7 - scores)
    explained, at = [], 0
    for text, places, each in zip(texts, passages, variants, strict=True):
        whole, *without = log_odds[at : at + len(each)]
        at += len(each)
        drops = {word: whole - rest for word, rest in zip(list(each)[1:], without, strict=True)}
        explained.append(_spans(text, places, drops))
    return explained


def _places(text: str) -> list[Place]:
    places = []
    for match in _WORD.finditer(text):
        word = match[0].strip(_PUNCTUATION)
        if word and not re.fullmatch(_HTML, word):
            start = match.start() + match[0].index(word)
            places.append((start, start + len(word)))
    return places


def _worst_passage(text: str, score: Score) -> list[Place]:
    places = _places(text)
    if len(places) <= PASSAGE_WORDS:
        return places
    last = len(places) - PASSAGE_WORDS
    passages = [places[at : at + PASSAGE_WORDS] for at in (*range(0, last, PASSAGE_STRIDE), last)]
    return passages[
        int(score([text[passage[0][0] : passage[-1][1]] for passage in passages]).argmax())
    ]


def _variants(text: str, places: list[Place]) -> dict[str, str]:
    """The passage whole, under "", and without each word. A repeated word goes everywhere."""
    if not places:
        return {"": text}
    words = [text[start:end] for start, end in places]
    gaps = [text[end:start] for (_, end), (start, _) in itertools.pairwise(places)]
    return {
        left_out: "".join(
            ("" if word.casefold() == left_out else word) + gap
            for word, gap in zip(words, [*gaps, ""], strict=True)
        )
        for left_out in ("", *(word.casefold() for word in words))
    }


def _spans(text: str, places: list[Place], drops: dict[str, float]) -> list[Span]:
    total = sum(drop for drop in drops.values() if drop > 0)
    if not total:
        return []
    ranked = sorted(drops, key=drops.__getitem__, reverse=True)[:MOST_WORDS]
    weights = {word: float(drops[word] / total) for word in ranked}
    kept = {word for word in ranked if weights[word] >= min(LEAST_WEIGHT, weights[ranked[0]])}
    spans: list[Span] = []
    for start, end in places:
        if (word := text[start:end].casefold()) not in kept:
            continue
        weight = weights[word]
        if spans and spans[-1].end == start and _HAN_PAIR.match(text, start - 1):
            before = spans.pop()  # the cut between them may lie inside a word
            start, weight = before.start, min(1, weight + before.weight)
        spans.append(Span(start, end, text[start:end], round(weight, 4)))
    return spans
