"""The transformer alone scores other languages, on the scale of the English scores."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.bundle import Config, OperatingPoint
from hatefilter.scoring.language import languages_of
from hatefilter.scoring.outputs import HATE, TRANSFORMER_OUTPUTS
from hatefilter.scoring.transformer import Transformer, log_odds_of, sigmoid
from hatefilter.text.sequences import Mask, Rows
from hatefilter.text.spoken import without_filler
from hatefilter.text.tokenizer import Tokenized

Modes = Mapping[str, OperatingPoint]


class Scale:
    """Turns log-odds into scores, so that each mode's threshold falls on its English one.

    So one score means the same in every language, and what reads scores need know no languages.
    """

    def __init__(self, own: Modes, english: Modes) -> None:
        pairs = [(own[mode].threshold, english[mode].threshold) for mode in own if mode in english]
        self._own, self._english = log_odds_of(np.array(sorted(pairs) or [(0.5, 0.5)])).T

    def __call__(self, log_odds: float) -> float:
        return float(sigmoid(log_odds + np.interp(log_odds, self._own, self._english - self._own)))


Scales = Mapping[str, Mapping[str, Scale]]  # by language, then by each output that it offers


def scales_of(config: Config, recheck: bool) -> Scales:
    """The English thresholds for hate are those with the `recheck`, or those without."""
    return {
        name: {
            HATE: Scale(own.modes, config.hate_modes(recheck)),
            **{harm: Scale(modes, config.harm_modes(harm)) for harm, modes in own.harms.items()},
        }
        for name, own in config.languages.items()
    }


class ForeignTexts:
    """Those of a batch that are not English. The transformer reads each at most once."""

    def __init__(
        self,
        texts: Tokenized,
        mask: Mask,
        hold_english: Callable[[Tokenized], Mask],
        scales: Scales,
        transformer: Callable[[], Transformer],
    ) -> None:
        """`texts` are the whole batch. Without `scales`, no other language is read."""
        self.mask, self._scales, self._transformer = mask, scales, transformer
        rows, normal = np.flatnonzero(mask), texts.normal
        found = zip(rows.tolist(), languages_of(normal[rows]), strict=True) if scales else ()
        # A supported language is read whatever else the text holds.
        self._readable = {row: names for row, names in found if scales.keys() & names}
        readings = self.read(normal[row] for row in self._readable)
        self.log_odds = dict(zip(self._readable, readings, strict=True))
        # Without English in a text, the BiLSTM's score is noise beside the transformer's.
        self.for_bilstm = np.ones_like(mask)
        if len(rows := np.array([*self._readable], np.intp)):
            self.for_bilstm[rows] = hold_english(texts.take(rows))

    def take(self, rows: Rows) -> "ForeignTexts":
        taken = copy(self)
        taken.mask, taken.for_bilstm = self.mask[rows], self.for_bilstm[rows]
        read = {at: row for at, row in enumerate(rows.tolist()) if row in self._readable}
        taken._readable = {at: self._readable[row] for at, row in read.items()}
        taken.log_odds = {at: self.log_odds[row] for at, row in read.items()}
        return taken

    def read(self, normalised: Iterable[str]) -> list[NDArray[np.float32]]:
        texts = list(map(without_filler, normalised))
        return self._transformer().log_odds_of_each(texts) if texts else []

    def unread(self) -> Mask:
        """Which texts hold an unsupported language."""
        mask = self.mask.copy()
        for row, names in self._readable.items():
            mask[row] = not self._scales.keys() >= {*names}
        return mask

    def lacking(self, harm: str) -> Mask:
        """Which texts hold a supported language that does not offer this harm."""
        mask = np.zeros_like(self.mask)
        for row, names in self._readable.items():
            mask[row] = any(harm not in self._scales[name] for name in self._scales.keys() & names)
        return mask

    def scores(self, output: str) -> NDArray[np.float32]:
        """For each text, the highest by any of its languages; 0 if none offers this output."""
        scores, column = np.zeros(len(self.mask), np.float32), TRANSFORMER_OUTPUTS.index(output)
        for row, log_odds in self.log_odds.items():
            offers = (self._scales.get(name, {}) for name in self._readable[row])
            scaled = (each[output](float(log_odds[column])) for each in offers if output in each)
            scores[row] = max(scaled, default=0)
        return scores
