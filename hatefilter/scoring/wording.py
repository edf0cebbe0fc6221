"""The ways in which a text can be read: as written, and with its disguises undone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text.normalise import clean, to_series
from hatefilter.text.undisguising import Undisguiser
from hatefilter.text.vocabulary import Vocabulary

_MAY_HOLD_LINK = r"[/／]|www\."


class Wordings(NamedTuple):
    """All texts as written, and then such other readings of them as differ."""

    texts: pl.Series
    owners: NDArray[np.int64]  # the text that each is a reading of

    @classmethod
    def as_written(cls, texts: Sequence[str]) -> "Wordings":
        return cls(to_series(texts), np.arange(len(texts)))


class Reworder:
    """Safe to share between threads. It knows the `sought` words besides the model's."""

    def __init__(self, vocabulary: Vocabulary, sought: Iterable[str]) -> None:
        self._undisguiser = Undisguiser(vocabulary, sought)

    def plain(self, texts: Sequence[str]) -> list[str]:
        return self._undisguiser.plain(to_series(texts)).to_list()

    def wordings(self, texts: Sequence[str]) -> Wordings:
        written, rows = Wordings.as_written(texts)
        plain = self._undisguiser.plain(written)
        differs = plain != written.str.to_lowercase()
        # The plain reading has lost its links, and these can be disguised too.
        linking = written.str.contains(_MAY_HOLD_LINK)
        shown = clean(written.filter(linking))
        is_new = shown != written.filter(linking)
        return Wordings(
            pl.concat([written, plain.filter(differs), shown.filter(is_new)], rechunk=True),
            np.concatenate(
                [rows, rows[differs.to_numpy()], rows[linking.to_numpy()][is_new.to_numpy()]]
            ),
        )


def without_styles(texts: Sequence[str]) -> list[str]:
    """With plain letters and quote marks for their typographic forms."""
    return clean(to_series(texts)).to_list()
