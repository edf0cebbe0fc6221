"""Stored files depend on the keys of `--seen`, so no shortcut may change one."""

import json
import random
from hashlib import sha256
from types import SimpleNamespace

import pytest

from hatefilter.records.batch import Batch, Part, Record
from hatefilter.records.table import Table
from hatefilter.scan.seen import circumstances
from hatefilter.scan.seen.keys import KeyMaker, Stamper

_NAMES = """id ID id_str comment_id _key cid author author.name user username from comment_creator
    created_at time date channel chat thread_id meta data snippet comment text body subreddit
    kanal status url"""
NAMES = [*_NAMES.split(), "", " id "]
CELLS = [
    *("", " ", "7", " 7 ", "ann", "news", "true", "nice rain", "\ud83d", "UgzQx8r1mZp4k2Lw9Yd4"),
    *("2026-03-01T10:00:00Z", "2026-03-01 10:00:00", "2 days ago", "https://example.org/a"),
]
VALUES = [*CELLS, *CELLS, 0, 7, 1772359200, 2**70, 1.5, float("nan"), True, None, [], [{"id": 3}]]
OBJECTS = [{}, {"id": 5, "name": "bo"}, {"authorDisplayName": "cy", "publishedAt": "2026-03-02"}]
ONE_TEXT, TWO_TEXTS = [("text", "nice rain")], [("text", "news"), ("title", "ann")]


def odd_batch(rng):
    names = rng.sample(NAMES, rng.randrange(7))
    table = Table(names, ",", 1, []) if rng.random() < 0.3 else None
    texts = rng.choice([[ONE_TEXT], [ONE_TEXT, None, []], [ONE_TEXT, TWO_TEXTS, None, []]])
    contexts = rng.choice([[None], [None, TWO_TEXTS]])

    def data():
        if table:
            return [rng.choice(CELLS) for _ in names]
        some = names[rng.randrange(2) :]
        return json.dumps({name: rng.choice(VALUES + OBJECTS) for name in some}).encode()

    records = [Record(at, at, data(), rng.choice(texts), rng.choice(contexts)) for at in range(12)]
    return Batch.of(records), Part("in", table)


def odd_keys():
    rng, found = random.Random(0), []
    store = SimpleNamespace(salt=bytes(16), new_tally=lambda: 1, count=lambda *_: {})
    for id_field in (None, "ID", "meta.id", "data.0.id"):
        maker = KeyMaker("in", store, id_field, Stamper("", []))
        for _ in range(60 if id_field else 300):
            keys = maker.of(*odd_batch(rng))
            found += keys.full + keys.of_version_1
    return found


@pytest.mark.parametrize("way", ["quick", "general"])
def test_odd_records_have_the_keys_that_stored_files_know_them_by(monkeypatch, way):
    if way == "general":
        monkeypatch.setattr(circumstances, "_if_flat", lambda *_: None)
    assert sha256(b"".join(odd_keys())).hexdigest()[:16] == "0aa13e75c1fc3f06"
