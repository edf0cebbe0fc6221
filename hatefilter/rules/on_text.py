"""The rules that look at what an author wrote."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from hatefilter.rules.rule import Rule
from hatefilter.rules.search import Hit, Match, Search, locate
from hatefilter.rules.wording import Reworder
from hatefilter.scoring.explain import Span


class TextFindings(NamedTuple):
    rows: dict[str, set[int]]  # the texts that each rule matches, by its name
    remainders: dict[int, str]  # those with allowed words, which are blanked out
    blocking: list[Hit]


class TextRules:
    """Safe to share between threads."""

    def __init__(self, rules: Sequence[Rule], reworder: Reworder) -> None:
        self._reworder = reworder
        self._search = Search(rules)

    def apply(self, written: pl.Series, normal: pl.Series | None) -> TextFindings:
        hits = list(self._search.hits(self._reworder.wordings(written, normal)))
        allowing = _of_kind(hits, blocks=False)
        texts = written.to_list() if allowing else []
        rows: dict[str, set[int]] = {}
        allowed: dict[int, list[Match]] = {}
        for hit, row, match in locate(allowing, texts, self._reworder):
            if match.is_whole:
                allowed.setdefault(row, []).append(match)
                for rule in hit.rules:
                    rows.setdefault(rule.name, set()).add(row)
        remainders = {row: _blanked(texts[row], matches) for row, matches in allowed.items()}
        blocking = self._unexcused(_of_kind(hits, blocks=True), allowed, remainders)
        for hit in blocking:
            for rule in hit.rules:
                rows.setdefault(rule.name, set()).update(hit.rows.tolist())
        return TextFindings(rows, remainders, blocking)

    def spans(self, hits: Sequence[Hit], texts: Sequence[str]) -> dict[tuple[str, int], list[Span]]:
        """By the rule's reason and the text's row. Each match is proof by itself."""
        places: dict[tuple[str, int], list[Match]] = {}
        for hit, row, match in locate(hits, texts, self._reworder):
            for rule in hit.rules:
                places.setdefault((rule.reason, row), []).append(match)
        return {
            (reason, row): [
                Span(start, end, texts[row][start:end], 1.0) for start, end in _merged(found)
            ]
            for (reason, row), found in places.items()
        }

    def _unexcused(
        self, hits: list[Hit], allowed: dict[int, list[Match]], remainders: dict[int, str]
    ) -> list[Hit]:
        """A block gives way only where it matches within allowed words, and nowhere else."""
        contested = sorted(allowed.keys() & {row for hit in hits for row in hit.rows.tolist()})
        if not contested:
            return hits
        pieces = [
            (row, words) for row in contested for words in {each.words for each in allowed[row]}
        ]
        pieces += [(~row, remainders[row]) for row in contested]
        owners = np.array([owner for owner, _ in pieces])
        excused = {}
        for hit in self._search.hits(self._reworder.wordings([text for _, text in pieces])):
            matched = owners[hit.rows]
            excused[hit.term] = np.setdiff1d(matched[matched >= 0], ~matched[matched < 0])
        return [
            hit._replace(
                rows=np.setdiff1d(hit.rows, excused[hit.term]),
                reworded_rows=np.setdiff1d(hit.reworded_rows, excused[hit.term]),
            )
            if hit.term in excused
            else hit
            for hit in hits
        ]


def _of_kind(hits: Iterable[Hit], blocks: bool) -> list[Hit]:
    return [
        hit._replace(rules=rules)
        for hit in hits
        if (rules := [rule for rule in hit.rules if rule.blocks == blocks])
    ]


def _merged(matches: Iterable[Match]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end, *_ in sorted(matches):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def _blanked(text: str, matches: Iterable[Match]) -> str:
    """Spaces take the words' place, so that a span's offsets hold for the written text too."""
    parts, at = [], 0
    for start, end in _merged(matches):
        parts += [text[at:start], " " * (end - start)]
        at = end
    return "".join([*parts, text[at:]])
