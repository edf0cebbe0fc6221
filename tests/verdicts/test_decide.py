"""Scores to flags and fields, and the way of a new field or option out of `verdicts/`."""

import numpy as np
import pytest
from helpers import FINE, HATE, hatefilter, jsonl, patched, scan

from hatefilter.formats.options import ReadOptions
from hatefilter.scan.folder.digest import settings_digest
from hatefilter.scan.settings import ScanSettings
from hatefilter.verdicts.decide import decide
from hatefilter.verdicts.fields import FLAG, SCORE
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.steps import UNSCORED

WITH_NEW_FIELDS = patched(
    """
from hatefilter.records.results import Kind, ResultField
from hatefilter.verdicts import decide, fields

NEW = {
    ResultField("mood_score", Kind.SCORE): 0.5,
    ResultField("mood_name", Kind.TEXT): "grim",
    ResultField("mood_signs", Kind.LIST): ["a", "b"],
}
def with_values(steps, options, plain=decide.decide):
    verdicts = plain(steps, options)
    for field, value in NEW.items():
        verdicts.values[field] = [value if flag else None for flag in verdicts.flagged]
    return verdicts
decide.decide = with_values
fields.result_fields = lambda options, plain=fields.result_fields: (*plain(options), *NEW)
"""
)
NEW_VALUES = {"mood_score": 0.5, "mood_name": "grim", "mood_signs": ["a", "b"]}


@pytest.mark.parametrize(("threshold", "flags"), [(0.5, [False, False, True]), (0, [True] * 3)])
def test_a_score_flags_from_the_threshold_up(threshold, flags):
    verdicts = decide(np.array([UNSCORED, 0, 4999, 5000]), ScoringOptions(threshold=threshold))
    assert verdicts.values == {SCORE: [None, 0, 0.4999, 0.5], FLAG: [None, *flags]}
    assert verdicts.flagged.tolist() == [False, *flags]
    assert verdicts.clean.tolist() == [False, *(not flag for flag in flags)]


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
        return settings_digest("model", ScanSettings(ReadOptions(), options))

    assert digest(ScoringOptions()) == digest(Wider()) != digest(Wider(moods=True))
    assert digest(Wider(moods=True)) != digest(Wider(moods=True, mode="strict"))
