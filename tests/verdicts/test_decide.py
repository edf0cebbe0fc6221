"""Scores to flags and fields, and the way of a new field or option out of `verdicts/`."""

import pickle

import numpy as np
import pytest
from helpers import FINE, HATE, hatefilter, jsonl, patched, scan

from hatefilter.formats.options import ReadOptions
from hatefilter.scan.settings import ScanSettings
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.decide import decide
from hatefilter.verdicts.fields import FLAG, HARM_SCORES, REASON, SCORE
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.points import UNSCORED

WITH_NEW_FIELDS = patched(
    """
import polars as pl
from hatefilter.records.results import Kind, ResultField
from hatefilter.verdicts import decide, fields

NEW = {
    ResultField("mood_score", Kind.SCORE): 0.5,
    ResultField("mood_name", Kind.TEXT): "grim",
    ResultField("mood_signs", Kind.LIST): ["a", "b"],
}
TYPES = {Kind.SCORE: pl.Float64, Kind.TEXT: pl.String, Kind.LIST: pl.Object}
def with_values(*arguments, plain=decide.decide):
    verdicts = plain(*arguments)
    for field, value in NEW.items():
        column = [value if flag else None for flag in verdicts.flagged]
        verdicts.values[field] = pl.Series(column, dtype=TYPES[field.kind])
    return verdicts
decide.decide = with_values
fields.result_fields = lambda options, plain=fields.result_fields: (*plain(options), *NEW)
"""
)
NEW_VALUES = {"mood_score": 0.5, "mood_name": "grim", "mood_signs": ["a", "b"]}


@pytest.mark.parametrize(("threshold", "flags"), [(0.5, [False, False, True]), (0, [True] * 3)])
def test_a_score_flags_from_the_threshold_up(threshold, flags):
    verdicts = decide(
        {"hate": np.array([UNSCORED, 0, 4999, 5000])}, ScoringOptions(threshold=threshold)
    )
    columns = {field: column.to_list() for field, column in verdicts.values.items()}
    assert columns == {SCORE: [None, 0, 0.4999, 0.5], FLAG: [None, *flags]}
    assert verdicts.flagged.tolist() == [False, *flags]
    assert verdicts.clean.tolist() == [False, *(not flag for flag in flags)]


def test_the_reason_is_hate_first_and_then_the_gravest_harm():
    points = {
        "hate": np.array([UNSCORED, 5000, 0, 0, 0]),
        "threat": np.array([UNSCORED, 9999, 7000, 6999, 6999]),
        "toxic": np.array([UNSCORED, 9999, 9999, 2000, 1999]),
    }
    options = ScoringOptions(threshold=0.5, flag_on=(("toxic", 0.2), ("threat", 0.7)))
    verdicts = decide(points, options)
    assert verdicts.values[REASON].to_list() == [None, "hate", "threat", "toxic", None]
    assert verdicts.values[REASON].to_list() == list(map(verdicts.reasons.get, range(5)))
    assert verdicts.values[FLAG].to_list() == [None, True, True, True, False]


def test_what_is_foreign_and_unflagged_is_unscored():
    points = {"hate": np.array([9000, 10, 10, 10]), "threat": np.array([10, 9000, 10, 10])}
    options = ScoringOptions(threshold=0.5, flag_on=(("threat", 0.5),))
    verdicts = decide(points, options, foreign=np.array([True, True, True, False]))
    assert verdicts.values[FLAG].to_list() == [True, True, None, False]
    assert verdicts.values[HARM_SCORES["threat"]].to_list() == [0.001, 0.9, None, 0.001]
    assert verdicts.clean.tolist() == [False, False, False, True]


def test_a_new_field_reaches_jsonl_and_replaces_an_earlier_one():
    run = scan(stdin=jsonl({"mood_name": "stale", "text": HATE}, FINE), command=WITH_NEW_FIELDS)
    flagged, clean = run.records
    assert b"stale" not in run.out and b'"mood_score":0.5000' in run.out
    assert (
        NEW_VALUES.items() < flagged.items() and dict.fromkeys(NEW_VALUES).items() < clean.items()
    )


@pytest.mark.parametrize(
    "content", [f"mood_name,text\nstale,{HATE}\n", jsonl({"mood_name": "stale", "text": HATE})]
)
def test_a_new_field_reaches_csv_and_replaces_an_earlier_one(content):
    header, row = scan("--to", "csv", stdin=content, command=WITH_NEW_FIELDS).rows()
    assert header == ["text", "hate_score", "hate_flag", *NEW_VALUES]
    assert row[3:] == ["0.5000", "grim", '["a","b"]']


def test_a_new_field_reaches_check():
    assert (
        NEW_VALUES.items()
        < hatefilter("check", HATE, "--json", command=WITH_NEW_FIELDS).json.items()
    )
    assert b"mood_name:  grim" in hatefilter("check", HATE, command=WITH_NEW_FIELDS).out


def test_a_new_option_changes_a_folders_settings_only_where_it_is_given():
    class Wider(ScoringOptions, frozen=True):
        moods: bool = False

    def digest(options):
        return ScanSettings(ReadOptions(), options).digest("model")

    assert digest(ScoringOptions()) == digest(Wider()) != digest(Wider(moods=True))
    assert digest(Wider(moods=True)) != digest(Wider(moods=True, mode="strict"))


def test_verdicts_can_be_cut_and_sent_to_another_process():
    choice = ModelChoice(device="cpu")
    judge = choice.load(*choice.resolve(ScoringOptions(explain=True, target=True)))
    verdicts = judge.judge_texts([FINE, None, HATE])
    fine, empty, hate = verdicts.as_dicts()
    assert hate["hate_spans"] and "hate_spans" not in fine and empty["hate_flag"] is None
    for rows in (slice(1, 3), np.array([1, 2]), np.array([False, True, True])):
        assert pickle.loads(pickle.dumps(verdicts.take(rows))).as_dicts() == [empty, hate]
    for texts in ([], [None]):
        assert judge.judge_texts(texts).take(slice(0)).as_dicts() == []
