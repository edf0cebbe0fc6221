"""A transformer's second opinion on the texts that a BiLSTM scores high."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.bundle import RECHECK_MODEL, RECHECK_TOKENIZER, Bundle
from hatefilter.scoring.outputs import TRANSFORMER_OUTPUTS
from hatefilter.scoring.transformer import Transformer
from hatefilter.text.spoken import words_without_filler
from hatefilter.text.tokenizer import Texts, Tokenizer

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

    def for_batch(self, texts: Texts) -> Rescore:
        """A function that scores one output again. A passage is read once for all the outputs."""
        normal, read = self.tokenizer.tokenize(texts).normal, cache(self.transformer.log_odds)

        def rescore(output: str, scores: Scores, floor: float, first_score: FirstScore) -> Scores:
            column = TRANSFORMER_OUTPUTS.index(output)
            rows = np.flatnonzero(scores.astype(float).round(4) >= floor).tolist()
            rescored = scores.copy()
            plain = self.tokenizer.undisguise(normal.gather(rows))
            for row, words in zip(rows, map(words_without_filler, plain), strict=True):
                passages, firsts = passages_to_read(words, scores[row], floor, first_score)
                seconds = np.array([read(passage)[column] for passage in passages])
                rescored[row] = self._mix(firsts, seconds).max()
            return rescored

        return rescore

    def _mix(self, scores: Scores, log_odds: Scores) -> NDArray[np.float64]:
        first = scores.astype(float).clip(1e-6, 1 - 1e-6)
        mixed = self.weight * log_odds + (1 - self.weight) * np.log(first / (1 - first))
        return np.asarray(0.5 + 0.5 * np.tanh(mixed / 2))


def passages_to_read(
    words: list[str], score: float, floor: float, first_score: FirstScore
) -> tuple[list[str], Scores]:
    """What the transformer must read of a text with this `score`, and the BiLSTM's scores for it.

    That is the worst passage, and any other whose unread words score high by themselves: a
    harmless passage must not cover for a hateful one.
    """
    if len(words) <= WHOLE:
        return [" ".join(words)], np.array([score], np.float32)
    last = len(words) - PASSAGE
    spans = [range(at, at + PASSAGE) for at in (*range(0, last, STRIDE), last)]
    passages = [" ".join(words[span.start : span.stop]) for span in spans]
    firsts = first_score(passages)
    worst, *others = np.argsort(-firsts, kind="stable").tolist()
    chosen, covered = [worst], set(spans[worst])
    for at in takewhile(lambda at: firsts[at] >= floor, others):
        unread = [words[place] for place in spans[at] if place not in covered]
        if len(unread) == PASSAGE or first_score([" ".join(unread)])[0] >= floor:
            chosen.append(at)
            covered.update(spans[at])
    # Cutting must neither raise the BiLSTM's score nor lose it.
    firsts[worst] = score
    return [passages[at] for at in chosen], firsts[chosen].clip(max=score)
