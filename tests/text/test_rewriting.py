"""Short columns are searched by Python and long ones by polars, to the same result."""

from random import Random

import pytest

from hatefilter.series import series_of
from hatefilter.text.normalise import normalise

SCRAPS = [
    *'a b c . / " ` ’ “ – é ａ ᴀ о ſ 🙂 🏽 🇦 🇧 ⒜ 🄐 § ␛ % & < > [ ] ( ) ^ _ ~ | word Word'.split(),
    *" \n\t\x03\x1b\x7f\x85\x9b\u00a0\u200b\u202e\u20e3\ufdd0",
    *"<b> </i> <!-- --> &amp; [b] [/b] ]( ~~ || __ >! !< ^( %41 [31m \\e [url] <number>".split(),
    *("https://", "WWW.", "example.com/a1", "a b c", "a.b.c", ":regional_indicator_a:", "@user"),
]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_python_and_polars_choose_the_same_texts(version, monkeypatch):
    random = Random(0)
    texts = ["".join(random.choices(SCRAPS, k=random.randint(0, 8))) for _ in range(4000)]
    monkeypatch.setattr("hatefilter.text.normalise.MOST_BYTES_FOR_PYTHON", -1)
    by_polars = normalise(series_of(texts), version).to_list()
    monkeypatch.setattr("hatefilter.text.normalise.MOST_BYTES_FOR_PYTHON", 1 << 30)
    assert normalise(series_of(texts), version).to_list() == by_polars != texts


def test_a_missing_text_stays_missing():
    assert normalise(series_of([None, "“A” ~~b~~ c"])).to_list() == [None, '"a" b c']
