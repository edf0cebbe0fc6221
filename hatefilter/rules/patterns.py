"""Regular expressions, on polars' engine, whose time is linear in the text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
import polars as pl

from hatefilter.rules.phrases import places_holding
from hatefilter.rules.wording import Wordings
from hatefilter.scoring.explain import Place
from hatefilter.series import series_of
from hatefilter.text.sequences import Rows

_MARK = "\ufdd1"  # a noncharacter
_FEW_TEXTS = 1024

_ESCAPE = r"\\(?:b\{[a-z-]+\}|[pPxuU]\{[^}]*\}|[pP].|x..|u.{4}|U.{8}|.)"
_TOKEN = re.compile(rf"{_ESCAPE}|\[\^?\]?|\(\?[^:)>]*[:)>]|(?:[?*+]|\{{[^}}]*\}})\??|.", re.DOTALL)
_IN_CLASS = re.compile(r"\\.|\[\^?\]?|.", re.DOTALL)
_FREE_SPACING = re.compile(r"\(\?[a-zA-Z-]*x[a-zA-Z-]*[:)]")
_AT_LEAST_ONCE = re.compile(r"\+|\{\s*[1-9]")
_WORD_EDGE = re.compile(r"\\[bB<>]")
_WORD = re.compile(r"[^\W\d_]{2,}")
_TELLING = 3  # shorter clues are in most texts
_LONGEST_CLUE = 64  # the search for clues is built in time by the square of their length
_ANY = ("",)  # every text holds the empty string


@dataclass(frozen=True)
class Pattern:
    source: str

    def among(self, texts: pl.Series, places: Rows) -> Rows:
        """Those of the places whose texts it matches."""
        return places.compress(texts.gather(places).str.contains(f"(?i){self.source}").to_numpy())

    def without_word_edges(self) -> "Pattern":
        return Pattern(without_word_edges(self.source))

    def places(self, texts: Sequence[str]) -> list[list[Place]]:
        marked = (
            series_of(texts)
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

    def search(self, wordings: Wordings) -> Iterator[tuple[Pattern, Rows]]:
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


@dataclass
class _Alternatives:
    ended: list[str] = field(default_factory=list)  # the clues of its earlier branches
    needs: list[tuple[str, ...]] = field(default_factory=list)  # this branch needs one from each
    run: str = ""

    def end_run(self) -> None:
        self.needs.append((self.run[:_LONGEST_CLUE],))
        self.run = ""

    def end_branch(self) -> tuple[str, ...]:
        self.end_run()
        self.ended += max(self.needs, key=lambda choices: min(map(len, choices)))
        self.needs = []
        return tuple(self.ended)


def clues(pattern: str) -> list[tuple[str, ...]]:
    """Sets of lower-case strings. Every match holds one from each set."""
    if _FREE_SPACING.search(pattern):
        return []
    groups = [_Alternatives()]
    for token, repeat in _items(pattern):
        group, is_needed = groups[-1], not repeat or _AT_LEAST_ONCE.match(repeat)
        if letter := _literal(token):
            group.run += letter if is_needed else ""
            if repeat:
                group.end_run()
        elif token == "|":
            group.end_branch()
        elif token == ")":
            choices = groups.pop().end_branch()
            groups[-1].needs.append(choices if is_needed else _ANY)
        else:
            group.end_run()
            if token.startswith("(") and not token.endswith(")"):
                groups.append(_Alternatives())
    whole = groups[0]
    needs = [whole.end_branch()] if whole.ended else [*whole.needs, (whole.run[:_LONGEST_CLUE],)]
    needs = [choices for choices in needs if all(choices)]
    return [choices for choices in needs if min(map(len, choices)) >= _TELLING] or needs


def spelt_words(pattern: str) -> set[str]:
    """`nitros?` spells two."""
    letters = [(_literal(token) or " ", repeat) for token, repeat in _items(pattern)]
    with_optional = "".join(letter for letter, _ in letters)
    without = "".join(
        letter * (not repeat.startswith(("?", "*")) or letter == " ") for letter, repeat in letters
    )
    return set(_WORD.findall(f"{with_optional} {without}"))


def without_word_edges(pattern: str) -> str:
    """It matches all that the pattern does, and perhaps more."""
    return re.sub(_ESCAPE, lambda each: "(?:)" if _WORD_EDGE.match(each[0]) else each[0], pattern)


def _items(pattern: str) -> Iterator[tuple[str, str]]:
    """Each token, with the sign that repeats it. A class is one token; several signs count as *."""
    last, repeat, at = "(?)", "", 0
    while token := _TOKEN.match(pattern, at):
        at, depth = token.end(), int(token[0].startswith("["))
        while depth and (inner := _IN_CLASS.match(pattern, at)):
            at, depth = inner.end(), depth + inner[0].startswith("[") - (inner[0] == "]")
        if token[0].startswith(("?", "*", "+", "{")):
            repeat = "*" if repeat else token[0]
        else:
            yield last, repeat
            last, repeat = token[0], ""
    yield last, repeat


def _literal(token: str) -> str | None:
    """Its one character, if that stands for itself and has one lower case."""
    if len(token) == 2 and token[0] == "\\" and not token[1].isalnum() and token[1] not in "<>":
        return token[1]
    if len(token) > 1 or token in "()[|.^$":
        return None
    lower = token.lower()
    return lower if len(lower) == 1 and lower == token.casefold() != "σ" else None
