"""Text as a transformer reads it. Its vocabulary has no emoji, so it gets their Unicode names."""

import re
import unicodedata

from hatefilter.text.parts import EMOJI

_EMOJI = re.compile(EMOJI)
_ADDRESS = re.compile(r"@user|^rt\b")


def spoken(normalised: str) -> str:
    return name_emoji(" ".join(_ADDRESS.sub(" ", normalised).split()).strip(" :"))


def name_emoji(text: str) -> str:
    return _EMOJI.sub(lambda emoji: f" {unicodedata.name(emoji[0], 'symbol').lower()} ", text)
