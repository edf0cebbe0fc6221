"""Text as a transformer reads it. Its vocabulary has no emoji, so it gets their Unicode names."""

import re
import unicodedata
from collections import Counter

from hatefilter.text.parts import EMOJI

_EMOJI = re.compile(EMOJI)
_ADDRESS = re.compile(r"@user|^rt\b")
# Each name is several tokens, so a flood of them would drown the words.
_MOST_REPEATS = 3


def spoken(normalised: str) -> str:
    return name_emoji(" ".join(_ADDRESS.sub(" ", normalised).split()).strip(" :"))


def name_emoji(text: str) -> str:
    return _EMOJI.sub(lambda emoji: f" {unicodedata.name(emoji[0], 'symbol').lower()} ", text)


def without_emoji_floods(text: str) -> str:
    seen: Counter[str] = Counter()

    def thin(emoji: re.Match[str]) -> str:
        seen[emoji[0]] += 1
        return emoji[0] if seen[emoji[0]] <= _MOST_REPEATS else " "

    return _EMOJI.sub(thin, text)
