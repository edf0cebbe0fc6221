"""A quantised transformer and its own tokenizer."""

import numpy as np
from numpy.typing import NDArray

from hatefilter.errors import BundleError
from hatefilter.scoring.bundle import RECHECK_MODEL, RECHECK_TOKENIZER, REMEDY
from hatefilter.scoring.outputs import TRANSFORMER_OUTPUTS
from hatefilter.scoring.runtime import Session
from hatefilter.text.spoken import spoken


class Transformer:
    """Safe to share between threads.

    It reads one text a call, on the CPU: quantised kernels give other bits in a batch than alone.
    """

    def __init__(self, graph: bytes, tokenizer: bytes) -> None:
        from tokenizers import Tokenizer  # a plain scan should not wait for it

        self._session = Session(graph, "cpu")
        try:
            self._tokenizer = Tokenizer.from_buffer(tokenizer)
            self._tokenizer.encode("a \N{SNOWMAN}")  # some load, yet fail on an unknown sign
        except Exception as error:  # the library raises plain Exceptions
            raise BundleError(
                f"The model's {RECHECK_TOKENIZER} does not load. {REMEDY}."
            ) from error
        if not self._tokenizer.truncation:  # a long text would overrun the graph's positions
            raise BundleError(f"The model's {RECHECK_TOKENIZER} has no length limit. {REMEDY}.")
        last_id = self._tokenizer.get_vocab_size() - 1
        self._session.verify(RECHECK_MODEL, len(TRANSFORMER_OUTPUTS), last_id, rows=1)

    def log_odds(self, normalised: str) -> NDArray[np.float32]:
        """One for each output. Text that is too long is read in parts, and the highest counts."""
        encoded = self._tokenizer.encode(spoken(normalised))
        parts = [self._session.run_alone(part.ids) for part in (encoded, *encoded.overflowing)]
        return np.asarray(np.max(parts, axis=0), np.float32)
