"""Small files are scored together, with the results that each would get alone."""

import gzip
import zipfile
from pathlib import Path

import psutil
import pytest
from helpers import FINE, HATE, jsonl, load, numbered, tree, write

from hatefilter.records.batch import Batch, Record, Reject
from hatefilter.scan import batching
from hatefilter.scan.inputs import Input
from hatefilter.verdicts.judge import Judge


@pytest.fixture
def calls(monkeypatch):
    """How many records each call to the judge was given."""
    sizes, judge = [], Judge.judge

    def counting(self, texts, *rest):
        sizes.append(texts.count)
        if any("unlucky" in text for text in texts.values):
            raise RuntimeError
        return judge(self, texts, *rest)

    monkeypatch.setattr(Judge, "judge", counting)
    return sizes


@pytest.mark.parametrize(
    "target", ["-o out/all.jsonl", "--output-dir out", "--output-dir out --source"]
)
def test_the_results_equal_those_of_each_file_alone(command, monkeypatch, calls, target):
    def scanned():
        calls.clear()
        options = *target.split(), "--explain", "--rules", "rules.toml", "--force"
        command("scan", "in", *options, "--summary", "summary.json", expect=3)
        return tree("out"), load("summary.json") | {"seconds": 0}

    Path("out").mkdir()
    write("rules.toml", '[[allow]]\nname = "staff"\nfield = "who"\nwords = ["fern"]\n')
    for number in range(10):
        write(f"in/{number}.jsonl", numbered(number) + b"oops\n" * (number == 4))
    write("in/2.csv", f"who,text\nfern,{HATE}\nash,{HATE}\n")
    write("in/5-large.jsonl.gz", gzip.compress(numbered(100)))
    together = scanned()
    assert calls == [147]
    monkeypatch.setattr(batching, "MOST_JOINED", 1)
    assert scanned() == together and len(calls) == 11


def test_an_error_in_scoring_costs_only_its_own_file(command, calls):
    for name, text in {"a": FINE, "b": "an unlucky comment", "c": HATE}.items():
        write(f"in/{name}.jsonl", jsonl(text))
    command("scan", "in", "--output-dir", "out", "--summary", "summary.json", expect=4)
    statuses = [each["status"] for each in load("summary.json")["inputs"]]
    assert calls[0] == 3 and statuses == ["done", "failed", "done"]


def test_an_archives_members_share_a_call(command, calls):
    with zipfile.ZipFile("in.zip", "w") as archive:
        for number in range(6):
            archive.writestr(f"{number}.jsonl", jsonl(FINE, HATE))
    found = command("scan", "in.zip", "--source", "--only", "flagged").records
    assert [each["hate_source"] for each in found] == [f"in.zip/{n}.jsonl:2" for n in range(6)]
    assert calls == [12]


def test_a_large_batch_is_judged_in_pieces(command, monkeypatch, calls):
    arguments = "scan", write("in.jsonl", jsonl(*["x" * 100] * 30) + b"oops\n"), "--source"
    whole = command(*arguments, expect=3)
    monkeypatch.setattr(batching, "BATCH_SIZE", 2000)
    assert command(*arguments, expect=3) == whole and calls == [30, 10, 10, 10]


def test_the_rechecks_batches_grow_only_while_they_are_quick(command, monkeypatch, calls):
    arguments = "scan", write("in.jsonl", numbered(300)), "--recheck", "--jobs", 1
    monkeypatch.setattr(batching, "RECHECK_BATCH_SIZE", 2000)
    monkeypatch.setattr(batching, "RECHECK_SECONDS", 1e-9)
    slow, most = command(*arguments), max(calls)
    monkeypatch.setattr(batching, "RECHECK_SECONDS", 1e9)
    assert command(*arguments) == slow and most < 30 < max(calls)


def test_a_trickle_does_not_grow_the_rechecks_batches():
    assert batching.next_recheck_size(2000, 0) == batching.RECHECK_BATCH_SIZE
    assert batching.next_recheck_size(batching.BATCH_SIZE, 0) == batching.MOST_RECHECKED


def test_short_lines_are_joined_by_their_number(command, monkeypatch, calls):
    monkeypatch.setattr("hatefilter.formats.blocks.MOST_LINES", 100)
    monkeypatch.setattr(batching, "BATCH_SIZE", 25_000)
    command("scan", write("in.txt", "hi\n" * 600), "--from", "lines")
    assert calls == [200] * 3


@pytest.mark.parametrize(("filled", "expected"), [("id", [20, 20]), ("text", [10] * 4)])
def test_wide_lines_are_joined_unless_they_are_all_text(
    command, monkeypatch, calls, filled, expected
):
    monkeypatch.setattr("hatefilter.formats.blocks.MOST_LINES", 10)
    monkeypatch.setattr(batching, "BATCH_SIZE", 12_000)
    monkeypatch.setattr("hatefilter.scan.tasks.BATCH_SIZE", 12_000)
    record = {"id": "1", "text": FINE} | {filled: "x" * 1000}
    command("scan", write("in.jsonl", jsonl(*[record] * 40)))
    assert calls == expected


def test_inputs_that_fail_are_not_held_open(command, monkeypatch):
    """The reader is many small inputs ahead of the one that is reported.

    It is watched on its own thread, between two inputs, where it needs no file.
    """
    padding = FINE * 6000
    refused, damaged = f"%PDF-1.7\n{padding}", f'[{{"text": "a"}}}}{padding}'
    for number in range(10):
        write(f"in/{number}.csv", refused)
        write(f"in/{number}.json", damaged)
    held, folder, open_ = [], Path("in").resolve(), Input.open

    def opening(*arguments):
        files = (Path(each.path) for each in psutil.Process().open_files())
        held.append([file.name for file in files if file.parent == folder])
        return open_(*arguments)

    monkeypatch.setattr(Input, "open", opening)
    assert command("scan", "in", "--output-dir", "out", expect=4).err.count("in/") == 20
    assert held == [[]] * 20


def test_pieces_keep_everything_and_end_with_the_record_that_fills_them():
    lengths = [100, 100, 5000, 0, 100, 100, 100, 100]
    records = [Record(at, at, b"{}", [("text", "x" * n)] * bool(n)) for at, n in enumerate(lengths)]
    batch = Batch.of(records, rejects=[Reject("in", 1, "torn", "")], passed_over=2)
    pieces = batching.cut(batch, 600)
    assert [piece.records for piece in pieces] == [records[:3], records[3:7], records[7:]]
    assert [(len(piece.rejects), piece.passed_over) for piece in pieces] == [(1, 2), (0, 0), (0, 0)]
