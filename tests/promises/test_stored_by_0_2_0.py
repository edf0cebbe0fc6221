"""What release 0.2.0 stored opens whole. `record_0_2_0.py` made the files."""

import shutil
from pathlib import Path

import pytest
from helpers import DATA, jsonl, load, parse_jsonl, write
from promised import adopt_states, differences, outputs

from hatefilter import Filter

STORED = DATA / "release_0_2_0"
OPTIONS = ["--recheck", "--flag-on", "threat", "--model", "format_3"]
SCAN = ["scan", "exports", "--rules", "rules.toml", "--target", *OPTIONS]


@pytest.fixture(autouse=True)
def stored_files(in_scratch_folder):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    adopt_states()


@pytest.mark.parametrize("run", ["default", "recheck"])
def test_a_bundle_scores_as_it_did(run):
    """Pins normaliser version 2, the harms, and the passages of a format 3 recheck."""
    rows = parse_jsonl(Path("scores.jsonl").read_bytes())
    judged = Filter(model="format_3", harms=True, recheck=run == "recheck").judge(
        [row["text"] for row in rows]
    )
    assert not differences([row[run] for row in rows], judged.to_dicts())


def test_a_folder_is_redone_once_by_its_rules_and_gives_the_same_files(command):
    line = [*SCAN, "--output-dir", "scanned", "--summary", "scanned/.summary.json"]
    command(*line)
    assert outputs("scanned") == outputs(STORED / "scanned")
    assert not differences(load(STORED / "scanned/.summary.json"), load("scanned/.summary.json"))
    command(*line)
    assert {each["status"] for each in load("scanned/.summary.json")["inputs"]} == {"skipped"}


def test_what_was_seen_stays_seen_and_its_only_copies_stay(command):
    chat = Path("exports/chat.jsonl")
    write(chat, chat.read_bytes() + jsonl({"id": 121, "text": "The rain has stopped."}))
    command(*SCAN, "--output-dir", "nightly", "--seen", "nightly/.seen.db", "--summary", "s.json")
    assert (load("s.json")["read"], load("s.json")["seen"]) == (1, 23)
    now = outputs("nightly")
    assert [each["id"] for each in parse_jsonl(now["chat.jsonl"])] == [121]
    assert set(outputs(STORED / "nightly").values()) <= set(now.values())


def test_scanned_files_and_their_labels_give_the_same_report(command):
    figures = command("report", "scanned", "--labels", "labels.jsonl", "--json", *OPTIONS).json
    assert figures["decided"]["flagged"] == 7
    assert not differences(load("report.json"), figures)


@pytest.mark.parametrize(("harm", "count", "right"), [((), 5, 4), (("--harm", "threat"), 1, 1)])
def test_labels_are_measured(command, harm, count, right):
    figures = command("eval", "labels.jsonl", "--model", "format_3", "--json", *harm).json
    assert (figures["count"], figures["precision"]) == (count, right / count)
