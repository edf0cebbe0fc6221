"""A record's language, from those of its texts."""

import numpy as np
from numpy.typing import NDArray

from hatefilter.scoring.engine import Engine
from hatefilter.scoring.english import EnglishTest
from hatefilter.scoring.language import iso_codes
from hatefilter.verdicts.texts import BatchTexts


class Languages:
    """Safe to share between threads."""

    def __init__(self, engine: Engine) -> None:
        self._test = EnglishTest(engine.tokenizer)

    def of(self, texts: BatchTexts, named: bool) -> tuple[NDArray[np.bool_], list[str | None]]:
        """Which records are foreign and, if they are to be `named`, each one's code.

        Another language outranks English: one unread text keeps a record from being clean.
        """
        are_foreign = self._test.are_foreign(texts.all)
        foreign = texts.highest(are_foreign.astype(np.int64)) > 0
        codes: list[str | None] = []
        if named:
            codes = [None] * len(foreign)
            found = iso_codes(texts.all, are_foreign.tolist())
            for at, row in enumerate(texts.rows_of(range(len(found)))):
                if are_foreign[at] == foreign[row]:
                    codes[row] = codes[row] or found[at]
        return foreign, codes
