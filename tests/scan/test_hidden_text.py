"""Invented files in which text is easily missed, or taken for the wrong person's."""

import codecs
import json
from pathlib import Path

import pytest
from helpers import load

FAULTS = Path(__file__).parent.parent / "data" / "faults"
EXPECTED = json.loads((FAULTS / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_every_record_is_scored_and_the_hateful_ones_are_flagged(name, command):
    right = EXPECTED[name]
    if "refused_naming" in right:
        assert right["refused_naming"] in command("scan", FAULTS / name, expect=right["exit"]).err
        return
    options = ["--to", "jsonl", "--summary", "summary.json"]
    flags = command("scan", FAULTS / name, *options, expect=right["exit"]).flags
    assert (len(flags), flags.count(True), flags.count(None)) == (
        right["records"],
        right["flagged"],
        0,
    ), right["right"]
    assert load("summary.json")["flagged"] == right["flagged"]


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("keyed_document.json", "_key", ["-Nx1", "-Nx2", "-Nx3"]),
        ("facebook_posts.json", "timestamp", [1700000000, 1700000001, 1700000002]),
        ("forwarded.jsonl", "id", [f"131000000000000020{number}" for number in (1, 2, 3)]),
        ("reply_quote.jsonl", "hate_flag", [True, False, True, False, True]),
    ],
)
def test_records_keep_what_tells_them_apart(name, field, values, command):
    assert [record[field] for record in command("scan", FAULTS / name).records] == values


def test_excel_gets_its_mark_once_and_only_if_asked(command):
    plain = command("scan", FAULTS / "excel_bom.jsonl", "--to", "csv").out
    marked = command("scan", FAULTS / "excel_bom.jsonl", "--to", "csv", "--bom").out
    assert marked == codecs.BOM_UTF8 + plain and not plain.startswith(codecs.BOM_UTF8)


def test_no_spreadsheet_is_handed_a_formula(command):
    run = command("scan", FAULTS / "formula.jsonl", "--to", "csv")
    header, first, *others = run.rows()
    assert [row[header.index("text")][0] for row in others[:5]] == ["'"] * 5
    assert b";=" not in run.out or f'"{first[header.index("text")]}"'.encode() in run.out
