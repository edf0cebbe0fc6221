from pathlib import Path

import numpy as np
import pytest
from helpers import FRENCH, GERMAN, SPANISH, write

from hatefilter.errors import UsageError
from hatefilter.scoring.english import Words
from hatefilter.scoring.language import LATIN, slots_of
from hatefilter.series import series_of
from train.languages import __main__ as fitting

TEXTS = {
    "tr": "yarın sabah erken kalkmam lazım",
    "de": GERMAN,
    "es": SPANISH,
    "fr": FRENCH,
    "hi": "kal hum sab bazaar jayenge",
    "it": "domani andiamo tutti al mare",
    "nl": "wij hebben gisteren lekker gegeten",
    "pl": "jutro idziemy wszyscy na zakupy",
    "pt": "não consegui dormir ontem",
}


def test_each_language_gets_its_column_and_none_may_be_missing(monkeypatch):
    (_, other), *read = TEXTS.items()
    monkeypatch.setattr(fitting, "OTHERS", write("others/tr.txt", f"{other}\n" * 5).parent)
    monkeypatch.setattr(fitting, "SLANG_ROWS", 20)
    for code, text in read:
        write(f"languages/everyday/{code}_chat.csv", "text,split\n" + f"{text},train\n" * 10)
    fitting.fit(Path(), Path())
    weights = np.load("latin.npy")
    slots = (slots_of(Words.of(series_of([text.lower()]))) for text in TEXTS.values())
    assert [weights[each].sum((0, 1)).argmax() for each in slots] == [*range(len(LATIN))]
    Path("languages/everyday/pt_chat.csv").unlink()
    with pytest.raises(UsageError, match="no comments in pt"):
        fitting.fit(Path(), Path())
