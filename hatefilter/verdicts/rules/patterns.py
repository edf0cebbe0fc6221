"""Regular expressions, on polars' engine, whose time is linear in the text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.scoring.explain import Place
from hatefilter.scoring.wording import Wordings

_MARK = "\ufdd1"  # a noncharacter
_ESCAPE = re.compile(r"\\(?:b\{[a-z-]+\}|[pPxuU]\{[^}]*\}|x..|.)", re.DOTALL)
_WORD_EDGE = re.compile(r"\\[bB<>]")
_NO_LITERAL = re.compile(r"\[[^\]]*\]|\(\?[^:)>]*[:)>]")
_LITERAL_WORD = re.compile(r"([^\W\d_]{2,})([?*]?)")


@dataclass(frozen=True)
class Pattern:
    source: str

    def matches(self, texts: pl.Series) -> NDArray[np.bool_]:
        return texts.str.contains(f"(?i){self.source}").to_numpy()

    def places(self, texts: Sequence[str]) -> list[list[Place]]:
        marked = (
            Wordings.as_written(texts)
            .texts.str.replace_all(_MARK, "\ufffd", literal=True)
            .str.replace_all(f"(?i){self.source}", f"{_MARK}${{0}}{_MARK}")
        )
        edges = (list(accumulate(map(len, text.split(_MARK)))) for text in marked.to_list())
        return [
            [(start, end) for start, end in zip(each[::2], each[1::2], strict=False) if start < end]
            for each in edges
        ]

    def words(self) -> Iterator[str]:
        """Those that it spells out. `nitros?` has two."""
        literal = _NO_LITERAL.sub(" ", _ESCAPE.sub(" ", self.source)).lower()
        for word, last_is_optional in _LITERAL_WORD.findall(literal):
            yield from (word, word[:-1]) if last_is_optional else (word,)

    def fault(self) -> str | None:
        """Why it cannot serve as a rule's."""
        if "\b" in self.source:
            return "holds a backspace. Put it in 'single quotes', where \\b means a word's edge"
        if refusal := _refusal(f"(?i){self.source}"):
            return f"is not valid: {refusal}"
        if self.matches(pl.Series(["", _MARK])).all():
            return "matches every text. Make some part of it required"
        return None


class PatternSet:
    """One pass for all patterns finds the few texts that each must then be tried on."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._sieves = list(_sieves(patterns)) if patterns else []

    def search(self, wordings: Wordings) -> Iterator[tuple[Pattern, NDArray[np.int64]]]:
        """Each pattern that matches, with the places of those wordings."""
        for sieve, patterns in self._sieves:
            places = np.flatnonzero(wordings.texts.str.contains(sieve).to_numpy())
            texts = wordings.texts.gather(places)
            for pattern in patterns if len(places) else ():
                if (matches := pattern.matches(texts)).any():
                    yield pattern, places[matches]


def _sieves(patterns: Sequence[Pattern]) -> Iterator[tuple[str, Sequence[Pattern]]]:
    """Several, where the engine finds one too large or a group's name repeated."""
    # The line end closes a comment in a pattern that has turned on (?x).
    sieve = "|".join(f"(?i:{_without_word_edges(each.source)}(?x)\n)" for each in patterns)
    if not _refusal(sieve):
        yield sieve, patterns
    elif len(patterns) == 1:
        yield "", patterns
    else:
        half = len(patterns) // 2
        yield from _sieves(patterns[:half])
        yield from _sieves(patterns[half:])


def _without_word_edges(source: str) -> str:
    """They put the engine on its slow path for any text that is not ASCII."""
    return _ESCAPE.sub(lambda escape: "(?:)" if _WORD_EDGE.match(escape[0]) else escape[0], source)


def _refusal(expression: str) -> str | None:
    try:
        pl.Series([""]).str.contains(expression)
    except pl.exceptions.ComputeError as error:
        cause = str(error).partition("\n\nThis error")[0].rpartition("error: ")[2]
        return cause.strip().rstrip(".")
    return None
