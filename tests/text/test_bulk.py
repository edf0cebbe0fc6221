"""Chunks that are resolved together get the ids that each gets alone."""

import string
from random import Random

import pytest

from hatefilter.scoring.bundle import Bundle
from hatefilter.series import series_of
from hatefilter.text import bulk
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import Vocabulary
from hatefilter.text.words import WordResolver

BUNDLED = Bundle.open().vocabulary()
VOCABULARIES = {
    "bundled": BUNDLED,
    "few pieces": Vocabulary(BUNDLED.words[:500], ["a##", "walk##", "##ing", "##e", "##s"]),
    "empty": Vocabulary([], []),
}
SIGNS = [*string.punctuation, *"0137é🙂❤💲\ufdd0§", "'s", "...", "(((", "**", "u/", "url", "1,5"]


def odd_chunks(count):
    random = Random(0)

    def word():
        return random.choice(BUNDLED.words[: random.choice([100, 2000, None])])

    def chunk():
        plain = word()
        at = random.randrange(len(plain))
        head, letter, tail = plain[:at], plain[at], plain[at + 1 :]
        body = random.choice(
            [
                plain,
                head + letter * random.randint(2, 5) + tail,
                head + tail[:1] + letter + tail[1:],
                head + random.choice(SIGNS) + tail,
                random.choice("qxs") + plain,
                plain + random.choice("qxs"),
                "".join(word() for _ in range(random.randint(2, 8))),
                "".join(random.choices(string.ascii_lowercase, k=random.randint(1, 45))),
            ]
        )
        before, after = (random.choice(["", "", "", random.choice(SIGNS)]) for _ in range(2))
        return random.choice([before, before, "#"]) + body + random.choice([after, after, "'s"])

    return [chunk() for _ in range(count)]


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("name", VOCABULARIES)
def test_together_as_alone(name, version, monkeypatch):
    monkeypatch.setattr(bulk, "MOST_WORDS", 500)
    resolver = WordResolver(VOCABULARIES[name], version)
    chunks = ["", *odd_chunks(5000 if name == "bundled" else 1500)]
    together = bulk.BulkResolver(resolver).ids(series_of(chunks)).to_lists()
    assert dict(zip(chunks, together, strict=True)) == {each: resolver.ids(each) for each in chunks}


@pytest.mark.parametrize("shape", ["{}", "#{}", "é{}", "-", "{}" + "x" * 50, "{}'s", "{}7"])
def test_chunks_that_are_all_of_one_kind(shape):
    resolver = WordResolver(VOCABULARIES["few pieces"])
    chunks = [shape.format(word) for word in BUNDLED.words[:2000] if word.isalpha()]
    together = bulk.BulkResolver(resolver).ids(series_of(chunks)).to_lists()
    assert together == list(map(resolver.ids, chunks))


def test_chunks_that_are_all_known():
    words = [word for word in BUNDLED.words[:2000] if word.isalpha()]
    together = bulk.BulkResolver(WordResolver(BUNDLED)).ids(series_of(words)).to_lists()
    assert together == [[BUNDLED.ids[word]] for word in words]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_batch_equals_its_texts_one_by_one(version):
    chunks = odd_chunks(1200)
    texts = ["", "\n", *(" ".join(chunks[at : at + 12]) for at in range(0, len(chunks), 12))]
    tokenizer = Tokenizer(BUNDLED, version=version)
    alone = [tokenizer.encode([text]).to_lists()[0] for text in texts]
    assert tokenizer.encode(texts).to_lists() == alone
