"""Folders that 0.1.0 scanned are taken up where it left them."""

import re
from pathlib import Path

import pytest
from helpers import jsonl, load, write
from promised import (
    MODEL,
    NIGHTLY,
    STORED,
    TUNED_NIGHTLY,
    adopt_states,
    differences,
    lay_out_stored_files,
    outputs,
    read_back,
    run,
)


@pytest.fixture(autouse=True)
def stored_files(in_scratch_folder):
    lay_out_stored_files()
    adopt_states()


def statuses():
    return {each["path"]: each["status"] for each in load("summary.json")["inputs"]}


def test_another_release_redoes_a_scanned_folder_once_and_knows_its_outputs():
    write("exports/new.jsonl", jsonl("the rain"))
    run(NIGHTLY)
    assert set(statuses().values()) == {"done", "ignored"}
    assert outputs("scanned").keys() == {*outputs(STORED / "scanned"), "new.jsonl"}
    run(NIGHTLY)
    assert set(statuses().values()) == {"skipped", "ignored"}


@pytest.mark.parametrize(
    ("line", "folder"), [(NIGHTLY, "scanned"), (TUNED_NIGHTLY, "tuned")], ids=["plain", "tuned"]
)
def test_a_rescan_gives_the_stored_files_and_summary(line, folder):
    run(line)
    assert not differences(load(f"{folder}_summary.json"), load("summary.json"))
    assert outputs(folder).keys() == outputs(STORED / folder).keys()
    for name in outputs(folder):
        old, new = read_back(STORED / folder / name), read_back(Path(folder, name))
        assert not differences(old, new, name)
        assert [list(record) for record in old] == [list(record) for record in new], name


@pytest.mark.parametrize(
    ("folder", "options", "flags"),
    [("scanned", "--by channel", 5), ("tuned", "--text-field said", 2)],
)
def test_the_report_lists_every_stored_flag(folder, options, flags):
    run(f"report {folder} {options} {MODEL}")
    listed = set(re.findall(r"[\w/.]+:\d+", Path("report.html").read_text()))
    records = {
        record.get("hate_source", f"{folder}/{name}:{number}"): record
        for name in outputs(folder)
        for number, record in enumerate(read_back(Path(folder, name)), 1)
    }
    flagged = {origin for origin, each in records.items() if each["hate_flag"] in (True, "true")}
    # Near misses are listed too, down to the bundle's sensitive threshold.
    too_low = {origin for origin, each in records.items() if (each["hate_score"] or 0) < 0.2}
    assert len(flagged) == flags and flagged <= listed
    assert too_low and not too_low & listed
