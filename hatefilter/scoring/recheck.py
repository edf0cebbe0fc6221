"""A transformer's second opinion on the texts that a BiLSTM scores high."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.outputs import TRANSFORMER_OUTPUTS
from hatefilter.scoring.transformer import Transformer, log_odds_of, sigmoid
from hatefilter.text.spoken import words_without_filler
from hatefilter.text.tokenizer import Texts, Tokenizer


class Passages(NamedTuple):
    """In words. A text of up to `whole` is read in one go, and a longer one by passages."""

    whole: int
    size: int
    stride: int


# A transformer that was not trained on it is swayed by friendly talk around a hateful sentence.
SHORT_PASSAGES = Passages(40, 32, 16)
# One that was reads a comment whole. Of a book, that would take it minutes.
LONG_PASSAGES = Passages(1000, 110, 70)

Scores = NDArray[np.float32]
FirstScore = Callable[[Sequence[str]], Scores]
Rescore = Callable[[str, Scores, float, FirstScore, float], Scores]


@dataclass(frozen=True)
class Recheck:
    transformer: Transformer
    tokenizer: Tokenizer
    floor: float
    weight: float
    whole: bool = False

    def for_batch(self, texts: Texts) -> Rescore:
        """A function that scores one output again. A passage is read once for all the outputs."""
        normal, read = self.tokenizer.tokenize(texts).normal, cache(self.transformer.log_odds)
        cut = LONG_PASSAGES if self.whole else SHORT_PASSAGES

        def rescore(
            output: str, scores: Scores, floor: float, first_score: FirstScore, offset: float
        ) -> Scores:
            column = TRANSFORMER_OUTPUTS.index(output)
            rows = np.flatnonzero(scores.astype(float).round(4) >= floor).tolist()
            rescored = scores.copy()
            plain = self.tokenizer.undisguise(normal.gather(rows))
            for row, words in zip(rows, map(words_without_filler, plain), strict=True):
                passages, firsts = passages_to_read(words, scores[row], floor, first_score, cut)
                seconds = np.array([read(passage)[column] for passage in passages])
                mixed = self.weight * seconds + (1 - self.weight) * log_odds_of(firsts)
                rescored[row] = sigmoid(mixed + offset).max()
            return rescored

        return rescore


def passages_to_read(
    words: list[str], score: float, floor: float, first_score: FirstScore, cut: Passages
) -> tuple[list[str], Scores]:
    """What the transformer must read of a text with this `score`, and the BiLSTM's scores for it.

    That is the worst passage, and any other whose unread words score high by themselves: a
    harmless passage must not cover for a hateful one.
    """
    if len(words) <= cut.whole:
        return [" ".join(words)], np.array([score], np.float32)
    last = len(words) - cut.size
    spans = [range(at, at + cut.size) for at in (*range(0, last, cut.stride), last)]
    passages = [" ".join(words[span.start : span.stop]) for span in spans]
    firsts = first_score(passages)
    worst, *others = np.argsort(-firsts, kind="stable").tolist()
    chosen, covered = [worst], set(spans[worst])
    for at in takewhile(lambda at: firsts[at] >= floor, others):
        unread = [words[place] for place in spans[at] if place not in covered]
        if len(unread) == cut.size or first_score([" ".join(unread)])[0] >= floor:
            chosen.append(at)
            covered.update(spans[at])
    # Cutting must neither raise the BiLSTM's score nor lose it.
    firsts[worst] = score
    return [passages[at] for at in chosen], firsts[chosen].clip(max=score)
