"""No run replaces the only copy of anything, nor a file that it did not write."""

import gzip
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import FINE, HATE, jsonl, load, parse_jsonl, tree, write

from hatefilter.scan import run

SEEN = ("--seen", "seen.db")
STATE = Path("out/.hatefilter/state.jsonl")


def comments(*ids):
    return jsonl(*({"id": id_, "text": FINE} for id_ in ids))


def found(folder, field="id"):
    """By each file that is in view, that field of its records."""
    return {
        path.name: [record[field] for record in parse_jsonl(path.read_bytes())]
        for path in Path(folder).glob("*.jsonl")
    }


@pytest.fixture
def night(command):
    def scan(content, *options, expect=0):
        write("in/a.jsonl", content)
        return command("scan", "in", "--output-dir", "out", *options, expect=expect)

    return scan


def test_a_named_output_is_kept_under_seen_unless_it_is_empty(command):
    os.mkdir("out")
    for ids in ([1], [1], [1, 2], [3]):
        command("scan", write("in.jsonl", comments(*ids)), *SEEN, "-o", "out/o.jsonl")
    assert found("out") == {"o.earlier-1.jsonl": [1], "o.earlier-2.jsonl": [2], "o.jsonl": [3]}


def test_a_run_that_was_started_twice_leaves_the_first_output_in_place(command, monkeypatch):
    open_store = run.open_store

    @contextmanager
    def after_the_other_run(path):
        write("out.jsonl", comments(1))
        with open_store(path) as store:
            yield store

    monkeypatch.setattr(run, "open_store", after_the_other_run)
    second = command("scan", write("in.csv", "text\nhi\n"), *SEEN, "-o", "out.jsonl", expect=4)
    assert "another run wrote it" in second.err and found(".") == {"out.jsonl": [1]}


def test_named_rejects_are_kept_unless_the_new_ones_hold_them(command):
    os.mkdir("out")
    for broken in (b"{one\n", b"{one\n", b"{one\n{two\n", b"{three\n"):
        write("in.jsonl", comments(1) + broken)
        command("scan", "in.jsonl", "--rejects", "out/r.jsonl", expect=3)
    assert found("out", "raw") == {"r.earlier-1.jsonl": ["{one", "{two"], "r.jsonl": ["{three"]}


@pytest.mark.parametrize("ending", [".json", ".json.gz"])
def test_a_summary_replaces_only_a_summary(command, ending):
    write(f"out/s{ending}", "my notes")
    for ids in ([1], [1, 2]):
        command("scan", write("in.jsonl", comments(*ids)), "--summary", f"out/s{ending}")
    assert tree("out").keys() == {f"s{ending}", f"s.earlier-1{ending}"}
    assert tree("out")[f"s.earlier-1{ending}"] == b"my notes"


@pytest.mark.parametrize("first_ids", [(1,), (0,)], ids=["with an output", "with an empty one"])
@pytest.mark.parametrize("later", [b"", b"{other\n"], ids=["none later", "others later"])
def test_rejects_are_kept_with_their_output(command, night, first_ids, later):
    command("scan", write("old.jsonl", comments(0)), *SEEN)
    torn = f'{{"text": "He said "so": {HATE}"}}'
    night(comments(*first_ids) + f"{torn}\n".encode(), *SEEN, expect=3)
    night(comments(2) + later, *SEEN, expect=3 if later else 0)
    assert found("out/.hatefilter/rejects", "raw") == {
        "a.earlier-1.jsonl.rejects.jsonl": [torn],
        **({"a.jsonl.rejects.jsonl": ["{other"]} if later else {}),
    }
    night(comments(3), *SEEN)
    assert found("out") == {
        **({"a.earlier-1.jsonl": [1]} if 1 in first_ids else {}),
        "a.earlier-2.jsonl": [2],
        "a.jsonl": [3],
    }


def test_a_failed_input_takes_no_earlier_rejects_away(command):
    for content, code in (
        (gzip.compress(comments(1) + b"{one\n"), 3),
        (gzip.compress(comments(1) + b"{two\n" + comments(*range(9000)))[:-8], 4),
    ):
        command("scan", write("a.jsonl.gz", content), "--output-dir", "out", expect=code)
    assert sorted(found("out/.hatefilter/rejects", "raw").values()) == [["{one"], ["{two"]]


@pytest.mark.parametrize("options", [(), SEEN], ids=["plain", "seen"])
def test_a_file_of_someone_else_fails_its_input_until_forced(night, options):
    write("out/a.jsonl", comments("theirs"))
    for _ in range(2):
        assert "--force" in night(comments(1), *options, expect=4).err
        assert found("out") == {"a.jsonl": ["theirs"]}
    night(comments(1), *options, "--force")
    assert found("out") == {"a.jsonl": [1], "a.earlier-1.jsonl": ["theirs"]}


def test_without_its_state_a_folder_still_takes_the_same_outputs(night):
    night(comments(1))
    STATE.unlink()
    night(comments(1, 2))
    assert found("out") == {"a.jsonl": [1, 2]}


@pytest.mark.parametrize("edit", [b"7", b'"checked"'], ids=["same size", "longer"])
def test_an_output_that_somebody_edited_is_kept(night, edit):
    night(comments(1))
    edited = write("out/a.jsonl", Path("out/a.jsonl").read_bytes().replace(b"1", edit, 1))
    content = edited.read_bytes()
    night(comments(2))
    assert tree("out")["a.earlier-1.jsonl"] == content and found("out")["a.jsonl"] == [2]


def test_the_output_of_an_input_that_is_gone_is_kept(command, night):
    night(comments(1))
    shutil.rmtree("in")
    command("scan", write("other/a.jsonl", comments(2)), "--output-dir", "out")
    assert found("out") == {"a.earlier-1.jsonl": [1], "a.jsonl": [2]}


def test_a_run_without_seen_keeps_an_output_of_seen_and_replaces_its_own(night):
    night(comments(1), *SEEN)
    night(comments(2))
    night(comments(3), "--summary", "summary.json")
    assert found("out") == {"a.earlier-1.jsonl": [1], "a.jsonl": [3]}
    assert load("summary.json")["read"] == 1
