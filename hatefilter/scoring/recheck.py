"""A transformer's second opinion on the texts that a BiLSTM scores high."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.bundle import RECHECK_MODEL, RECHECK_TOKENIZER, Bundle
from hatefilter.scoring.outputs import TRANSFORMER_OUTPUTS
from hatefilter.scoring.transformer import Transformer
from hatefilter.text.thinning import thinned_words
from hatefilter.text.tokenizer import Tokenizer

# In words. A text of up to WHOLE is read in one go, and a longer one in overlapping passages.
# In longer passages, friendly talk around a hateful sentence sways the transformer more.
WHOLE, PASSAGE, STRIDE = 40, 32, 16

Scores = NDArray[np.float32]
FirstScore = Callable[[Sequence[str]], Scores]
Rescore = Callable[[str, Scores, float, FirstScore], Scores]


@dataclass(frozen=True)
class Recheck:
    transformer: Transformer
    tokenizer: Tokenizer
    floor: float
    weight: float

    @classmethod
    def of(cls, bundle: Bundle, tokenizer: Tokenizer) -> Self:
        settings = bundle.config.recheck
        assert settings
        transformer = Transformer(bundle.read(RECHECK_MODEL), bundle.read(RECHECK_TOKENIZER))
        return cls(transformer, tokenizer, settings.floor, settings.weight)

    def for_batch(self, texts: Sequence[str]) -> Rescore:
        """A function that scores one output again. A passage is read once for all the outputs."""
        read = cache(self.transformer.log_odds)

        def rescore(output: str, scores: Scores, floor: float, first_score: FirstScore) -> Scores:
            column = TRANSFORMER_OUTPUTS.index(output)
            rows = np.flatnonzero(scores.astype(float).round(4) >= floor).tolist()
            rescored = scores.copy()
            plain = self.tokenizer.undisguise([texts[row] for row in rows])
            for row, passages in zip(rows, map(cut_passages, plain), strict=True):
                firsts = scores[[row]]
                if len(passages) > 1:
                    # Cutting must neither raise the BiLSTM's score nor lose it.
                    firsts = first_score(passages)
                    worst = firsts.argmax()
                    firsts = firsts.clip(max=scores[row])
                    firsts[worst] = scores[row]
                # Every doubtful passage is read: a harmless one must not cover for a hateful one.
                doubtful = np.flatnonzero(firsts >= min(floor, firsts.max()))
                seconds = np.array([read(passages[at])[column] for at in doubtful])
                firsts[doubtful] = self._mix(firsts[doubtful], seconds)
                rescored[row] = firsts.max()
            return rescored

        return rescore

    def _mix(self, scores: Scores, log_odds: Scores) -> NDArray[np.float64]:
        first = scores.astype(float).clip(1e-6, 1 - 1e-6)
        mixed = self.weight * log_odds + (1 - self.weight) * np.log(first / (1 - first))
        return np.asarray(0.5 + 0.5 * np.tanh(mixed / 2))


def cut_passages(text: str) -> list[str]:
    words = thinned_words(text)
    if len(words) <= WHOLE:
        return [" ".join(words)]
    last = len(words) - PASSAGE
    return [" ".join(words[at : at + PASSAGE]) for at in (*range(0, last, STRIDE), last)]
