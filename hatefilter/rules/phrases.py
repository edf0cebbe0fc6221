"""Whole words and phrases, any number of them in one pass."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from hatefilter.rules.wording import Wordings
from hatefilter.scoring.explain import Place
from hatefilter.text.sequences import Mask, Rows

# Thai, kana and Chinese characters are written without spaces, so each counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_STANDS_ALONE = rf"[^\w\s]|[_{_UNSPACED}]"
_NO_WORD = rf"[[^\w ]_{_UNSPACED}]+"
_LETTER = rf"[^\W_{_UNSPACED}]"
_INSIDE_A_WORD = re.compile(_LETTER * 2)
_PIECE = re.compile(rf"({_LETTER}+)|\S")


@dataclass(frozen=True)
class Phrase:
    source: str

    def places(self, texts: Sequence[str]) -> list[list[Place]]:
        return [list(self._places(text)) for text in texts]

    def words(self) -> Iterator[str]:
        return filter(None, _PIECE.findall(self.source.lower()))

    def _places(self, text: str) -> Iterator[Place]:
        at = 0
        while found := self._literal.search(text, at):
            start, end = found.span()
            is_whole = not any(
                edge and _INSIDE_A_WORD.match(text, edge - 1) for edge in (start, end)
            )
            if is_whole:
                yield start, end
            at = end if is_whole else start + 1

    @cached_property
    def _literal(self) -> re.Pattern[str]:
        """It has no choices to go back on, so Python's engine is linear here too."""
        parts, last = [], None
        for piece in _PIECE.finditer(self.source):
            parts += [r"\s++" if last and piece[1] else r"\s*+", re.escape(piece[0])]
            last = piece[1]
        return re.compile("".join(parts[1:]), re.IGNORECASE)


class PhraseSet:
    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self._by_key: dict[str, list[Phrase]] = {}
        keys = _spaced(pl.Series([each.source for each in phrases], dtype=pl.String))
        for key, phrase in zip(keys.str.to_lowercase(), phrases, strict=True):
            self._by_key.setdefault(key, []).append(phrase)
        self._keys = list(self._by_key)
        words = pl.Series(self._keys, dtype=pl.String).str.replace_all(_NO_WORD, " ")
        longest = [max(each.split(" "), key=len) for each in words]
        self._words = sorted({f" {word} " for word in longest if word})
        self._signs = sorted(
            {key.split(" ")[1] for key, word in zip(self._keys, longest, strict=True) if not word}
        )
        self._parts = [*(word.strip() for word in self._words), *self._signs]

    def search(self, wordings: Wordings) -> Iterator[tuple[Phrase, Rows]]:
        """Each phrase that occurs, with the places of those wordings."""
        places = self._holding_a_part(wordings.lowered)
        if not len(places):
            return
        spaced = _spaced(wordings.lowered.gather(places))
        for key, each in places_holding(spaced, self._keys).items():
            for phrase in self._by_key[key]:
                yield phrase, places[each]

    def _holding_a_part(self, texts: pl.Series) -> Rows:
        """Spacing is slow, so it is kept for the texts with some phrase's longest word."""
        places = np.flatnonzero(_holds(texts, self._parts))
        if not len(places):
            return places
        some = texts.gather(places)
        words = " " + some.str.replace_all(_NO_WORD, " ") + " "
        holds = _holds(words, self._words) | _holds(some, self._signs)
        return places[holds]


def places_holding(texts: pl.Series, strings: list[str]) -> dict[str, Rows]:
    """For each string that occurs, the places of the texts that hold it, by Aho-Corasick."""
    if not strings:
        return {}
    held = texts.str.extract_many(strings, overlapping=True)
    found = pl.DataFrame({"held": held, "place": np.arange(len(texts))}).explode("held")
    grouped = found.drop_nulls().group_by("held").agg(pl.col("place").unique())
    return {string: np.array(places, np.int64) for string, places in grouped.iter_rows()}


def _holds(texts: pl.Series, strings: list[str]) -> Mask:
    return texts.str.contains_any(strings).to_numpy() if strings else np.zeros(len(texts), bool)


def _spaced(texts: pl.Series) -> pl.Series:
    """With one space on either side of every word and sign, so that a whole word is a substring."""
    padded = " " + texts.str.replace_all(_STANDS_ALONE, " ${0} ") + " "
    return padded.str.replace_all(r"\s{2,}|[^\S ]", " ")
