"""`--harms`, `--flag-on` and `--target`, in `scan` and `check`."""

import os

import pytest
from helpers import FINE, HATE, INSULT, OLD_BUNDLE, THREAT, jsonl, load, write

from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.outputs import HARMS

HARM_FIELDS = [f"harm_{harm}" for harm in HARMS]
RELIGIOUS_HATE = "Muslims are disgusting animals and should all be deported."


@pytest.fixture
def comments():
    return write("in.jsonl", jsonl(HATE, FINE, THREAT, INSULT, "[deleted]"))


def test_harms_add_scores_and_change_nothing_else(command, comments):
    plain, records = command("scan", comments).records, command("scan", comments, "--harms").records
    for before, record in zip(plain, records, strict=True):
        assert list(record) == [*before, *HARM_FIELDS] and before.items() < record.items()
    _, fine, threat, insult, deleted = records
    assert threat["harm_threat"] > insult["harm_threat"] and fine["harm_threat"] < 0.1
    assert insult["harm_insult"] > 0.5 > fine["harm_insult"]
    assert {deleted[field] for field in HARM_FIELDS} == {None}


def test_a_harm_flags_from_its_printed_score_up(command, comments):
    score = command("scan", comments, "--harms").records[2]["harm_threat"]
    options = ("scan", comments, "--threshold", 1, "--flag-on")
    record = command(*options, f"threat={score}", "--fail-on-flag", expect=1).records[2]
    assert list(record) == ["text", "hate_score", "hate_flag", "hate_reason", "harm_threat"]
    assert (record["hate_flag"], record["hate_reason"]) == (True, "threat")
    if score < 1:
        record = command(*options, f"threat={score + 0.0001:.4f}").records[2]
        assert (record["hate_flag"], record["hate_reason"]) == (False, None)


def test_the_mode_sets_a_harms_threshold_and_the_summary_tells_it(command, comments):
    options = "--mode strict --flag-on threat --flag-on insult=0.9 --flag-on insult=0.25 --target"
    command("scan", comments, *options.split(), "--summary", "summary.json")
    summary, threat = load("summary.json"), Bundle.open().config.threshold("strict", harm="threat")
    assert summary["flag_on"] == {"insult": 0.25, "threat": threat}
    assert (summary["target"], summary["harms"], summary["recheck"]) == (True, False, False)


def test_a_records_harm_is_its_highest_and_explains_its_flag(command):
    source = write("in.jsonl", jsonl({"title": INSULT, "selftext": FINE}, INSULT))
    options = "--flag-on insult=0.5 --threshold 1 --explain --target".split()
    both, alone = command("scan", source, *options).records
    assert both["harm_insult"] == alone["harm_insult"] and both["hate_target"] is None
    assert {span["field"] for span in both["hate_spans"]} == {"title"}
    checked = command("check", INSULT, "--json", "--harms").json
    assert alone["hate_spans"] == checked["harm_spans"]["insult"] != []


def test_targets_come_from_every_hateful_text(command):
    source = write("in.jsonl", jsonl({"title": HATE, "selftext": RELIGIOUS_HATE}, FINE, ""))
    both, *others = (each["hate_target"] for each in command("scan", source, "--target").records)
    assert {"religion", "origin"} <= set(both) and others == [None, None]


def test_a_target_is_an_empty_list_when_unsure(command, bundle_copy):
    harms = load(Bundle.open().folder / "config.json")["harms"] | {"group_threshold": 1}
    options = ("check", FINE, "--target", "--threshold", 0, "--model", bundle_copy(harms=harms))
    assert command(*options, "--json").json["hate_target"] == []
    assert b"hate_target:  unsure" in command(*options).out


def test_check_shows_the_words_behind_each_harm(command):
    options = ("--harms", "--flag-on", "insult=0.5", "--threshold", 1)
    lines = command("check", INSULT, *options).out.decode().splitlines()
    shown = dict(map(str.strip, line.split(":", 1)) for line in lines[1:])
    assert shown["hate_reason"] == "insult" and shown["because of"] in shown["harm_insult"]
    assert command("check", FINE, *options, "--json").json["harm_spans"] == {h: [] for h in HARMS}
    assert "harm_spans" not in command("check", FINE, "--json").json


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["--flag-on", "rude"], "toxic, insult, threat"),
        *((["--flag-on", f"threat={bad}"], "0 to 1") for bad in ("1.5", "-1", "nan", "high", "")),
        (["--recheck", "--model", OLD_BUNDLE], "Leave out --recheck"),
        *(
            ([*option.split(), "--model", OLD_BUNDLE], "leave out --model")
            for option in ("--harms", "--target", "--flag-on threat")
        ),
    ],
)
def test_wrong_usage_is_refused_before_any_output(command, comments, options, remedy):
    for arguments in (
        ["scan", comments, "-o", "out.csv", "--summary", "summary.json"],
        ["scan", comments, "--output-dir", "out"],
        ["check", FINE],
        ["eval", comments, "--errors", "errors.csv"],
        ["calibrate", comments, "--min-precision", 0.9],
    ):
        run = command(*arguments, *options, expect=2)
        assert remedy in run.err and not run.out
    assert os.listdir() == [comments.name]


def test_info_shows_and_verifies_the_further_models(command, bundle_copy):
    shown, config = command("info", "--json").json, Bundle.open().config
    assert shown["recheck"]["modes"]["strict"]["threshold"] == config.threshold("strict", True)
    assert shown["harms"]["modes"].keys() == set(HARMS) and "recheck.onnx" in shown["files"]
    assert b"no --recheck" in command("info", "--model", OLD_BUNDLE).out
    write(bundle_copy() / "harms.onnx", "cut off")
    assert "harms.onnx: damaged" in command("info", "--model", "bundle", expect=4).err
