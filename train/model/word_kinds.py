"""What kind of word each token is: a group's name, a slur, a word of violence and so on.

Most such words are too rare for a network to learn one by one, and static BE hardly tells a slur
from any other rare word. The kinds are inputs in training, and fold into the table with the rest.
"""

import tomllib

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text.vocabulary import BEGINNING, SPECIAL_TOKENS, Vocabulary
from train.data.labels import LABELS

KINDS = {
    kind: words.split()
    for kind, words in tomllib.loads((LABELS / "words.toml").read_text(encoding="utf-8")).items()
}
# Hate is about a group, so it has a word of one of these kinds, or else a very rare one.
ABOUT_GROUPS = ("group", "slur", "double", "place", "atrocity")


def with_words_of_kinds(
    vocabulary: Vocabulary, table: NDArray[np.float32]
) -> tuple[Vocabulary, NDArray[np.float32]]:
    """A word that was too rare takes the row of the piece that spells it, or its kind's mean."""
    ids = vocabulary.ids
    added: dict[str, NDArray[np.float32]] = {}
    for words, is_of_kind in zip(KINDS.values(), kind_columns(vocabulary).T, strict=True):
        mean = table[is_of_kind > 0].mean(axis=0) if is_of_kind.any() else table.mean(axis=0)
        for word in words:
            if word not in ids:
                piece = ids.get(BEGINNING.format(word))
                added.setdefault(word, table[piece] if piece else mean)
    first_piece = len(SPECIAL_TOKENS) + len(vocabulary.words)
    table = np.insert(table, first_piece, list(added.values()), axis=0)
    return Vocabulary([*vocabulary.words, *added], vocabulary.pieces), table


def kind_columns(vocabulary: Vocabulary) -> NDArray[np.float32]:
    """A row for each token, with a 1 for each of its kinds."""
    tokens = pl.Series(vocabulary.tokens)
    return np.stack([tokens.is_in(words) for words in KINDS.values()], axis=1).astype(np.float32)


def has_kind(texts: pl.Expr, *kinds: str) -> pl.Expr:
    wanted = [word for kind in kinds for word in KINDS[kind]]
    words = texts.str.to_lowercase().str.extract_all("[a-z]+")
    return words.list.eval(pl.element().is_in(wanted)).list.any()
