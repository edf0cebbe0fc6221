"""Small files are scored together, with the results that each would get alone."""

import gzip
import zipfile
from pathlib import Path

import pytest
from helpers import FINE, HATE, jsonl, load, numbered, tree, write

from hatefilter.scan import gathering
from hatefilter.verdicts.judge import Judge


@pytest.fixture
def calls(monkeypatch):
    """How many records each call to the judge was given."""
    sizes, judge = [], Judge.judge

    def counting(self, records, *rest):
        sizes.append(len(records))
        if any("unlucky" in text for record in records for _, text in record.texts):
            raise RuntimeError
        return judge(self, records, *rest)

    monkeypatch.setattr(Judge, "judge", counting)
    return sizes


@pytest.mark.parametrize("target", [("-o", "out/all.jsonl"), ("--output-dir", "out")])
def test_the_results_equal_those_of_each_file_alone(command, monkeypatch, calls, target):
    def scanned():
        options = "--source", "--explain", "--rules", "rules.toml", "--force"
        command("scan", "in", *target, *options, "--summary", "summary.json", expect=3)
        return tree("out"), load("summary.json") | {"seconds": 0}

    Path("out").mkdir()
    write("rules.toml", '[[allow]]\nname = "staff"\nfield = "who"\nwords = ["fern"]\n')
    for number in range(10):
        write(f"in/{number}.jsonl", numbered(number) + b"oops\n" * (number == 4))
    write("in/2.csv", f"who,text\nfern,{HATE}\nash,{HATE}\n")
    write("in/5-large.jsonl.gz", gzip.compress(numbered(100)))
    monkeypatch.setattr(gathering, "GROUP_TASKS", 4)
    monkeypatch.setattr(gathering, "MOST_UNPACKED_BYTES", 5000)
    together = scanned()
    assert sorted(calls) == [5, 7, 9, 26, 100]
    monkeypatch.setattr(gathering, "SMALL_FILE_BYTES", -1)
    assert scanned() == together


def test_an_error_in_scoring_costs_only_its_own_file(command, calls):
    for name, text in {"a": FINE, "b": "an unlucky comment", "c": HATE}.items():
        write(f"in/{name}.jsonl", jsonl(text))
    command("scan", "in", "--output-dir", "out", "--summary", "summary.json", expect=4)
    statuses = [each["status"] for each in load("summary.json")["inputs"]]
    assert calls[0] == 3 and statuses == ["done", "failed", "done"]


def test_an_archives_members_share_calls(command, monkeypatch, calls):
    monkeypatch.setattr(gathering, "GROUP_TASKS", 4)
    monkeypatch.setattr(gathering, "SMALL_FILE_BYTES", -1)
    with zipfile.ZipFile("in.zip", "w") as archive:
        for number in range(6):
            archive.writestr(f"{number}.jsonl", jsonl(FINE, HATE))
    found = command("scan", "in.zip", "--source", "--only", "flagged").records
    assert [each["hate_source"] for each in found] == [f"in.zip/{n}.jsonl:2" for n in range(6)]
    assert sorted(calls) == [4, 8]


@pytest.mark.parametrize("small_bytes", [-1, 2**20], ids=["streamed", "gathered"])
@pytest.mark.parametrize(("limit", "value"), [("RECORDS", 10), ("CHARACTERS", 600)])
def test_a_large_batch_is_judged_in_portions(
    command, monkeypatch, calls, small_bytes, limit, value
):
    arguments = "scan", write("in.jsonl", numbered(30) + b"oops\n"), "--source"
    whole = command(*arguments, expect=3)
    monkeypatch.setattr(gathering, "SMALL_FILE_BYTES", small_bytes)
    monkeypatch.setattr(gathering, "GROUP_BYTES", 0)
    monkeypatch.setattr(gathering, f"PORTION_{limit}", value)
    assert command(*arguments, expect=3) == whole and calls == [30, 10, 10, 10]
