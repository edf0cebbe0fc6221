import numpy as np
import pytest
from helpers import FRENCH, GERMAN, SPANISH, write

from hatefilter.scoring.english import Words
from hatefilter.scoring.language import LATIN, slots_of
from hatefilter.series import series_of
from train import naming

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


def test_each_language_gets_its_column_and_none_may_be_missing(capsys):
    files = [
        str(write(f"{code}_chat.csv", "text,split\n" + f"{text},train\n" * 10))
        for code, text in TEXTS.items()
    ]
    naming.main([*files, "--output", "weights.npy"])
    weights = np.load("weights.npy")
    slots = (slots_of(Words.of(series_of([text.lower()]))) for text in TEXTS.values())
    assert [weights[each].sum((0, 1)).argmax() for each in slots] == [*range(len(LATIN))]
    with pytest.raises(SystemExit):
        naming.main([*files[:-1], "--output", "weights.npy"])
    assert "no comments in: pt" in capsys.readouterr().err
