"""The commands still offer what 0.1.0 offered, and answer as it did. They may offer more."""

import re
import signal
from pathlib import Path

import pytest
from helpers import FINE, HATE, hatefilter, jsonl, load, scan, start_scan, write
from promised import (
    COMMANDS,
    MODEL,
    RUNS,
    STORED,
    answer,
    differences,
    lay_out_stored_files,
    options_of,
    run,
)

from hatefilter import __version__

# These intervals come from random resampling, so only their form is promised.
BOOTSTRAPPED = ("f1", "macro_f1")
# docs/upgrading.md names these.
CHANGED_DEFAULTS = {("hatefilter report", "--top"): "20000", ("hatefilter scan", "--split-mb"): "2"}
NEVER_DOCUMENTED = {("train evaluate", "--recipe")}


@pytest.fixture(autouse=True)
def stored_files(in_scratch_folder, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # its idle threads only cost time
    lay_out_stored_files()


@pytest.mark.parametrize("command", COMMANDS)
def test_options_keep_their_names_values_and_defaults(command):
    old, new = load(STORED / "options.json")[command], options_of(command)
    old = {name: was for name, was in old.items() if (command, name) not in NEVER_DOCUMENTED}
    assert old.keys() <= new.keys()
    for name, was in old.items():
        now = new[name]
        assert now["takes_value"] == was["takes_value"], name
        assert now["repeatable"] or not was["repeatable"], name
        assert was["required"] or not now["required"], name
        # A list of choices may give way to a placeholder once it grows long.
        assert set(was["choices"]) <= set(now["choices"] or was["choices"]), name
        default = CHANGED_DEFAULTS.get((command, name), was["default"])
        assert default in (None, now["default"]), name
    assert not [name for name in new.keys() - old.keys() if new[name]["required"]]


def test_the_version_is_printed():
    assert hatefilter("--version").out.decode() == f"hatefilter {__version__}\n"


def withdraw_all_but_the_precision(result):
    """0.1.0 claimed these from marks on flags, which cannot tell them."""
    rates = ("recall", "false_positive_rate")
    untold = ("accuracy", "specificity", "f1", "macro_f1", "auc", *rates)
    for figures in (result, *result.get("modes", {}).values()):
        for name in figures.keys() & {*untold, *(f"{rate}_interval" for rate in rates)}:
            figures[name] = None
    for name in untold:
        result.get("intervals", {}).pop(name, None)
    if "warnings" in result:
        result["warnings"] = [each for each in result["warnings"] if "the recall" not in each]


@pytest.mark.parametrize("name", RUNS)
def test_exit_code_output_and_files_are_as_they_were(name):
    old = load(STORED / "answers.json")[name]
    new = answer(name, expect=old["exit_code"])
    if name.endswith("downloaded_labels"):
        withdraw_all_but_the_precision(old["stdout"][0])
    elif name.startswith("eval"):
        for metric in BOOTSTRAPPED:
            del old["stdout"][0]["intervals"][metric]
            low, high = new["stdout"][0]["intervals"][metric]
            assert 0 <= low <= new["stdout"][0][metric] <= high <= 1
    assert not differences(old, new)


def test_a_plain_scan_adds_two_fields_after_the_records_own_bytes():
    """With the bundled model, whichever that is."""
    lines = jsonl(HATE, FINE, "").decode().splitlines()
    results = [(r"[01]\.\d{4}", "true"), (r"0\.\d{4}", "false"), ("null", "null")]
    written = scan(stdin="\n".join(lines)).out.decode().splitlines()
    for line, (score, flag), scanned in zip(lines, results, written, strict=True):
        added = f',"hate_score":{score},"hate_flag":{flag}}}'
        assert re.fullmatch(re.escape(line[:-1]) + added, scanned)


@pytest.mark.parametrize("arguments", ["--no-such-option", "missing.jsonl"])
def test_wrong_usage_exits_with_2(arguments):
    assert not run(f"scan {arguments} {MODEL}", expect=2).out


def test_a_flag_wins_over_malformed_records():
    run(f"scan odd/torn.jsonl --fail-on-flag {MODEL}", expect=1)


def test_a_failed_input_wins_over_both_and_is_in_the_summary():
    write("cut.json.gz", Path("exports/video.json.gz").read_bytes()[:-12])
    inputs = "odd/torn.jsonl cut.json.gz --output-dir out"
    run(f"scan {inputs} --fail-on-flag --summary summary.json {MODEL}", expect=4)
    expected = {
        "exit_code": 4,
        "inputs": [
            {"status": "done", "error": None, "flagged": 1, "malformed": 1},
            {"status": "failed", "error": "some message", "output": None},
        ],
    }
    assert not differences(expected, load("summary.json"))
    assert Path("out/.hatefilter/rejects/torn.jsonl.rejects.jsonl").stat().st_size


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_has_its_exit_code(stop, code):
    def heed_ctrl_c():  # a shell's background job would hand down an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start_scan(*MODEL.split(), preexec_fn=heed_ctrl_c) as process:
        process.stdin.write(jsonl(FINE))
        process.stdin.flush()
        assert process.stdout.readline()
        process.send_signal(stop)
        assert process.wait(60) == code
