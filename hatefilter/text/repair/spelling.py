"""Find the known word behind a disguised or misspelt one.

A repair counts only when it gives a word of the vocabulary, so `b2b` or `mp3` stay as they are.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice, product

from hatefilter.text.repair.segmenting import LONGEST_WORD

_STAND_INS = {
    **{"0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "t", "8": "b", "9": "g"},
    **{"@": "a", "$": "s", "!": "i", "|": "il", "+": "t", "*": "uiaeocghst"},
}
_FIRST_READING = str.maketrans({sign: letters[0] for sign, letters in _STAND_INS.items()})
_AMBIGUOUS = frozenset(sign for sign, letters in _STAND_INS.items() if len(letters) > 1)
LONGEST_READING = 2 * LONGEST_WORD
_MOST_READINGS = 128
_SHORTEST_SWAP = 3
_ACCENTS = re.compile("[\u0300-\u036f]")
_STRETCH = re.compile(r"([a-z])\1{2,}")
_REPEAT = re.compile(r"([a-z])\1+")
_LATIN = re.compile("[a-z]")
_DIGIT = re.compile("[0-9]")
# Prices, ordinals, times and measures: "$5k", "4th", "5am", "70s".
_QUANTITY = re.compile(
    r"\$\d+[a-z]{0,2}|\d+(?:st|nd|rd|th|[ap]m|[kmxg]|[kmg][bg]|ft|hrs?|yrs?)|\d+0s"
)


def strip_accents(word: str) -> str:
    """Remove accents from Latin letters; other scripts need theirs."""
    if word.isascii():
        return word
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return bare if _LATIN.search(bare) else word


def is_stretched(word: str) -> bool:
    return len(set(word)) > 1 and _STRETCH.search(word) is not None


class Speller:
    def __init__(self, words: Sequence[str], wary: bool) -> None:
        """`words` run from common to rare; of several readings the commonest wins.

        A `wary` speller sees no slip in a word that has digits for letters.
        """
        self._wary = wary
        self.ranks = dict(zip(reversed(words), reversed(range(len(words))), strict=True))

    def repair(self, word: str) -> str | None:
        if word.isalpha():
            return word if word in self.ranks else self._respelt(word)
        if not _LATIN.search(word) or _QUANTITY.fullmatch(word):
            return None
        start = word[:LONGEST_READING]
        readings = [start.translate(_FIRST_READING)]
        if not _AMBIGUOUS.isdisjoint(start):
            choices = map(_STAND_INS.get, start, start)
            readings = list(map("".join, islice(product(*choices), _MOST_READINGS)))
        if known := self._commonest(readings):
            return known
        # An age or a code may lie two repairs from a slur by chance.
        if self._wary and _DIGIT.search(word) and not is_stretched(readings[0]):
            return None
        return self._respelt(readings[0])

    def _respelt(self, word: str) -> str | None:
        # Neither repair changes which letters a word has, and that rules most words out.
        if hash(frozenset(word)) not in self._letter_sets:
            return None
        return self._commonest(_unstretched(word)) or self._commonest(_swapped(word))

    @cached_property
    def _letter_sets(self) -> set[int]:
        return set(map(hash, map(frozenset, self.ranks)))

    def _commonest(self, candidates: Iterable[str]) -> str | None:
        known = self.ranks.keys() & candidates
        return min(known, key=self.ranks.__getitem__) if known else None


def _unstretched(word: str) -> Iterable[str]:
    """Each run of three or more as one letter or two; failing such runs, each pair as one."""
    if not _REPEAT.search(word):
        return ()
    pieces = (_STRETCH if _STRETCH.search(word) else _REPEAT).split(word)
    choices = [(piece, piece * 2) if index % 2 else (piece,) for index, piece in enumerate(pieces)]
    return map("".join, islice(product(*choices), _MOST_READINGS))


def _swapped(word: str) -> list[str]:
    if not _SHORTEST_SWAP <= len(word) <= LONGEST_WORD:
        return []
    return [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
