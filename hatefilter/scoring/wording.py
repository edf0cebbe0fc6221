"""The ways in which a text can be read: as written, and with its disguises undone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text.normalise import clean
from hatefilter.text.normalise import to_series as to_series
from hatefilter.text.prepared import Prepared as Prepared
from hatefilter.text.undisguising import Undisguiser
from hatefilter.text.vocabulary import Vocabulary

_MAY_HOLD_ODD_LINK = r"(?:[/／]|www\.)[^ ]*{0}|{0}[^ ]*[/／]".format(
    r"(?:[^\x20-\x7e\s…]|&#|[<|~`])"
)
# Markdown's emphasis around whole words, which the model reads past but a phrase would not.
_EMPHASIS = r"(^|[ (\"'])[*_~]+|[*_~]+([ )\"'.,!?:;]|$)"


class Wordings(NamedTuple):
    """All texts as written, and then such other readings of them as differ."""

    texts: pl.Series
    lowered: pl.Series
    owners: NDArray[np.int64]  # the text that each is a reading of

    @classmethod
    def as_written(cls, texts: Sequence[str]) -> "Wordings":
        written = to_series(texts)
        return cls(written, written.str.to_lowercase(), np.arange(len(texts)))


class Reworder:
    """Safe to share between threads. It knows the `sought` words besides the model's."""

    def __init__(self, vocabulary: Vocabulary, sought: Iterable[str]) -> None:
        self._undisguiser = Undisguiser(vocabulary, sought)

    def plain(self, texts: Sequence[str]) -> list[str]:
        return self._plain(texts).to_list()

    def _plain(self, texts: Sequence[str]) -> pl.Series:
        plain = self._undisguiser.plain(texts)
        rows = plain.str.contains_any(["*", "_", "~"]).arg_true()
        if rows.is_empty():
            return plain
        # Twice, since one space may part a closing mark from an opening one.
        bare = plain.gather(rows).str.replace_all(_EMPHASIS, "$1$2")
        return plain.scatter(rows, bare.str.replace_all(_EMPHASIS, "$1$2"))

    def wordings(self, texts: Sequence[str]) -> Wordings:
        written, lowered, rows = Wordings.as_written(texts)
        plain = self._plain(texts)
        differs = plain != lowered
        # The plain reading has lost its links, and these can be disguised too.
        linking = written.str.contains(_MAY_HOLD_ODD_LINK)
        shown = clean(written.filter(linking))
        is_new = shown != written.filter(linking)
        plain, shown = plain.filter(differs), shown.filter(is_new)
        return Wordings(
            pl.concat([written, plain, shown], rechunk=True),
            pl.concat([lowered, plain, shown.str.to_lowercase()], rechunk=True),
            np.concatenate(
                [rows, rows[differs.to_numpy()], rows[linking.to_numpy()][is_new.to_numpy()]]
            ),
        )


def without_styles(texts: Sequence[str]) -> list[str]:
    """With plain letters and quote marks for their typographic forms."""
    return clean(to_series(texts)).to_list()
