"""`check`, `scan --explain`, `eval` and `calibrate`."""

import json
from pathlib import Path

import pytest
from helpers import (
    FINE,
    GARDENING,
    HATE,
    hatefilter,
    jsonl,
    on_a_terminal,
    parse_csv,
    parse_jsonl,
    scan,
    write,
)

from hatefilter.scoring.bundle import Bundle


def labelled(*pairs):
    return write(
        "labels.jsonl",
        jsonl(
            *({"text": text, "label": label, "where": {"room": text[:1]}} for text, label in pairs)
        ),
    )


def test_check():
    flagged, clean, empty = hatefilter("check", HATE, FINE, "", "--json").records
    assert [flagged["hate_flag"], clean["hate_flag"], empty["hate_flag"]] == [True, False, None]
    assert "Immigrants" in [span["text"] for span in flagged["hate_spans"]]
    assert (
        hatefilter("check", HATE)
        .out.decode()
        .startswith(f"flagged  {flagged['hate_score']:.4f}  {HATE}")
    )


def test_check_highlights_words_but_obeys_no_markup():
    shown = on_a_terminal("check", f"[bold]{HATE}[/nonsense] \x1b]0;title\x07", stream="stdout")
    assert b"[/nonsense] \\u001b]0;title\\u0007" in shown and b"\x1b[1;7m" in shown


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (f"🙂🙂 <p>{HATE}</p>", "Immigrants"),
        (HATE.replace("Immigrants", "1mm1gr4nts"), "1mm1gr4nts"),
        (HATE.replace("Immigrants", "i m m i g r a n t s"), "i m m i g r a n t s"),
        (f"{GARDENING * 300}{HATE} {GARDENING * 50}", "Immigrants"),
    ],
    ids=["html and emoji", "digits", "spaced", "long"],
)
def test_spans_point_into_the_fields_own_text(text, word):
    flagged, clean = scan("--explain", stdin=jsonl(text, FINE)).records
    assert "hate_spans" not in clean
    assert word in [span["text"] for span in flagged["hate_spans"]]
    for span in flagged["hate_spans"]:
        assert list(span) == ["start", "end", "text", "weight"]
        assert text[span["start"] : span["end"]] == span["text"] and 0 < span["weight"] <= 1


def test_spans_name_their_field_and_fit_a_cell():
    header, row = scan("--explain", stdin=f"title,selftext\n{FINE},{HATE}\n").rows()
    assert header[-1] == "hate_spans" and {span["field"] for span in json.loads(row[-1])} == {
        "selftext"
    }


def test_eval():
    labels = labelled(
        (HATE, 1),
        (HATE, "YES"),
        (HATE, 0.2),
        (FINE, "0,5"),
        (FINE, False),
        (FINE, " no"),
        (FINE, "0"),
        (FINE, ""),
        ("", 1),
    )
    result = hatefilter(
        "eval",
        labels,
        "--label-field",
        "label",
        "--json",
        "--by",
        "where.room",
        "--errors",
        "wrong.jsonl",
    ).json
    assert list(result["confusion"].values()) == [2, 1, 1, 3] and result["left_out"] == 2
    expected = {
        "accuracy": 5 / 7,
        "precision": 2 / 3,
        "recall": 2 / 3,
        "specificity": 3 / 4,
        "f1": 2 / 3,
        "macro_f1": 17 / 24,
        "auc": 17 / 24,
    }
    assert {name: result[name] for name in expected} == pytest.approx(expected)
    assert all(
        result["intervals"][name][0] < value < result["intervals"][name][1]
        for name, value in expected.items()
    )
    assert list(result["modes"]) == ["strict", "balanced", "sensitive"]
    assert {group: row["count"] for group, row in result["by"].items()} == {"T": 4, "I": 3}
    assert [record["hate_source"] for record in parse_jsonl(Path("wrong.jsonl").read_bytes())] == [
        "labels.jsonl:3",
        "labels.jsonl:4",
    ]
    assert "specificity  0.750" in hatefilter("eval", labels, "--by", "where.room").out.decode()


def test_eval_reads_tables_and_named_labels():
    table = write("labels.csv", f"Comment;Verdict\n{HATE};removed\n{FINE};kept\n={FINE};removed\n")
    assert (
        "labels.csv: line 2: unknown label 'removed'"
        in hatefilter("eval", table, "--label-field", "verdict", expect=2).err
    )
    run = hatefilter(
        "eval",
        table,
        "--label-field",
        "verdict",
        "--positive",
        "Removed",
        "--json",
        "--errors",
        "wrong.csv",
    )
    assert run.json["recall"] == 0.5
    assert parse_csv(Path("wrong.csv").read_bytes(), ";")[1][0] == f"'={FINE}"


@pytest.mark.parametrize(
    "options",
    [
        ["--label-field", "nope"],
        ["--label-field", "text"],
        ["--by", "nope"],
        ["--positive", "nope"],
        ["--errors", "labels.jsonl"],
    ],
    ids=" ".join,
)
def test_eval_refuses_what_cannot_be_meant(options):
    run = hatefilter("eval", labelled((HATE, 1), (FINE, 0)), *options, expect=2)
    assert run.out == b"" and "vermin" not in run.err


@pytest.mark.parametrize("allowed", [0, 0.05, 0.6])
def test_a_calibrated_threshold_keeps_its_promise_in_a_scan(allowed):
    words = f"{FINE} {GARDENING}".split()
    harmless = [" ".join(words[start : start + size]) for start in range(20) for size in (2, 4, 7)]
    labels = labelled((HATE, 1), *((text, 0) for text in harmless))
    run = hatefilter("calibrate", labels, "--max-false-positives", allowed, "--json")
    caught, *alarms = scan(labels, "--threshold", run.json["threshold"]).flags
    assert (
        sum(alarms) / 60 == run.json["false_positive_rate"] <= allowed
        and caught == run.json["recall"]
    )
    assert run.json["exact"] == Bundle.open().config.needs_exact(run.json["threshold"])
    assert "too small" in run.err


def test_calibrate_for_precision():
    labels = labelled(*[(HATE, 1)] * 200, (HATE, 0), (FINE, 1), *[(FINE, 0)] * 50)
    run = hatefilter("calibrate", labels, "--min-precision", 0.9, "--json")
    assert (run.json["precision"], run.json["recall"], run.err) == (200 / 201, 200 / 201, "")
    assert "no threshold" in hatefilter("calibrate", labels, "--min-precision", 1, expect=4).err
    assert "--max-false-positives" in hatefilter("calibrate", labels, expect=2).err
