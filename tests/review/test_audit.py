"""`sample`, and what `eval`, `calibrate` and the estimator make of its records."""

import csv
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import FINE, HATE, jsonl, parse_jsonl, write

from hatefilter.metrics import wilson_interval
from hatefilter.review.audit.survey import Survey, draw, strata


def records(count, start=0, scale=1.0, day="2026-03-02", **more):
    """As scanned. The score rises with the id, and the top twentieth is flagged."""
    return [
        {
            "id": start + n,
            "time": day,
            "text": f"Comment number {start + n} of the day.",
            **more,
            "hate_score": round(scale * n / count, 4),
            "hate_flag": n >= 0.95 * count,
        }
        for n in range(count)
    ]


def scanned(rows, name="scanned.jsonl"):
    return write(name, jsonl(*rows))


def test_a_sample_keeps_its_fields_and_stands_for_every_record(command):
    rows = records(2000)
    drawn = command("sample", scanned(rows), "--size", 200, "--seed", 1).records
    assert len({row["id"] for row in drawn}) == 200
    assert all(rows[row["id"]].items() <= row.items() for row in drawn)
    assert sum(row["sample_weight"] for row in drawn) == pytest.approx(2000)
    assert {int(row["hate_score"] * 5) for row in drawn} == {0, 1, 2, 3, 4}
    assert sum(row["hate_flag"] for row in drawn) > 25
    weights = [row["sample_weight"] for row in drawn]
    assert weights not in (sorted(weights), sorted(weights, reverse=True))
    assert drawn == command("sample", "scanned.jsonl", "--size", 200, "--seed", 1).records
    assert drawn != command("sample", "scanned.jsonl", "--size", 200).records


def test_the_draw_does_not_rest_on_the_scale_of_the_scores(command):
    wide, narrow = (
        command("sample", scanned(records(200, scale=scale)), "--size", 60, "--seed", 0).records
        for scale in (1, 0.02)
    )
    assert [row["id"] for row in wide] == [row["id"] for row in narrow]


def test_copies_count_once_and_unscored_records_are_left_apart(command):
    unscored = {"id": 999, "text": "", "hate_score": None, "hate_flag": None}
    scanned(records(40), "in/a.jsonl"), scanned([*records(40), unscored], "in/b.jsonl")
    run = command("sample", "in", "--size", 100)
    assert sorted(row["id"] for row in run.records) == list(range(40))
    assert {row["sample_weight"] for row in run.records} == {1} and "1 unscored" in run.err


def test_by_draws_enough_of_a_small_value_and_since_leaves_old_records_out(command):
    rows = [
        *records(2000, room="big"),
        *records(50, 2000, room="small"),
        *records(100, 3000, day="2026-02-01", room="old"),
    ]
    options = "--size", 200, "--by", "room", "--since", "2026-03-02"
    drawn = command("sample", scanned(rows), *options).records
    sizes = Counter()
    for row in drawn:
        sizes[row["room"]] += row["sample_weight"]
    assert sizes == pytest.approx({"big": 2000, "small": 50}, abs=0.01)
    assert sum(row["room"] == "small" for row in drawn) >= 30
    many = command("sample", "scanned.jsonl", "--size", 200, "--by", "id").records
    assert sum(row["sample_weight"] for row in many) == pytest.approx(2150, abs=0.01)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl.gz"])
def test_a_sample_of_mixed_inputs_is_written_in_any_format(command, suffix):
    scanned(records(30), "in/a.jsonl")
    write("in/b.csv", f"id,text,hate_score,hate_flag\n77,={FINE},0.5,false\n")
    command("sample", "in", "--size", 31, "-o", f"sample.{suffix}")
    again = command("scan", f"sample.{suffix}", "--to", "jsonl").records
    assert [float(row["sample_weight"]) for row in again] == [1] * 31


@pytest.mark.parametrize(
    ("rows", "options", "remedy"),
    [
        (records(100)[95:], [], "without --only"),
        ([{"text": FINE}], [], "hatefilter scan"),
        (records(9), ["--since", "2027-01-01"], "--since"),
        (records(9), ["--by", "nope"], "--by"),
        (records(9), ["-o", "scanned.jsonl"], "different file"),
    ],
)
def test_sample_refuses_what_cannot_give_an_estimate(command, rows, options, remedy):
    assert remedy in command("sample", scanned(rows), *options, expect=2).err


@pytest.mark.parametrize("groups", [[1], [7], [100_000], [5, 40, 3000], [31] * 20])
@pytest.mark.parametrize("size", [30, 61, 600])
def test_strata_hold_every_record_once_and_each_is_drawn_from(groups, size):
    design = strata(groups, size)
    ends = np.cumsum([each.size for each in design]).tolist()
    assert [each.start for each in design] == [0, *ends[:-1]] and ends[-1] == sum(groups)
    assert all(1 <= each.draws <= each.size for each in design)
    assert sum(each.draws for each in design) == min(size, sum(groups))


def simulate(hateful, draws=300, size=600):
    design = strata([len(hateful)], size)
    weights, found = np.array([each.size / each.draws for each in design]), []
    for seed in range(draws):
        ranks, numbers = draw(design, np.random.default_rng(seed))
        survey = Survey(weights[numbers], numbers, 1 - 1 / weights[numbers])
        found.append(survey.share(hateful[ranks], np.ones(size, bool)))
    estimates, low, high = np.array(found).T
    truth = hateful.mean()
    return estimates.mean() / truth, ((low <= truth) & (truth <= high)).mean(), (high - low).mean()


def test_the_interval_holds_the_truth_and_is_narrower_than_a_plain_samples():
    rank = np.arange(20_000) / 20_000
    hateful = np.random.default_rng(0).random(len(rank)) < 0.7 / (1 + rank / 0.025) ** 1.8
    bias, covered, width = simulate(hateful)
    low, high = wilson_interval(600 * hateful.mean(), 600)
    assert bias == pytest.approx(1, abs=0.03) and 0.93 <= covered <= 0.98
    assert width <= 0.75 * (high - low)


def test_the_interval_allows_for_rare_hate_that_the_model_cannot_see():
    hateful = np.random.default_rng(0).random(100_000) < 0.003
    hateful[:200] = True
    assert simulate(hateful)[1] >= 0.93


def test_the_variance_is_the_textbooks():
    hits = np.array([1] * 20 + [0] * 20 + [1] * 10 + [0] * 40, bool)
    numbers = np.repeat([0, 1], [40, 50])
    weights = np.array([100 / 40, 900 / 50])[numbers]
    variance = 0.1**2 * (1 - 40 / 100) * 0.25 / 39 + 0.9**2 * (1 - 50 / 900) * 0.16 / 49
    effective = 0.23 * 0.77 / variance
    assert Survey(weights, numbers, 1 - 1 / weights).share(hits, np.ones(90, bool)) == (
        pytest.approx((0.23, *wilson_interval(0.23 * effective, effective)))
    )


def audit(command, name, *options, is_hate=lambda row: row["hate_score"] >= 0.8):
    """Draws from the folder `in`, and marks the whole sample."""
    drawn = command("sample", "in", "--seed", 0, *options).records
    write(f"labels/{name}.jsonl", jsonl(*(row | {"label": int(is_hate(row))} for row in drawn)))


def prevalence(command, *options):
    return command("report", "in", "--labels", "labels", "--json", *options).json["prevalence"]


def holds(figures, truth):
    return figures["low"] <= truth <= figures["high"] and figures["high"] - figures["low"] < 0.15


def test_the_share_of_hate_overall_by_value_and_by_week(command):
    rows = [
        *records(600, room="loud"),
        *records(600, 600, scale=0.5, day="2026-03-11", room="calm"),
        {"id": "x", "text": "", "hate_score": None, "hate_flag": None, "room": "calm"},
    ]
    scanned(rows, "in/a.jsonl")
    flags = (row | {"label": 1} for row in rows if row["hate_flag"])
    write("labels/flags.jsonl", jsonl(*flags))
    assert prevalence(command) is None
    audit(command, "audit", "--size", 300, "--by", "room")
    found = prevalence(command, "--by", "room", "--by", "id")
    assert holds(found, 0.1) and (found["marks"], found["unscored"]) == (300, 1)
    assert found["records"] == found["covered"] == 1200
    rooms, weeks = found["by"]["room"], found["weeks"]
    assert holds(rooms["loud"], 0.2) and holds(rooms["calm"], 0)
    assert weeks == {"2026-03-02": rooms["loud"], "2026-03-09": rooms["calm"]}
    unmarked = [each for each in found["by"]["id"].values() if not each["marks"]]
    assert unmarked and all(each["too_few_marks"] and each["low"] is None for each in unmarked)
    Path("labels/flags.jsonl").unlink()
    assert prevalence(command)["estimate"] == found["estimate"]


def test_weekly_audits_add_up_and_records_that_two_cover_count_once(command):
    scanned(records(500), "in/a.jsonl")
    audit(command, "first", "--size", 150)
    scanned(records(1000, 500, scale=0.5, day="2026-03-09"), "in/b.jsonl")
    found = prevalence(command)
    assert holds(found, 0.2) and (found["covered"], found["records"]) == (500, 1500)
    assert found["weeks"]["2026-03-09"]["too_few_marks"]
    for name, options in {"second": ["--since", "2026-03-09"], "both": []}.items():
        audit(command, name, "--size", 150, *options)
        found = prevalence(command)
        assert holds(found, 1 / 15) and found["covered"] == pytest.approx(1500, rel=0.05)
    assert found["samples"] == 3


def weighted(text, label, weight, count):
    return [{"text": text, "label": label, "sample_weight": weight}] * count


AUDIT = [
    *weighted(HATE, 1, 1, 30),
    *weighted(HATE, 0, 1, 10),
    *weighted(FINE, 1, "45,0", 2),
    *weighted(FINE, 0, 45, 22),
]


def mark(text, label, id_):
    return {"id": id_, "text": text, "label": label, "hate_source": f"a.jsonl:{id_}"}


def test_eval_and_calibrate_use_the_weights_and_set_marks_on_flags_aside(command):
    write("labels/audit.jsonl", jsonl(*AUDIT))
    write("labels/flags.jsonl", jsonl(*(mark(HATE, 1, n) for n in range(50))))
    result = command("eval", "labels", "--json").json
    assert (result["basis"], result["count"], result["set_aside"]) == ("audit", 64, 50)
    assert (result["recall"], result["specificity"], result["precision"]) == (0.25, 0.99, 0.75)
    assert result["auc"] == pytest.approx((30 * (990 + 5) + 90 * 495) / (120 * 1000))
    assert all(low < result[name] < high for name, (low, high) in result["intervals"].items())
    assert b"stand for 1,120" in command("eval", "labels").out
    found = command("calibrate", "labels", "--max-false-positives", 0.01, "--json").json
    assert (found["recall"], found["false_positive_rate"]) == (0.25, 0.01)
    # Unweighted, half of all would be hate, and the lowest threshold would do.
    assert command("calibrate", "labels", "--min-precision", 0.5, "--json").json["recall"] == 0.25


def test_a_partly_marked_sample_stands_for_as_much_unless_a_stratum_has_no_mark(command):
    rows = records(1000)
    command("sample", scanned(rows), "--size", 150, "--seed", 0, "-o", "sample.csv")
    drawn = list(csv.DictReader(Path("sample.csv").read_text().splitlines()))

    def marked(some):
        return write("marks.jsonl", jsonl(*(row | {"label": 0} for row in some)))

    result = command("eval", marked(drawn[:70]), "--json").json
    assert sum(result["weighted_confusion"].values()) == pytest.approx(1000)
    top = [row for row in drawn if float(row["hate_score"]) > 0.5]
    assert "every range of scores" in command("eval", marked(top), expect=2).err


@pytest.mark.parametrize("change", [{"sample_weight": "nan"}, {"sample_draw": "7"}])
def test_a_damaged_weight_is_named(command, change):
    labels = write("a.jsonl", jsonl(AUDIT[0], AUDIT[0] | change))
    assert f"a.jsonl: line 2: {next(iter(change))}" in command("eval", labels, expect=2).err


@pytest.mark.parametrize(
    "rows",
    [
        [mark(HATE, 1, 1), mark(HATE, 1, 2), mark(HATE, 0, 3)],
        [{"text": HATE, "label": n, "hate_score": 0.9, "hate_flag": "TRUE"} for n in (1, 1, 0)],
    ],
    ids=["the page", "scan --only flagged"],
)
def test_flags_alone_tell_only_the_precision(command, rows):
    labels = write("labels.jsonl", jsonl(*rows))
    result = command("eval", labels, "--json").json
    assert result["precision"] == 2 / 3 and list(result["intervals"]) == ["precision"]
    for figures in (result, *result["modes"].values()):
        assert [figures[name] for name in ("recall", "specificity", "f1", "auc")] == [None] * 4
    assert b"hatefilter sample" in command("eval", labels).out
    shown = command("calibrate", labels, "--min-precision", 0.6).out
    assert b"recall" not in shown and b"hatefilter sample" in shown
    refused = command("calibrate", labels, "--max-false-positives", 0.01, expect=2)
    assert "hatefilter sample" in refused.err


def test_a_withdrawn_mark_does_not_count_and_only_a_downloads_text_is_scored(command):
    write("labels/1.jsonl", jsonl(mark(HATE, 0, 1), mark(FINE, 0, 2) | {"title": HATE}))
    write("labels/2.jsonl", jsonl(mark(HATE, None, 1), mark(HATE, 1, 3)))
    result = command("eval", "labels", "--json").json
    assert (result["count"], result["precision"]) == (2, 1)


@pytest.mark.parametrize("arguments", [["eval"], ["calibrate", "--min-precision", 0.1]])
def test_a_rules_field_that_no_label_has_is_named(command, arguments):
    rules = write("rules.toml", '[[allow]]\nname = "staff"\nfield = "autor"\nwords = ["fern"]\n')
    rows = [{"text": HATE, "author": "fern", "label": 1}, {"text": FINE, "label": 0}]
    assert "'autor'" in command(*arguments, write("a.jsonl", jsonl(*rows)), "--rules", rules).err


@pytest.mark.parametrize(
    "names", [("labels", "labels (1)"), ("labels(9)", "labels(10)"), ("2026-03-02", "2026-03-03")]
)
def test_of_two_downloads_the_later_counts_once(command, names):
    write(f"labels/{names[0]}.jsonl", jsonl(mark(HATE, 0, 1), mark(HATE, 0, 2)))
    write(f"labels/{names[1]}.jsonl", jsonl(mark(HATE, 1, 1), mark(HATE, 0, 2), mark(HATE, 1, 3)))
    result = command("eval", "labels", "--json", "--errors", "wrong.jsonl").json
    assert (result["count"], result["repeated"], result["precision"]) == (3, 2, 2 / 3)
    assert [row["id"] for row in parse_jsonl(Path("wrong.jsonl").read_bytes())] == [2]
    found = command("calibrate", "labels", "--min-precision", 0.6, "--json").json
    assert (found["hateful"], found["harmless"]) == (2, 1)
