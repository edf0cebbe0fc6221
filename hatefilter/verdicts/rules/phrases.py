"""Whole words and phrases, any number of them in one pass."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.explain import Place
from hatefilter.scoring.wording import Wordings

# Thai, kana and Chinese characters are written without spaces, so each counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_STANDS_ALONE = rf"[^\w\s]|[_{_UNSPACED}]"
_LETTER = rf"[^\W_{_UNSPACED}]"
_PIECE = re.compile(rf"({_LETTER}+)|\S")


@dataclass(frozen=True)
class Phrase:
    source: str

    def places(self, texts: Sequence[str]) -> list[list[Place]]:
        return [[found.span() for found in self._literal.finditer(text)] for text in texts]

    def words(self) -> Iterator[str]:
        return filter(None, _PIECE.findall(self.source.lower()))

    @cached_property
    def _literal(self) -> re.Pattern[str]:
        """It has no choices to go back on, so Python's engine is linear here too."""
        pieces = (
            f"(?<!{_LETTER}){piece[0]}(?!{_LETTER})" if piece[1] else re.escape(piece[0])
            for piece in _PIECE.finditer(self.source)
        )
        return re.compile(r"\s*+".join(pieces), re.IGNORECASE)


class PhraseSet:
    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self._by_key: dict[str, list[Phrase]] = {}
        keys = _spaced(pl.Series([each.source for each in phrases], dtype=pl.String))
        for key, phrase in zip(keys.str.to_lowercase(), phrases, strict=True):
            self._by_key.setdefault(key, []).append(phrase)
        self._keys = list(self._by_key)
        self._longest_words = sorted({max(key.split(" "), key=len) for key in self._keys})

    def search(self, wordings: Wordings) -> Iterator[tuple[Phrase, NDArray[np.int64]]]:
        """Each phrase that occurs, with the places of those wordings."""
        if not self._keys:
            return
        lowered = wordings.texts.str.to_lowercase()
        places = np.flatnonzero(lowered.str.contains_any(self._longest_words).to_numpy())
        if not len(places):
            return
        keys = _spaced(lowered.gather(places)).str.extract_many(self._keys, overlapping=True)
        found = pl.DataFrame({"key": keys, "place": places}).explode("key").drop_nulls()
        for key, each in found.group_by("key").agg("place").iter_rows():
            for phrase in self._by_key[key]:
                yield phrase, np.array(each, np.int64)


def _spaced(texts: pl.Series) -> pl.Series:
    """With one space on either side of every word and sign, so that a whole word is a substring."""
    padded = " " + texts.str.replace_all(_STANDS_ALONE, " ${0} ") + " "
    return padded.str.replace_all(r"\s{2,}|[^\S ]", " ")
