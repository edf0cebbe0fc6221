"""A quantised transformer and its own tokenizer."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hatefilter.errors import BundleError
from hatefilter.scoring.bundle import RECHECK_MODEL, RECHECK_TOKENIZER, REMEDY
from hatefilter.scoring.outputs import TRANSFORMER_OUTPUTS
from hatefilter.scoring.runtime import Session
from hatefilter.text.spoken import spoken

Float = TypeVar("Float", bound=np.floating)

# For one batch. A busy server has several batches under way.
MOST_THREADS = 8
# In characters. The tokenizer takes over 100 bytes for each, and cannot be stopped once it runs.
PIECE, PIECE_OVERLAP = 32_768, 512


class Transformer:
    """Safe to share between threads.

    It reads one text a call, since quantised kernels give other bits in a batch than alone. It
    stays on the CPU: each layer rounds its input to 8 bits, so another device's last bit can grow
    into another verdict, and no GPU has been shown to agree.
    """

    def __init__(self, graph: bytes, tokenizer: bytes, threads: int = 1) -> None:
        from tokenizers import Tokenizer  # a plain scan should not wait for it

        self._session, self._threads = Session(graph, "cpu"), min(threads, MOST_THREADS)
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
        text, parts = spoken(normalised), []
        for at in range(0, max(len(text) - PIECE_OVERLAP, 1), PIECE - PIECE_OVERLAP):
            encoded = self._tokenizer.encode(text[at : at + PIECE])
            parts += [self._session.run_alone(part.ids) for part in (encoded, *encoded.overflowing)]
        return np.asarray(np.max(parts, axis=0), np.float32)

    def log_odds_of_each(self, normalised: Sequence[str]) -> list[NDArray[np.float32]]:
        """A text that repeats is read once."""
        distinct, context = list(dict.fromkeys(normalised)), copy_context()
        with ThreadPoolExecutor(self._threads) as pool:
            each = pool.map if min(self._threads, len(distinct)) > 1 else map
            # The context tells whether anybody still waits for the result.
            found = each(lambda text: context.copy().run(self.log_odds, text), distinct)
            by_text = dict(zip(distinct, found, strict=True))
        return [by_text[text] for text in normalised]


def log_odds_of(scores: ArrayLike) -> NDArray[np.float64]:
    inside = np.asarray(scores, float).clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(inside / (1 - inside)))


def sigmoid(log_odds: NDArray[Float]) -> NDArray[Float]:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))
