"""The tokens that a model knows, and their row numbers in its embedding table."""

from functools import cached_property
from itertools import count

import msgspec

PAD, OTHER, NUMBER = SPECIAL_TOKENS = ("<pad>", "<other>", "<number>")
CONTINUATION = "##"
# A piece that can begin a word is written "walk##", apart from the whole word "walk".
BEGINNING = "{}##"


class Vocabulary(msgspec.Struct, frozen=True, dict=True):
    """The content of `vocab.json`. Both lists run from common to rare."""

    words: list[str]
    pieces: list[str]

    @cached_property
    def tokens(self) -> list[str]:
        return [*SPECIAL_TOKENS, *self.words, *self.pieces]

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.tokens, count()))
