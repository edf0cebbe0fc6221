"""`eval`, `calibrate` and `report` with harms, the recheck and other languages."""

import json
import re
from pathlib import Path

import pytest
from helpers import FINE, GERMAN, HATE, INSULT, THREAT, jsonl, parse_jsonl, write

from hatefilter.scoring.bundle import Bundle

INSULTS = (INSULT, "What a stupid, worthless idiot you are.")
OTHERS = (FINE, HATE, THREAT, "The bus was late again this morning.")


@pytest.fixture
def labelled():
    rows = ({"text": text, "label": text in INSULTS} for text in (*INSULTS, *OTHERS))
    return write("labelled.jsonl", jsonl(*rows))


def page_content():
    return json.loads(
        re.search(r'application/json">(.*)</script>', Path("report.html").read_text())[1]
    )


def test_eval_measures_one_harm_whatever_hate_flags(command, labelled):
    scores = [each["harm_insult"] for each in command("scan", labelled, "--harms").records]
    options = ("eval", labelled, "--harm", "insult", "--errors", "errors.jsonl")
    result = command(*options, "--threshold", min(scores[:2]), "--json").json
    assert (result["harm"], result["accuracy"], result["auc"]) == ("insult", 1, 1)
    strict = Bundle.open().config.threshold("strict", harm="insult")
    assert result["modes"]["strict"]["threshold"] == strict
    assert not Path("errors.jsonl").read_bytes()

    assert b"labelled insult" in command(*options, "--threshold", 0).out
    wrong = parse_jsonl(Path("errors.jsonl").read_bytes())
    assert [each["harm_insult"] for each in wrong] == scores[2:]


def test_the_pages_marks_count_only_for_what_they_were_made_on(command):
    marks = [
        {"text": THREAT, "label_threat": 1, "hate_reason": "threat", "hate_source": "a:1"},
        {"text": FINE, "label_threat": 0, "hate_reason": "threat", "hate_source": "a:2"},
        {"text": HATE, "label": 1, "hate_reason": "hate", "hate_source": "a:3"},
    ]
    labels = write("labels.jsonl", jsonl(*marks))
    assert command("eval", labels, "--json").json["count"] == 1
    result = command("eval", labels, "--harm", "threat", "--json").json
    assert (result["count"], result["precision"]) == (2, 1)
    goal = ("--harm", "threat", "--min-precision", 0.9)
    assert b"precision 100.0%" in command("calibrate", labels, *goal).out
    assert "--harm threat" in command("eval", write("a.jsonl", jsonl(marks[0])), expect=2).err


def test_eval_counts_every_flag_that_scan_would_give(command, labelled):
    options = ("--flag-on", "insult=0.5", "--json")
    cells = command("eval", labelled, *options).json["confusion"]
    flags = command("scan", labelled, *options[:-1]).flags
    assert (cells["true_positives"], cells["false_positives"]) == (2, sum(flags[2:]))
    assert "--flag-on" in command("eval", labelled, "--harm", "threat", *options, expect=2).err


def test_english_only_leaves_rows_out(command):
    source = write("in.jsonl", jsonl({"text": GERMAN, "label": 1}, {"text": FINE, "label": 0}))
    result = command("eval", source, "--english-only", "--json").json
    assert (result["count"], result["left_out"]) == (1, 1)


@pytest.mark.parametrize(
    ("options", "advised"),
    [
        ("--harm insult", r"--flag-on insult=[\d.]+"),
        ("--harm insult --recheck", r"--flag-on insult=[\d.]+ --recheck"),
        ("--recheck", r"--threshold [\d.]+ --recheck"),
    ],
)
def test_calibrates_advice_gives_the_promised_flags(command, labelled, options, advised):
    shown = command("calibrate", labelled, "--max-false-positives", 0.25, *options.split()).out
    advice = re.search(f"hatefilter scan ({advised})\n", shown.decode())[1].split()
    no_hate = ["--threshold", 1] if "--harm" in options else []
    flags = command("scan", labelled, *advice, *no_hate).flags
    assert f"recall {sum(flags[:2]) / 2:.1%}".encode() in shown
    assert f"false positives {sum(flags[2:]) / 4:.1%}".encode() in shown and sum(flags[2:]) <= 1


def test_the_report_finds_the_rechecks_threshold(command):
    step = round(Bundle.open().config.threshold("balanced", recheck=True) * 10_000)
    rows = (
        {"text": HATE, "hate_score": each / 10_000, "hate_flag": each == step}
        for each in (step, step - 1)
    )
    command("report", write("close.jsonl", jsonl(*rows)))
    assert page_content()["threshold"] == step
    wide = write("wide.jsonl", jsonl({"text": HATE, "hate_score": 1, "hate_flag": True}))
    command("report", wide, "--recheck")
    assert page_content()["threshold"] == step


def test_a_rare_harm_is_listed_among_many_flags_and_explained_by_itself(command):
    source = write("in.jsonl", jsonl(*[HATE] * 20, INSULT, FINE))
    options = (
        "--flag-on",
        "insult=0.5",
        "--threshold",
        command("check", HATE, "--json").json["hate_score"],
    )
    command("scan", source, *options, "--target", "--language", "-o", "scanned.csv")
    command("report", "scanned.csv", "--top", 4)
    content = page_content()
    assert content["reasons"] == [["hate", {"flagged": 20}], ["insult", {"flagged": 1}]]
    assert content["languages"] == [["en", {"records": 22, "flagged": 21}]]
    assert ["origin", {"flagged": 20}] in content["targets"]
    (row,) = (row for row in content["rows"] if row["reason"] == "insult")
    spans = command("check", INSULT, *options, "--json").json["hate_spans"]
    assert len(content["rows"]) == 4 and row["parts"][1::2] == [span["text"] for span in spans]
