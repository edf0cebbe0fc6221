"""The words of many texts, and the short runs of letters in each, as arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.text.sequences import Rows

SLOT_BITS = 18
LONGEST_RUN = 5
# Handles, tags, emoji names, words with digits, and whatever else is no letter.
_NO_WORD = r"(?:^| )(?:[@#]|/?[ru]/)[!-~]+|:[a-z_-]+:|[a-z]*[0-9][a-z0-9]*|[^\p{L}\p{M}' ]|\x{fe0f}"
_SPACE, _APOSTROPHE, _NEXT_TEXT = map(ord, " '\n")
_PRIME, _SCATTER = np.uint32(1_000_003), np.uint32(2_654_435_761)
_POWERS = np.cumprod(np.full(64, _PRIME), dtype=np.uint32)
# Greek begins here, and of what follows only Vietnamese letters are Latin.
_OTHER_SCRIPTS, _VIETNAMESE = 0x370, 0x1E
_BLOCK_BITS, _EAST_ASIAN = 7, 0x3040


@dataclass(frozen=True)
class Words:
    codes: NDArray[np.uint32]  # each word's code points, between two spaces of its own
    starts: Rows
    owners: Rows  # for each code point, its word
    rows: Rows  # for each word, its text

    @classmethod
    def of(cls, normalised: pl.Series) -> Self:
        joined = normalised.str.replace_all(_NO_WORD, " ").str.join("\n").item()
        codes = np.frombuffer(f" {joined} ".encode("utf-32-le"), np.uint32)
        is_letter = codes > _APOSTROPHE
        is_letter[1:-1] |= (codes[1:-1] == _APOSTROPHE) & is_letter[:-2] & is_letter[2:]
        edges = np.flatnonzero(is_letter[1:] != is_letter[:-1])
        before, lengths = edges[::2], edges[1::2] - edges[::2] + 2
        starts, owners = lengths.cumsum() - lengths, np.arange(len(lengths)).repeat(lengths)
        spaced = codes[(before - starts)[owners] + np.arange(len(owners))]
        spaced[starts] = spaced[starts + lengths - 1] = _SPACE
        rows = np.flatnonzero(codes == _NEXT_TEXT).searchsorted(before, side="right")
        return cls(spaced, starts, owners, rows)

    def __len__(self) -> int:
        return len(self.starts)

    def slots(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """Hashes: for each word, its own; and by length, of the run that ends at each code point.

        Slot 0 stands for a run that would begin before its word.
        """
        codes, offsets = self.codes, np.arange(len(self.codes)) - self.starts[self.owners]
        whole = np.add.reduceat(codes * _POWERS.take(offsets, mode="clip"), self.starts)
        runs, hashes = np.empty((LONGEST_RUN - 1, len(codes)), np.uint32), codes.copy()
        for back, slots in enumerate(runs, 1):
            hashes[back:] += codes[:-back] * _POWERS[back]
            np.multiply(_slot(hashes), offsets >= back, out=slots)
        return _slot(whole.astype(np.uint32)), runs

    def are_latin(self) -> NDArray[np.bool_]:
        highest = np.maximum.reduceat(self.codes, self.starts)
        return np.asarray((highest < _OTHER_SCRIPTS) | (highest >> 8 == _VIETNAMESE))

    def in_other_scripts(self) -> Rows:
        """For each word, as how many words of another script than Latin it counts.

        Faces are drawn with letters too, but seldom with two different ones of one script.
        """
        places = np.flatnonzero(self.codes >= _OTHER_SCRIPTS)
        letters, following = self.codes[places], self.codes[places + 1]
        is_unspaced = (letters >= _EAST_ASIAN) & (following >= _EAST_ASIAN)
        is_kin = (letters >> _BLOCK_BITS == following >> _BLOCK_BITS) | is_unspaced
        is_pair = is_kin & (letters != following) & (letters >> 8 != _VIETNAMESE)
        pairs, unspaced = (
            np.bincount(self.owners[places[chosen]], minlength=len(self))
            for chosen in (is_pair, is_pair & is_unspaced)
        )
        return np.maximum(pairs > 0, unspaced // 2)


def _slot(hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return hashes * _SCATTER >> np.uint32(32 - SLOT_BITS)
