"""Score one batch of texts: tokens, windows, gate, BiLSTMs, transformer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.bundle import (
    GATE,
    HARMS_MODEL,
    MODEL,
    RECHECK_MODEL,
    RECHECK_TOKENIZER,
    Bundle,
)
from hatefilter.scoring.english import EnglishTest
from hatefilter.scoring.explain import Span, explain
from hatefilter.scoring.foreign import ForeignTexts, scales_of
from hatefilter.scoring.outputs import (
    GROUPS,
    HARMS,
    HARMS_NETWORK_OUTPUTS,
    HATE,
    TRANSFORMER_OUTPUTS,
)
from hatefilter.scoring.recheck import Recheck
from hatefilter.scoring.runtime import Session
from hatefilter.scoring.transformer import Transformer, sigmoid
from hatefilter.text.sequences import Mask, cut_windows
from hatefilter.text.tokenizer import Sequences, Texts, Tokenized, Tokenizer

# Tokens in one call: few enough for a CPU's cache, or enough to fill a GPU.
BATCH_TOKENS = {"cpu": 768, "cuda": 131_072}
GATE_BATCH_TOKENS = 4096
# A row's padding follows from its own length alone, since padding changes a score's last bit.
WIDTH_STEP = 4
# The gate is blind to word order, on which short sentences turn, and they cost the BiLSTM little.
SHORT_WINDOW = 16
EXPLAINED_AT_ONCE = 64


@dataclass(frozen=True)
class Scores:
    hate: NDArray[np.float32]
    harms: NDArray[np.float32]  # a column for each of HARMS; no columns unless they were asked for


class Engine:
    """Safe to share between threads. `recheck` and `harms` load those models too.

    If `multilingual`, it reads the bundle's other languages, on `threads` threads, and loads the
    transformer once it meets one. Otherwise it takes every text for English.
    """

    def __init__(
        self,
        bundle: Bundle,
        device: str = "auto",
        exact: bool = False,
        recheck: bool = False,
        harms: bool = False,
        multilingual: bool = False,
        threads: int = 1,
    ) -> None:
        bundle.require(recheck, harms)
        self.config = bundle.config
        settings = self.config.normaliser
        self.tokenizer = Tokenizer(bundle.vocabulary(), settings.cleaning, settings.version)
        self._model = self._open(bundle, MODEL, device)
        self.device = self._model.device
        # The gate is too small to gain from a GPU, and on the CPU it decides the same everywhere.
        has_gate = not exact and self.config.gate_ceiling is not None
        self._gate = self._open(bundle, GATE, "cpu") if has_gate else None
        self._harms = self._open(bundle, HARMS_MODEL, self.device) if harms else None
        self.english = EnglishTest(self.tokenizer.vocabulary)
        self.transformer = cache(
            lambda: Transformer(bundle.read(RECHECK_MODEL), bundle.read(RECHECK_TOKENIZER), threads)
        )
        self._scales = scales_of(self.config, recheck) if multilingual else {}
        self._recheck = None
        if recheck and (mix := self.config.recheck):
            self._recheck = Recheck(
                self.transformer(), self.tokenizer, mix.floor, mix.weight, mix.whole
            )

    def _open(self, bundle: Bundle, name: str, device: str) -> Session:
        session = Session(bundle.read(name), device)
        outputs = len(HARMS_NETWORK_OUTPUTS) if name == HARMS_MODEL else 1
        session.verify(name, outputs, last_id=len(self.tokenizer.vocabulary.tokens) - 1)
        return session

    def foreign(self, texts: Tokenized, mask: Mask | None = None) -> ForeignTexts:
        """Reads those that `mask` marks, or else those that fail the test for English."""
        if mask is None:
            mask = self.english.are_foreign(texts) if self._scales else np.zeros(len(texts), bool)
        return ForeignTexts(texts, mask, self._hold_english, self._scales, self.transformer)

    def _hold_english(self, texts: Tokenized) -> Mask:
        """Only the BiLSTM sees through a disguise, so one such word gives it a say."""
        return self.english.hold_english(texts) | self.tokenizer.hold_leet(texts.normal)

    def score(self, texts: Texts, exact: bool = False) -> NDArray[np.float32]:
        """The hate scores."""
        return self.assess(texts, exact).hate

    def assess(
        self,
        texts: Texts,
        exact: bool = False,
        harms: bool = False,
        recheck_harms_from: Mapping[str, float] | None = None,
        foreign: ForeignTexts | None = None,
    ) -> Scores:
        """The recheck reads only the harms in `recheck_harms_from`, at least from those scores up.

        A text in English and another language gets the higher of its two scores.
        """
        texts = self.tokenizer.tokenize(texts)
        foreign = foreign or self.foreign(texts)
        if not foreign.log_odds:
            return self._in_english(texts, exact, harms, recheck_harms_from or {})
        scores = np.column_stack([*map(foreign.scores, (HATE, *HARMS) if harms else [HATE])])
        if len(rows := np.flatnonzero(foreign.for_bilstm)):
            english = self._in_english(texts.take(rows), exact, harms, recheck_harms_from or {})
            scores[rows] = np.maximum(scores[rows], np.column_stack([english.hate, english.harms]))
        return Scores(scores[:, 0], scores[:, 1:])

    def _in_english(
        self, texts: Tokenized, exact: bool, harms: bool, recheck_harms_from: Mapping[str, float]
    ) -> Scores:
        windows, firsts = self.windows(texts)
        hate = np.maximum.reduceat(self._hate(windows, exact), firsts)
        others = np.zeros((len(texts), 0), np.float32)
        if harms:
            others = np.maximum.reduceat(self._harms_and_groups(windows)[:, : len(HARMS)], firsts)
        if self._recheck and (mix := self.config.recheck):
            rescore = self._recheck.for_batch(texts)
            hate = rescore(HATE, hate, self._recheck.floor, partial(self.first_score, HATE), 0)
            for harm, threshold in recheck_harms_from.items():
                at, own = HARMS.index(harm), mix.of_harm(harm)
                floor, first_score = min(threshold, own.floor), partial(self.first_score, harm)
                others[:, at] = rescore(harm, others[:, at], floor, first_score, own.offset)
        return Scores(hate, others)

    def groups(self, texts: Tokenized, foreign: ForeignTexts) -> NDArray[np.float32]:
        """A column for each of GROUPS, read from each text's most hateful window."""
        if not len(texts):
            return np.zeros((0, len(GROUPS)), np.float32)
        windows, firsts = self.windows(texts)
        hate = self._hate(windows, exact=True)
        worst = firsts + np.array([part.argmax() for part in np.split(hate, firsts[1:])], np.int64)
        groups = self._harms_and_groups(windows.take(worst))[:, len(HARMS) :]
        for row in self._led_by(foreign, HATE, texts):
            groups[row] = sigmoid(foreign.log_odds[row][-len(GROUPS) :])
        return groups

    def windows(self, texts: Texts) -> tuple[Sequences, NDArray[np.int64]]:
        settings = self.config.normaliser
        return cut_windows(self.tokenizer.encode(texts), settings.window, settings.stride)

    def explain(
        self,
        texts: Sequence[str],
        output: str = HATE,
        most_foreign: int | None = None,
        foreign: ForeignTexts | None = None,
    ) -> list[list[Span]]:
        """It takes a score for each word left out, so English is left to the BiLSTM.

        Of the texts that need the transformer, those after the first `most_foreign` get no spans.
        """
        if not texts:
            return []
        tokenized, column = self.tokenizer.tokenize(texts), TRANSFORMER_OUTPUTS.index(output)
        foreign = foreign or self.foreign(tokenized)

        def by_transformer(variants: Sequence[str]) -> NDArray[np.float32]:
            log_odds = np.array(foreign.read(self.tokenizer.normalise(variants)))
            return sigmoid(log_odds[:, column])

        led = self._led_by(foreign, output, tokenized)
        spans = {row: explain([texts[row]], by_transformer)[0] for row in led[:most_foreign]}
        others = sorted({*range(len(texts))} - {*led})
        for at in range(0, len(others), EXPLAINED_AT_ONCE):
            rows = others[at : at + EXPLAINED_AT_ONCE]
            found = explain([texts[row] for row in rows], partial(self.first_score, output))
            spans |= zip(rows, found, strict=True)
        return [spans.get(row, []) for row in range(len(texts))]

    def _led_by(self, foreign: ForeignTexts, output: str, texts: Tokenized) -> list[int]:
        """The rows whose score comes from another language than English."""
        if not foreign.log_odds:
            return []
        leads = foreign.scores(output) > self._english_score(output, texts, foreign)
        return np.flatnonzero(leads).tolist()

    def unchecked_score(
        self, output: str, texts: Texts, foreign: ForeignTexts | None = None
    ) -> NDArray[np.float32]:
        """In any language, but with neither gate nor recheck."""
        texts = self.tokenizer.tokenize(texts)
        foreign = foreign or self.foreign(texts)
        return np.maximum(self._english_score(output, texts, foreign), foreign.scores(output))

    def _english_score(
        self, output: str, texts: Texts, foreign: ForeignTexts
    ) -> NDArray[np.float32]:
        return self.first_score(output, texts) * foreign.for_bilstm

    def first_score(self, output: str, texts: Texts) -> NDArray[np.float32]:
        """A BiLSTM's own score, with neither gate nor recheck."""
        windows, firsts = self.windows(texts)
        if output == HATE:
            return np.maximum.reduceat(self._hate(windows, exact=True), firsts)
        return np.maximum.reduceat(self._harms_and_groups(windows)[:, HARMS.index(output)], firsts)

    def _hate(self, windows: Sequences, exact: bool = False) -> NDArray[np.float32]:
        scores = np.zeros(len(windows), np.float32)
        rows = _by_length(windows)
        if self._gate and not exact:
            scores[rows] = run_batches(self._gate, windows, rows, GATE_BATCH_TOKENS)
            is_short = windows.lengths[rows] <= SHORT_WINDOW
            shares = np.where(is_short, self.config.gate_short_share, 1.0)
            rows = rows[scores[rows] >= shares * (self.config.gate_ceiling or 0.0)]
        scores[rows] = run_batches(self._model, windows, rows, BATCH_TOKENS[self.device])
        return scores

    def _harms_and_groups(self, windows: Sequences) -> NDArray[np.float32]:
        assert self._harms, "this engine was made without harms"
        scores = np.zeros((len(windows), len(HARMS_NETWORK_OUTPUTS)), np.float32)
        rows = _by_length(windows)
        if len(rows):
            scores[rows] = run_batches(self._harms, windows, rows, BATCH_TOKENS[self.device])
        return scores


def _by_length(windows: Sequences) -> NDArray[np.intp]:
    return np.argsort(windows.lengths.astype(np.uint16), kind="stable")


def run_batches(
    session: Session, windows: Sequences, rows: NDArray[np.intp], batch_tokens: int
) -> NDArray[np.float32]:
    scores = [session.run(batch) for batch in padded_batches(windows, rows, batch_tokens)]
    return np.concatenate(scores) if scores else np.zeros(0, np.float32)


def padded_batches(
    windows: Sequences, rows: NDArray[np.intp], batch_tokens: int
) -> list[NDArray[np.int32]]:
    """The `rows`, which run from short to long, as matrices of about `batch_tokens` ids."""
    if not len(rows):
        return []
    lengths = windows.lengths[rows]
    widths = -(-lengths // WIDTH_STEP) * WIDTH_STEP
    ends = np.cumsum(widths)
    # All rows in one go: after each call into numpy, this thread must queue for the GIL again.
    places = np.repeat(windows.starts[rows] - (ends - widths), widths) + np.arange(ends[-1])
    ids = windows.ids.take(places, mode="clip")
    for from_end in range(1, WIDTH_STEP):
        ids[ends[widths - lengths >= from_end] - from_end] = 0
    firsts = np.flatnonzero(np.diff(ends // batch_tokens + widths, prepend=-1))
    parts = np.split(ids, ends[firsts[1:] - 1])
    return [part.reshape(-1, width) for part, width in zip(parts, widths[firsts], strict=True)]
