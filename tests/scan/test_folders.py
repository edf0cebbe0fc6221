"""Nightly runs with `--output-dir`."""

import gzip
import json
import os
from pathlib import Path

import pytest
from helpers import (
    FINE,
    HATE,
    jsonl,
    load,
    numbered,
    parse_jsonl,
    patched,
    scan,
    start_scan,
    tree,
    wait_until,
    write,
)

STATE = Path("out/.hatefilter/state.jsonl")


def nightly(*arguments, folder="out", **options):
    scan("in", "--output-dir", folder, "--summary", "s.json", *arguments, **options)
    return {
        os.path.relpath(report["path"], "in"): report["status"]
        for report in load("s.json")["inputs"]
    }


def outputs(folder="out"):
    return sorted(name for name in tree(folder) if not name.startswith(".hatefilter"))


def test_the_tree_is_mirrored_and_other_files_are_listed():
    write("in/b/a.jsonl", jsonl(HATE))
    write("in/a.csv", "text\nhello\n")
    write("in/chat.json.gz", gzip.compress(json.dumps({"messages": [{"text": FINE}]}).encode()))
    others = [".hidden.jsonl", "c.jsonl.part", "README.md", "notes.txt", "photo"]
    for name in others:
        write(
            f"in/{name}", b"\x89PNG\r\n" if name == "photo" else "Some words about these files.\n"
        )
    nightly(folder="in/out")
    statuses = nightly("--force", folder="in/out")
    assert list(statuses) == sorted(statuses)
    assert statuses == dict.fromkeys(
        ["a.csv", "b/a.jsonl", "chat.json.gz"], "done"
    ) | dict.fromkeys([*others, "out"], "ignored")
    assert outputs("in/out") == ["a.csv", "b/a.jsonl", "chat.json.jsonl.gz"]
    assert Path("in/out/b/a.jsonl").read_bytes() == scan("in/b/a.jsonl").out


def test_a_second_run_does_only_what_is_new():
    for name in "abcd":
        write(f"in/{name}.jsonl", jsonl(HATE) + b"{\n")
    nightly("--fail-on-flag", expect=1)
    assert set(nightly("--fail-on-flag").values()) == {"skipped"} and load("s.json")["read"] == 0

    before = os.stat("in/a.jsonl")
    write("in/a.jsonl", jsonl(HATE.upper()) + b"{\n")
    os.utime("in/a.jsonl", ns=(before.st_atime_ns, before.st_mtime_ns))
    os.remove("out/b.jsonl")
    write("out/c.jsonl", "")
    write("in/e.jsonl", jsonl(FINE))
    assert list(nightly(expect=3).values()) == ["done", "done", "done", "skipped", "done"]
    assert set(nightly("--mode", "strict", expect=3).values()) == {"done"}
    assert set(nightly("--mode", "strict", "--force", expect=3).values()) == {"done"}


def test_another_model_redoes_everything(bundle_copy):
    write("in/a.jsonl", jsonl(FINE))
    nightly()
    assert nightly("--model", bundle_copy()) == {"a.jsonl": "skipped"}
    assert nightly("--model", bundle_copy(model_id="another")) == {"a.jsonl": "done"}


def test_a_file_that_grew_while_it_was_read_is_redone():
    write("in/a.jsonl", jsonl(FINE))
    grow = (
        "from hatefilter.formats.json.writer import JsonlWriter\n"
        "JsonlWriter.finish = lambda _: open('in/a.jsonl', 'ab', 0).write(b'{\"text\": \"late\"}')"
    )
    nightly(command=patched(grow))
    assert nightly() == {"a.jsonl": "done"} and load("s.json")["read"] == 2


def test_rejects_are_always_kept_and_go_when_the_input_is_mended():
    write("in/x/a.jsonl", jsonl(FINE) + b"oops\n" + jsonl(FINE))
    nightly("--rejects", "all.jsonl", expect=3)
    (kept,) = tree("out/.hatefilter/rejects").values()
    assert parse_jsonl(kept)[0]["raw"] == "oops" and Path("all.jsonl").read_bytes() == kept
    write("in/x/a.jsonl", jsonl(FINE))
    nightly()
    assert not tree("out/.hatefilter/rejects")


def test_one_bad_file_fails_alone_and_is_tried_again():
    write("in/a.jsonl.gz", gzip.compress(numbered(3000))[:-50])
    write("in/b.jsonl", jsonl({"kind": "like"}))
    write("in/c.jsonl", jsonl(FINE))
    assert list(nightly(expect=4).values()) == ["failed", "failed", "done"]
    assert "cut off" in load("s.json")["inputs"][0]["error"] and outputs() == ["c.jsonl"]
    assert list(nightly(expect=4).values()) == ["failed", "failed", "skipped"]


def test_two_inputs_never_share_an_output():
    write("in/chat.json.jsonl", jsonl("first"))
    nightly()
    write("in/chat.json", json.dumps([{"text": "second"}]))
    assert nightly("--force", expect=4) == {"chat.json": "failed", "chat.json.jsonl": "done"}
    assert load("out/chat.json.jsonl")["text"] == "first"
    assert list(nightly(folder="fresh", expect=4).values()) == ["done", "failed"]


def test_the_summary_is_written_when_the_whole_run_fails():
    write("in/a.jsonl", jsonl(FINE))
    nightly("--model", "nowhere", expect=4)
    assert load("s.json")["exit_code"] == 4 and "nowhere" in load("s.json")["error"]


@pytest.mark.parametrize("renames_before_the_kill", range(9))
def test_a_rerun_after_kill_9_equals_an_unbroken_run(renames_before_the_kill):
    write("in/a.jsonl", numbered(50) + b"oops\n")
    write("in/b/c.jsonl.gz", gzip.compress(numbered(50)))
    nightly(folder="unbroken", expect=3)
    kill = (
        "import itertools, os\n"
        "steps, replace = itertools.count(), os.replace\n"
        f"def step(): next(steps) == {renames_before_the_kill} and os.kill(os.getpid(), 9)\n"
        "os.replace = lambda *names: (step(), replace(*names), step())"
    )
    scan("in", "--output-dir", "out", command=patched(kill), expect=-9)
    with start_scan("in", "--output-dir", "out") as rerun:
        assert rerun.wait(60) in (0, 3)
    assert tree("out") == tree("unbroken")


def test_an_overlapping_run_is_locked_out_and_a_dead_one_blocks_nobody():
    write("in/a.jsonl", jsonl(FINE))
    os.mkfifo("held")  # with no reader, the first run waits here while it holds the lock
    with start_scan("in", "--output-dir", "out", "--rejects", "held") as first:
        wait_until(STATE.exists)
        before = tree("out")
        assert (
            "another run" in scan("in", "--output-dir", "out", "--summary", "s.json", expect=4).err
        )
        assert not Path("s.json").exists() and tree("out") == before
        first.kill()
    assert nightly() == {"a.jsonl": "done"}


def test_state_of_version_1_opens_even_with_a_torn_line_and_newer_state_is_refused():
    source = write("in/a.jsonl", jsonl(FINE))
    nightly()
    status, settings = source.stat(), parse_jsonl(STATE.read_bytes())[1]["settings"]
    entry = {
        "output": "a.jsonl",
        "source": str(source.resolve()),
        "stamp": [status.st_size, status.st_mtime_ns, status.st_ctime_ns],
        "settings": settings,
        "output_bytes": os.path.getsize("out/a.jsonl"),
    }
    write(STATE, jsonl({"version": 1}, entry) + b'{"outp')
    assert nightly() == {"a.jsonl": "skipped"}
    write(STATE, jsonl({"version": 2}))
    assert "newer hatefilter" in scan("in", "--output-dir", "out", expect=4).err
