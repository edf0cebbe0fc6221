"""A comment's sentences, with their places in UTF-16 units."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_END = re.compile(r"""[.!?…]["'”’)\]]{0,3}\s+|\n\s*""")


class Sentence(NamedTuple):
    text: str
    begin: int
    end: int


def sentences(text: str) -> Iterator[Sentence]:
    """They cover the whole text: spaces go with the sentence before them."""
    start = begin = 0
    for stop in (*(found.end() for found in _END.finditer(text)), len(text)):
        if (sentence := text[start:stop]).strip():
            end = begin + utf16_length(sentence)
            yield Sentence(sentence, begin, end)
            start, begin = stop, end


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
