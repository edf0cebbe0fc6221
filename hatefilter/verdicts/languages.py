"""A record's language, from those of its texts."""

import threading
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.engine import Engine
from hatefilter.scoring.language import ENGLISH, LanguageDetector


class Languages:
    """Safe to share between threads. The detector is made on first use."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._detector: LanguageDetector | None = None
        self._making = threading.Lock()

    def of(self, records: Sequence[Sequence[tuple[str, str]]]) -> list[str | None]:
        """Each record is given as its fields and texts, and gets one of the detector's codes.

        Another language outranks English: one unread text keeps a record from being clean.
        """
        codes = iter(self._detect([text for texts in records for _, text in texts]))
        by_record = (list(islice(codes, len(texts))) for texts in records)
        return [
            next(filter(_is_foreign, found), ENGLISH if ENGLISH in found else None)
            for found in by_record
        ]

    def _detect(self, texts: list[str]) -> list[str | None]:
        if not texts:
            return []
        with self._making:
            self._detector = self._detector or LanguageDetector(self._engine.tokenizer)
        return self._detector.detect(texts)


def are_foreign(codes: Sequence[str | None]) -> NDArray[np.bool_]:
    return np.fromiter(map(_is_foreign, codes), bool, len(codes))


def _is_foreign(code: str | None) -> bool:
    return code not in (None, ENGLISH)
