"""The cache never changes an answer, and keeps what is common."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from hatefilter.text import chunk_cache
from hatefilter.text.normalise import to_series
from hatefilter.text.sequences import Sequences


class Spelling:
    """Gives a chunk an id for each letter."""

    def __init__(self):
        self.resolved = []
        self.cache = chunk_cache.ChunkCache(self.resolve)

    def resolve(self, chunks):
        self.resolved += chunks.to_list()
        return Sequences.of_lists([chunk.encode() for chunk in chunks])

    def check(self, chunks):
        found = self.cache.look_up(to_series(chunks)).to_lists()
        assert found == [list(chunk.encode()) for chunk in chunks]


@pytest.fixture
def spelling(monkeypatch):
    monkeypatch.setattr(chunk_cache.secrets, "randbits", lambda bits: 1)
    return Spelling()


def test_a_chunk_is_resolved_once(spelling):
    for chunks in (["a", "", "long", "a"], ["long", "b", ""], []):
        spelling.check(chunks)
    assert sorted(spelling.resolved) == ["", "a", "b", "long"]


def test_a_full_cache_keeps_the_chunks_of_few_ids(spelling, monkeypatch):
    monkeypatch.setattr(chunk_cache, "MOST_IDS", 8)
    for chunks in (["a", "long"], ["longer"], ["a", "long"]):
        spelling.check(chunks)
    assert sorted(spelling.resolved) == ["a", "long", "long", "longer"]


def test_threads_get_the_right_ids_while_chunks_replace_each_other(monkeypatch):
    monkeypatch.setattr(chunk_cache, "SLOTS", 64)
    monkeypatch.setattr(chunk_cache, "MOST_IDS", 2000)
    random = Random(0)
    batches = ["".join(random.choices("abg ", k=2000)).split(" ") for _ in range(60)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Spelling().check, batches))
