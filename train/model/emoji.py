"""BERT's vocabulary has no emoji, so transformers read their Unicode names instead."""

import re
import unicodedata

from hatefilter.text.parts import EMOJI

_EMOJI = re.compile(EMOJI)


def name_emoji(text: str) -> str:
    return _EMOJI.sub(lambda emoji: f" {unicodedata.name(emoji[0], 'symbol').lower()} ", text)
