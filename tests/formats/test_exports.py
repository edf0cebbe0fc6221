"""Invented files in the shapes that platforms export, scanned with no options."""

import json
from pathlib import Path

import pytest
from helpers import load, scan

EXPORTS = Path(__file__).parent.parent / "data" / "exports"
EXPECTED = json.loads((EXPORTS / "expected.json").read_text())
# Where a record has several texts, or replies that follow it: each record's texts, by position.
SEVERAL = {
    "reddit_RS_2015-01.zst": {
        0: ["Best walking route?", "I have one free afternoon."],
        3: ["Tea & toast thread", "Post yours.\n\nMine is plain."],
    },
    "mastodon_statuses.json": {
        4: ["The gardener did it.", "Book ending"],
        5: ["Market day is Saturday."],
    },
    "twarc2_flattened.jsonl": {
        2: [
            EXPECTED["twarc2_flattened.jsonl"]["texts"][2],
            "The footbridge by the old mill is open again after the spring repairs, and the path "
            "on the far side now runs all the way to the bird hide and the picnic tables.",
        ]
    },
}


def at_path(record, path):
    for key in [path] if path in record else path.split("."):
        record = (record or {}).get(key)
    return record


@pytest.mark.parametrize("name", EXPECTED)
def test_every_record_comes_out_with_the_score_of_its_text(name, scorer, command):
    shape = EXPECTED[name]
    run = command("scan", EXPORTS / name, "--to", "jsonl", "--summary", "summary.json")
    ids = shape["ids"]
    wanted = [SEVERAL.get(name, {}).get(at, [text]) for at, text in enumerate(shape["texts"])]
    if name == "youtube_api_commentThreads.json":
        ids = [ids[0], "UgxExample0.reply1", *ids[1:]]
        wanted.insert(1, ["Glad it helped."])

    scores = [None if texts == [None] else round(scorer.score(texts).max(), 4) for texts in wanted]
    assert [record["hate_score"] for record in run.records] == scores
    assert True not in run.flags
    if ids:
        assert [at_path(record, shape["id_field"]) for record in run.records] == ids
    assert shape["text_field"] in load("summary.json")["inputs"][0]["text_fields"]
    assert run.err == ""


@pytest.mark.parametrize(
    "name", ["reddit_RC_2015-01.zst", "telegram_result.json", "excel_unicode_text.txt"]
)
def test_stdin_is_told_by_content_too(name):
    assert scan(stdin=(EXPORTS / name).read_bytes()).out == scan(EXPORTS / name).out
