"""Text as a transformer reads it: with emoji by name, and without filler that would drown it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from hatefilter.text.parts import EMOJI, split_parts
from hatefilter.text.repair.letters import LONGEST_SPLIT_WORD

_EMOJI = re.compile(EMOJI)
_ADDRESS = re.compile(r"@user|^rt\b")

_SIGN = rf"(?:_|(?!{EMOJI})[^\w\s])"
_RUN_OF_SIGNS = re.compile(rf"({_SIGN}{{3}}){_SIGN}+")
_LONGEST_WORD = 24
_MOST_JOINED = 3  # as in "mother-in-law"
_MOST_OF_ONE_EMOJI, _LONGEST_RUN = 3, 4


def spoken(normalised: str) -> str:
    return name_emoji(" ".join(_ADDRESS.sub(" ", normalised).split()).strip(" :"))


def name_emoji(text: str) -> str:
    return _EMOJI.sub(lambda emoji: f" {unicodedata.name(emoji[0], 'symbol').lower()} ", text)


def words_without_filler(normalised: str) -> list[str]:
    """Of English. Ordinary text keeps its words and their punctuation. Each emoji is a word."""
    return _without_floods(word for chunk in _chunks(normalised) for word in _words_in(chunk))


def without_filler(normalised: str) -> str:
    """In any script, so long runs of letters stay."""
    return " ".join(_without_floods(_chunks(normalised)))


def _chunks(normalised: str) -> list[str]:
    return _EMOJI.sub(r" \g<0> ", _RUN_OF_SIGNS.sub(r"\1", normalised)).split()


def _without_floods(found: Iterable[str]) -> list[str]:
    words: list[str] = []
    seen: Counter[str] = Counter()
    run = 0  # of emoji and lone marks
    for word in found:
        if any(map(str.isalnum, word)):
            run = 0
        elif run == _LONGEST_RUN or (_EMOJI.match(word) and seen[word] == _MOST_OF_ONE_EMOJI):
            continue
        else:
            run += 1
            seen[word] += 1
        words.append(word)
    return words


def _words_in(chunk: str) -> list[str]:
    parts = split_parts(chunk)
    if parts and len(chunk) <= _LONGEST_WORD and sum(map(str.isalpha, parts)) <= _MOST_JOINED:
        return [chunk]
    # The BiLSTM reads nothing of a longer word either.
    return [part if len(part) <= LONGEST_SPLIT_WORD else part[:_LONGEST_WORD] for part in parts]
