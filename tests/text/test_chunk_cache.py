"""The cache never changes an answer, and keeps what is common."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from hatefilter.series import series_of
from hatefilter.text import chunk_cache
from hatefilter.text.sequences import Sequences


class Spelling:
    """Gives a chunk an id for each letter."""

    def __init__(self, slots):
        self.resolved = []
        self.cache = chunk_cache.ChunkCache(self.resolve, slots)

    def resolve(self, chunks):
        self.resolved += chunks.to_list()
        return Sequences.of_lists([chunk.encode() for chunk in chunks])

    def check(self, chunks):
        found = self.cache.look_up(series_of(chunks)).to_lists()
        assert found == [list(chunk.encode()) for chunk in chunks]


@pytest.fixture(autouse=True)
def fixed_hashes(monkeypatch):
    monkeypatch.setattr(chunk_cache.secrets, "randbits", lambda bits: 1)


def test_a_chunk_is_resolved_once():
    spelling = Spelling(1 << 16)
    for chunks in (["a", "", "long", "a"], ["long", "b", ""], []):
        spelling.check(chunks)
    assert sorted(spelling.resolved) == ["", "a", "b", "long"]


def test_a_full_cache_keeps_the_chunks_of_few_ids():
    spelling, flood = Spelling(1 << 12), "x" * 20_000
    for chunks in (["a", "long"], [flood], ["a", "long"]):
        spelling.check(chunks)
    assert sorted(spelling.resolved) == ["a", "long", "long", flood]


def test_threads_get_the_right_ids_while_chunks_replace_each_other():
    random = Random(0)
    batches = ["".join(random.choices("abg ", k=2000)).split(" ") for _ in range(60)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Spelling(1024).check, batches))
