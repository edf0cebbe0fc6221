"""A record's language, from those of its texts."""

import numpy as np
from numpy.typing import NDArray

from hatefilter.records import names
from hatefilter.records.prose import is_name
from hatefilter.records.shapes import is_label
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.english import EnglishTest
from hatefilter.scoring.language import iso_codes
from hatefilter.verdicts.texts import BatchTexts

_FOR_NAMES = ("time", "date", "city", "town", "place", "location", "country")


class Languages:
    """Safe to share between threads."""

    def __init__(self, engine: Engine) -> None:
        self._test = EnglishTest(engine.tokenizer)

    def of(self, texts: BatchTexts, named: bool) -> tuple[NDArray[np.bool_], list[str | None]]:
        """Which records are foreign and, if they are to be `named`, each one's code.

        Another language outranks English: one unread text keeps a record from being clean.
        """
        are_foreign = self._test.are_foreign(texts.all)
        _excuse_names(texts, are_foreign)
        foreign = texts.highest(are_foreign.astype(np.int64)) > 0
        codes: list[str | None] = []
        if named:
            codes = [None] * len(foreign)
            found = iso_codes(texts.all, are_foreign.tolist())
            for at, row in enumerate(texts.rows_of(range(len(found)))):
                if are_foreign[at] == foreign[row]:
                    codes[row] = codes[row] or found[at]
        return foreign, codes


def _excuse_names(texts: BatchTexts, are_foreign: NDArray[np.bool_]) -> None:
    """A name or a time beside a comment is in no language."""
    for row in set(texts.rows_of(np.flatnonzero(are_foreign & texts.have_company).tolist())):
        pairs = dict(texts.of_record(row))
        labels = [at for at, pair in pairs.items() if _is_name(*pair)]
        if len(labels) < len(pairs):
            are_foreign[labels] = False


def _is_name(field: str, text: str) -> bool:
    key = field.rpartition(".")[2]
    is_for_one = is_label(key) or names.may_name_writer(key) or names.simplify(key) in _FOR_NAMES
    return names.standing(field) > names.Standing.NAMED and is_name(text, is_for_one)
