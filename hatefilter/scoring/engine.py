"""Score one batch of texts on the calling thread: tokens, windows, gate, BiLSTM."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.bundle import GATE, MODEL, Bundle
from hatefilter.scoring.explain import Span, explain
from hatefilter.scoring.runtime import Session
from hatefilter.scoring.windows import cut_windows
from hatefilter.text.tokenizer import Sequences, Tokenizer

# Tokens in one call: few enough for a CPU's cache, or enough to fill a GPU.
BATCH_TOKENS = {"cpu": 3072, "cuda": 131_072}
GATE_BATCH_TOKENS = 32_768
# A row's padding follows from its own length alone, since padding changes a score's last bit.
WIDTH_STEP = 4
# The gate is blind to word order, on which short sentences turn, and they cost the BiLSTM little.
SHORT_WINDOW, SHORT_CEILING_SHARE = 16, 1 / 6
EXPLAINED_AT_ONCE = 64


class Engine:
    """Safe to share between threads."""

    def __init__(self, bundle: Bundle, device: str = "auto", exact: bool = False) -> None:
        self.config = bundle.config
        settings = self.config.normaliser
        self.tokenizer = Tokenizer(bundle.vocabulary(), settings.cleaning, settings.version)
        self._model = Session(bundle.read(MODEL), device)
        self.device = self._model.device
        # The gate is too small to gain from a GPU, and on the CPU it decides the same everywhere.
        has_gate = not exact and self.config.gate_ceiling is not None
        self._gate = Session(bundle.read(GATE), "cpu") if has_gate else None

    def score(self, texts: Sequence[str], exact: bool = False) -> NDArray[np.float32]:
        if not len(texts):
            return np.zeros(0, np.float32)
        windows, firsts = self.windows(texts)
        scores = np.zeros(len(windows), np.float32)
        rows = np.argsort(windows.lengths.astype(np.uint16), kind="stable")
        if self._gate and not exact:
            scores[rows] = run_batches(self._gate, windows, rows, GATE_BATCH_TOKENS)
            shares = np.where(windows.lengths[rows] <= SHORT_WINDOW, SHORT_CEILING_SHARE, 1.0)
            rows = rows[scores[rows] >= shares * (self.config.gate_ceiling or 0.0)]
        scores[rows] = run_batches(self._model, windows, rows, BATCH_TOKENS[self.device])
        return np.maximum.reduceat(scores, firsts)

    def windows(self, texts: Sequence[str]) -> tuple[Sequences, NDArray[np.int64]]:
        settings = self.config.normaliser
        return cut_windows(self.tokenizer.encode(texts), settings.window, settings.stride)

    def explain(self, texts: Sequence[str]) -> list[list[Span]]:
        groups = (
            texts[at : at + EXPLAINED_AT_ONCE] for at in range(0, len(texts), EXPLAINED_AT_ONCE)
        )
        return [
            spans for group in groups for spans in explain(group, partial(self.score, exact=True))
        ]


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
