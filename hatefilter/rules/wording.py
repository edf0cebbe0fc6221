"""The ways in which a text can be read: as written, and with its disguises undone."""

import string
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.series import series_of
from hatefilter.text.clean.codes import SIGN
from hatefilter.text.clean.lookalikes import HOLDS_EMOJI_LETTER
from hatefilter.text.normalise import clean, normalise
from hatefilter.text.repair.letters import HashSet
from hatefilter.text.sequences import Mask, Rows
from hatefilter.text.vocabulary import Vocabulary
from hatefilter.text.words import WordResolver

_MAY_HOLD_ODD_LINK = r"(?:[/／]|www\.)[^ ]*{0}|{0}[^ ]*[/／]".format(
    r"(?:[^\x20-\x7e\s…]|&#|[<|~`])"
)
# Markdown's emphasis around whole words, which the model reads past but a phrase would not.
_EMPHASIS = r"(^|[ (\"'])[*_~]+|[*_~]+([ )\"'.,!?:;]|$)"

_PUNCTUATION = ".,!?:;\"'()"
_ODD = "|".join(
    (
        r"[a-z][^a-z'.,/:?-]+[a-z]|[a-z][0-9$@]|[0-9$][a-z]",  # signs or digits among letters
        r"[[\p{Latin}\x{300}-\x{36f}]--a-z]",  # accents
        *(letter * 3 for letter in string.ascii_lowercase),
        SIGN,
        HOLDS_EMOJI_LETTER.pattern,
    )
)
_MAY_BE_SEVERAL_WORDS = "[a-z]{10}|[^a-z]"
_NAME_OR_QUANTITY = r"^@\w*_\w*$|^@[a-z]{3,}\d{2,}$|^\$\d[\d.,]*[a-z]$"
_SHORTEST_PART = 4
_CACHED_CHUNKS, _LONGEST_CACHED = 1 << 15, 64
# A slip in a shorter word too often gives another real one: "ode" is no "doe".
_SHORTEST_MISSPELT = 5


class Wordings(NamedTuple):
    """All texts as written, and then such other readings of them as differ."""

    texts: pl.Series
    lowered: pl.Series
    owners: Rows  # the text that each is a reading of

    @classmethod
    def as_written(cls, texts: Sequence[str] | pl.Series) -> "Wordings":
        written = series_of(texts)
        return cls(written, written.str.to_lowercase(), np.arange(len(texts)))


def without_styles(texts: Sequence[str]) -> list[str]:
    """With plain letters and quote marks for their typographic forms."""
    return clean(series_of(texts)).to_list()


class Reworder:
    """Safe to share between threads. It knows the `sought` words besides the model's.

    Repairs are slow, so they are tried only on words that look odd or resemble a sought one.
    """

    def __init__(self, vocabulary: Vocabulary, sought: Iterable[str]) -> None:
        words = sorted(set(sought))
        known = [*vocabulary.words, *(word for word in words if word not in vocabulary.ids)]
        self._resolver = WordResolver(Vocabulary(known, vocabulary.pieces))
        self._cached = lru_cache(_CACHED_CHUNKS)(self._resolver.undisguise)
        self._is_unknown = ~pl.first().is_in(_listed(known))
        # As hashes, since polars would build a set of these many words anew for each batch.
        self._sought, self._slips = _hashes(words), _hashes(chain.from_iterable(map(_slips, words)))
        self._parts = _listed(word for word in words if len(word) >= _SHORTEST_PART)

    def plain(self, texts: Sequence[str]) -> list[str]:
        return self._plain(normalise(series_of(texts))).to_list()

    def _plain(self, normal: pl.Series) -> pl.Series:
        plain = self._undisguised(normal)
        rows = plain.str.contains_any(["*", "_", "~"]).arg_true()
        if rows.is_empty():
            return plain
        # Twice, since one space may part a closing mark from an opening one.
        bare = plain.gather(rows).str.replace_all(_EMPHASIS, "$1$2")
        return plain.scatter(rows, bare.str.replace_all(_EMPHASIS, "$1$2"))

    def wordings(
        self, texts: Sequence[str] | pl.Series, normal: pl.Series | None = None
    ) -> Wordings:
        written, lowered, rows = Wordings.as_written(texts)
        plain = self._plain(normalise(written) if normal is None else normal)
        differs = plain != lowered
        # The plain reading has lost its links, and these can be disguised too.
        linking = written.str.contains(_MAY_HOLD_ODD_LINK)
        linked = written.filter(linking)
        shown = clean(linked)
        is_new = shown != linked
        plain, shown = plain.filter(differs), shown.filter(is_new)
        return Wordings(
            pl.concat([written, plain, shown], rechunk=True),
            pl.concat([lowered, plain, shown.str.to_lowercase()], rechunk=True),
            np.concatenate(
                [rows, rows[differs.to_numpy()], rows[linking.to_numpy()][is_new.to_numpy()]]
            ),
        )

    def _undisguised(self, texts: pl.Series) -> pl.Series:
        """Normalised texts with their words repaired, and single spaces between them."""
        split = texts.str.split(" ")
        chunks = split.explode()
        places = self._suspect_places(chunks)
        suspects = chunks.gather(places).to_list()
        repairs = {chunk: self._repaired(chunk) for chunk in set(suspects)}
        if changed := [at for at, chunk in enumerate(suspects) if repairs[chunk] != chunk]:
            chunks = chunks.scatter(places[changed], [repairs[suspects[at]] for at in changed])
            owners = np.repeat(np.arange(len(texts)), split.list.len().to_numpy())
            rows = np.unique(owners[places[changed]])
            texts = texts.clone().scatter(rows, _joined(chunks, owners, rows))
        return texts.str.replace_all("  +", " ").str.strip_chars(" ")

    def _repaired(self, chunk: str) -> str:
        return (self._cached if len(chunk) <= _LONGEST_CACHED else self._resolver.undisguise)(chunk)

    def _suspect_places(self, chunks: pl.Series) -> NDArray[np.uint32]:
        frame = pl.DataFrame(
            {
                "bare": chunks.str.strip_chars(_PUNCTUATION),
                "place": np.arange(len(chunks), dtype=np.uint32),
            }
        )
        unknown, places = frame.filter(self._is_unknown)
        return places.to_numpy().compress(self._are_suspect(unknown))

    def _are_suspect(self, words: pl.Series) -> Mask:
        word = pl.first()
        lettered = word.str.replace("@", "a", literal=True)  # or else it is a handle
        is_odd = word.str.contains(_ODD) & ~word.str.contains(_NAME_OR_QUANTITY)
        is_glued = word.str.contains(_MAY_BE_SEVERAL_WORDS) & lettered.str.contains_any(self._parts)
        suspect, whole, *near = words.to_frame().select(
            suspect=is_odd | is_glued,
            whole=word.hash(),
            lettered=lettered.hash(),
            beheaded=word.str.slice(1).hash(),
            curtailed=word.str.head(-1).hash(),
        )
        tests = [suspect.to_numpy(), self._slips.holds(whole.to_numpy())]
        tests += [self._sought.holds(each.to_numpy()) for each in near]
        return np.asarray(np.any(tests, axis=0))


def _slips(word: str) -> Iterator[str]:
    """With a letter doubled, or swapped with the next."""
    if len(word) >= _SHORTEST_MISSPELT:
        for at in range(len(word) - 1):
            yield word[: at + 1] + word[at:]
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _joined(chunks: pl.Series, owners: Rows, rows: Rows) -> pl.Series:
    frame = pl.DataFrame({"row": owners, "chunk": chunks}).filter(np.isin(owners, rows))
    return frame.group_by("row", maintain_order=True).agg("chunk")["chunk"].list.join(" ")


def _listed(words: Iterable[str]) -> pl.Expr:
    return pl.lit(pl.Series(list(words), dtype=pl.String)).implode()


def _hashes(words: Iterable[str]) -> HashSet:
    return HashSet(pl.Series(words, dtype=pl.String).hash().to_numpy())
