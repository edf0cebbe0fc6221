"""Regular expressions, on polars' engine, whose time is linear in the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.explain import Place
from hatefilter.scoring.wording import Wordings, to_series
from hatefilter.verdicts.rules.literals import clues, spelt_words, without_word_edges
from hatefilter.verdicts.rules.phrases import places_holding

_MARK = "\ufdd1"  # a noncharacter
_FEW_TEXTS = 1024


@dataclass(frozen=True)
class Pattern:
    source: str

    def among(self, texts: pl.Series, places: NDArray[np.int64]) -> NDArray[np.int64]:
        """Those of the places whose texts it matches."""
        return places.compress(texts.gather(places).str.contains(f"(?i){self.source}").to_numpy())

    def without_word_edges(self) -> "Pattern":
        return Pattern(without_word_edges(self.source))

    def places(self, texts: Sequence[str]) -> list[list[Place]]:
        marked = (
            to_series(texts)
            .str.replace_all(_MARK, "\ufffd", literal=True)
            .str.replace_all(f"(?i){self.source}", f"{_MARK}${{0}}{_MARK}")
        )
        edges = (list(accumulate(map(len, text.split(_MARK)))) for text in marked.to_list())
        return [
            [(start, end) for start, end in zip(each[::2], each[1::2], strict=False) if start < end]
            for each in edges
        ]

    def words(self) -> Iterator[str]:
        return iter(spelt_words(self.source))

    def fault(self) -> str | None:
        """Why it cannot serve as a rule's."""
        if "\b" in self.source:
            return "holds a backspace. Put it in 'single quotes', where \\b means a word's edge"
        if refusal := _refusal(f"(?i){self.source}"):
            return f"is not valid: {refusal}"
        if len(self.among(pl.Series(["", _MARK]), np.arange(2))) == 2:
            return "matches every text. Make some part of it required"
        return None


class PatternSet:
    """One pass for all the patterns' clues finds the few texts that each must be tried on.

    Joined into one expression, they would overflow the engine's automaton and run 100 times slower.
    """

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._clues = {pattern: clues(pattern.source) for pattern in patterns}
        self._all_clues = sorted(
            {clue for needs in self._clues.values() for choices in needs for clue in choices}
        )

    def search(self, wordings: Wordings) -> Iterator[tuple[Pattern, NDArray[np.int64]]]:
        """Each pattern that matches, with the places of those wordings."""
        holding = places_holding(wordings.lowered, self._all_clues)
        for pattern, needs in self._clues.items():
            holds = np.zeros((len(needs), len(wordings.texts)), bool)
            for row, choices in zip(holds, needs, strict=True):
                for clue in holding.keys() & choices:
                    row[holding[clue]] = True
            places = np.flatnonzero(holds.all(axis=0))
            # A word's edge puts the engine on its slow path for any text that is not ASCII.
            if len(places) > _FEW_TEXTS and (rough := pattern.without_word_edges()) != pattern:
                places = rough.among(wordings.texts, places)
            if len(places) and len(places := pattern.among(wordings.texts, places)):
                yield pattern, places


def _refusal(expression: str) -> str | None:
    try:
        pl.Series([""]).str.contains(expression)
    except pl.exceptions.ComputeError as error:
        cause = str(error).partition("\n\nThis error")[0].rpartition("error: ")[2]
        return cause.strip().rstrip(".")
    return None
