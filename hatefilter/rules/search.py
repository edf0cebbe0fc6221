"""Which rules match which texts, and where."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from hatefilter.rules.patterns import Pattern, PatternSet
from hatefilter.rules.phrases import Phrase, PhraseSet
from hatefilter.rules.rule import Rule
from hatefilter.rules.wording import Reworder, Wordings, without_styles
from hatefilter.text.sequences import Rows

Term: TypeAlias = Phrase | Pattern

# A word that is spelled out letter by letter counts as one.
_CHUNK = re.compile(r"(?:[^\W\d_] ){2,}[^\W\d_](?![\w'])\S*|\S+")
# A word's misspellings take memory by the square of its length.
LONGEST_SOUGHT = 64


class Match(NamedTuple):
    start: int
    end: int
    words: str  # as the rule read them
    is_whole: bool = True  # or else, being disguised, they are only a part of what lies there


class Hit(NamedTuple):
    term: Term
    rules: list[Rule]
    rows: Rows
    reworded_rows: Rows  # those in which it matches a reading other than the written one


class Search:
    """Safe to share between threads."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules: dict[Term, list[Rule]] = {}
        for rule in rules:
            for term in _terms(rule):
                self._rules.setdefault(term, []).append(rule)
        self._phrases = PhraseSet([term for term in self._rules if isinstance(term, Phrase)])
        self._patterns = PatternSet([term for term in self._rules if isinstance(term, Pattern)])

    def hits(self, wordings: Wordings) -> Iterator[Hit]:
        owners = wordings.owners
        found: list[tuple[Term, Rows]] = [
            *self._phrases.search(wordings),
            *self._patterns.search(wordings),
        ]
        for term, places in found:
            rows = owners[places]
            yield Hit(term, self._rules[term], np.unique(rows), np.unique(rows[places != rows]))


def sought_words(rules: Sequence[Rule]) -> set[str]:
    words = (word for rule in rules for term in _terms(rule) for word in term.words())
    return {word for word in words if len(word) <= LONGEST_SOUGHT}


def locate(
    hits: Sequence[Hit], texts: Sequence[str], reworder: Reworder
) -> Iterator[tuple[Hit, int, Match]]:
    """Every match with its row. A disguised one is placed by the chunks that it touches."""
    reworded = sorted({row for hit in hits for row in hit.reworded_rows.tolist()})
    chunked = dict(zip(reworded, _chunked([texts[row] for row in reworded], reworder), strict=True))
    for hit in hits:
        rows, others = hit.rows.tolist(), hit.reworded_rows.tolist()
        found = hit.term.places(
            [texts[row] for row in rows] + [chunked[row].plain for row in others]
        )
        written = dict(zip(rows, found, strict=False))
        for row, places in written.items():
            for start, end in places:
                yield hit, row, Match(start, end, texts[row][start:end])
        for row, places in zip(others, found[len(rows) :], strict=True):
            starts, ends = np.array(written[row], np.int64).reshape(-1, 2).T
            for match in (chunked[row].match(*place) for place in places):
                following = ends.searchsorted(match.start, side="right")
                if following == len(starts) or starts[following] >= match.end:
                    yield hit, row, match


class _Chunked:
    """A text made plain chunk by chunk, with the way back to the written one."""

    def __init__(self, chunks: Sequence[tuple[re.Match[str], str]]) -> None:
        self.plain = " ".join(plain for _, plain in chunks)
        self._written = [chunk.span() for chunk, _ in chunks]
        self._starts = np.cumsum([0, *(len(plain) + 1 for _, plain in chunks)])

    def match(self, start: int, end: int) -> Match:
        words = self.plain[start:end]
        start, end = end - len(words.lstrip()), start + len(words.rstrip())
        first, last = sorted(self._starts.searchsorted([start, end - 1], side="right") - 1)
        rest = self.plain[self._starts[first] : start] + self.plain[end : self._starts[last + 1]]
        is_whole = not any(map(str.isalnum, rest))
        return Match(self._written[first][0], self._written[last][1], words, is_whole)


def _chunked(texts: Sequence[str], reworder: Reworder) -> list[_Chunked]:
    chunks = [list(_CHUNK.finditer(text)) for text in texts]
    plain = iter(reworder.plain([chunk[0] for each in chunks for chunk in each]) if texts else ())
    return [_Chunked([(chunk, read) for chunk in each if (read := next(plain))]) for each in chunks]


def _terms(rule: Rule) -> list[Term]:
    if rule.pattern is not None:
        return [Pattern(rule.pattern)]
    words = rule.words
    if styled := [word for word in words if not word.isascii()]:
        words += tuple(word for word in without_styles(styled) if word.strip())
    return list(map(Phrase, dict.fromkeys(words)))
