"""The library's entry point."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from hatefilter.records.text import text_of
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.cores import usable_cores
from hatefilter.scoring.engine import Engine

TEXTS_PER_TASK = 4096


class Scorer:
    """Scores texts from 0 (harmless) to 1 (hate speech).

    Args:
        model: A bundle's folder; by default the bundled model.
        device: `"auto"`, `"cpu"` or `"cuda"`.
        exact: Run the BiLSTM on every text, also on those that the gate would clear.

    Raises:
        HatefilterError: The bundle or the device cannot be used.
    """

    def __init__(
        self, model: str | os.PathLike[str] | None = None, device: str = "auto", exact: bool = False
    ) -> None:
        self._engine = Engine(Bundle.open(model), device, exact)

    @property
    def model_id(self) -> str:
        return self._engine.config.model_id

    @property
    def device(self) -> str:
        """The device in use: `"cpu"` or `"cuda"`."""
        return self._engine.device

    @property
    def thresholds(self) -> dict[str, float]:
        """By mode. `scan` flags a score that, rounded to four decimals, reaches the threshold."""
        return {mode: point.threshold for mode, point in self._engine.config.modes.items()}

    def score(self, texts: Iterable[str | None]) -> NDArray[np.float64]:
        """One score for each text; NaN for None, a blank text or `[deleted]`."""
        if isinstance(texts, str | bytes):
            raise TypeError("score() takes a list of texts; for a single one, pass [text].")
        found = [text_of(text) for text in texts]
        present = [text for text in found if text]
        tasks = [present[at : at + TEXTS_PER_TASK] for at in range(0, len(present), TEXTS_PER_TASK)]
        scores = np.full(len(found), np.nan)
        if tasks:
            with ThreadPoolExecutor(usable_cores()) as pool:
                parts = list(pool.map(self._engine.score, tasks))
            scores[[bool(text) for text in found]] = np.concatenate(parts)
        return scores
