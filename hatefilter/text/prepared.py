"""Let the search for rules and the tokenizer share one normalising of a batch."""

from collections.abc import Mapping, Sequence

import polars as pl

from hatefilter.text import NORMALISER_VERSION
from hatefilter.text.normalise import normalise, to_series


class Prepared(list[str]):
    """Texts as written, which carry their normalised form. They must not be changed in place."""

    def __init__(self, texts: Sequence[str], normal: pl.Series | None = None) -> None:
        super().__init__(texts)
        self.normal = normalise(to_series(texts)) if normal is None else normal

    def with_changed(self, changes: Mapping[int, str]) -> "Prepared":
        if not changes:
            return self
        rows = sorted(changes)
        normal = self.normal.clone().scatter(rows, Prepared([changes[row] for row in rows]).normal)
        return Prepared([changes.get(row, text) for row, text in enumerate(self)], normal)


def normalised(texts: Sequence[str], version: int = NORMALISER_VERSION) -> pl.Series:
    if isinstance(texts, Prepared) and version == NORMALISER_VERSION:
        return texts.normal
    return normalise(to_series(texts), version)
