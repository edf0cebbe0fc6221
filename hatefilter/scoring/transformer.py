"""A quantised transformer and its own tokenizer."""

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.runtime import Session
from hatefilter.text.spoken import spoken


class Transformer:
    """Safe to share between threads.

    It reads one text a call, on the CPU: quantised kernels give other bits in a batch than alone.
    """

    def __init__(self, graph: bytes, tokenizer: bytes) -> None:
        from tokenizers import Tokenizer  # a plain scan should not wait for it

        self._session = Session(graph, "cpu")
        self._tokenizer = Tokenizer.from_buffer(tokenizer)

    def log_odds(self, normalised: str) -> NDArray[np.float32]:
        """One for each output. Text that is too long is read in parts, and the highest counts."""
        encoded = self._tokenizer.encode(spoken(normalised))
        parts = [self._session.run_alone(part.ids) for part in (encoded, *encoded.overflowing)]
        return np.asarray(np.max(parts, axis=0), np.float32)
