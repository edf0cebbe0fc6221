"""The fields for harms, targets and language: in each format, in rescans, and by the folder."""

import json

import pytest
from helpers import FINE, GERMAN, HATE, INSULT, jsonl, load, write

EVERYTHING = "--harms --flag-on insult=0.5 --target --language --english-only".split()
TEXTS = (HATE, FINE, INSULT, GERMAN)


def test_csv_holds_what_jsonl_holds(command):
    source = write("in.jsonl", jsonl(*TEXTS))
    header, *rows = command("scan", source, *EVERYTHING, "--to", "csv").rows()
    for row, record in zip(rows, command("scan", source, *EVERYTHING).records, strict=True):
        assert header == list(record)
        for cell, value in zip(row, record.values(), strict=True):
            assert (cell if isinstance(value, str) else json.loads(cell or "null")) == value


@pytest.mark.parametrize(("first", "second"), [("jsonl",) * 2, ("csv",) * 2, ("jsonl", "csv")])
def test_a_rescan_gives_what_a_first_scan_gives(command, first, second):
    source = write("in.jsonl", jsonl(*TEXTS))
    command("scan", source, *EVERYTHING, "-o", f"scanned.{first}")
    for options in ([], EVERYTHING):
        again = command("scan", f"scanned.{first}", *options, "--to", second)
        assert again.out == command("scan", source, *options, "--to", second).out


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_records_own_field_of_such_a_name_stays(command, name):
    command("scan", write("in.jsonl", jsonl({"hate_target": "mine", "text": FINE})), "-o", name)
    assert b"mine" in command("scan", name).out


@pytest.mark.parametrize(
    ("names", "kept"),
    [
        ("hate_flag hate_target hate_reason", "hate_target hate_reason"),
        ("hate_flag hate_score hate_target", "hate_target"),
        ("hate_score note hate_flag hate_language", "note hate_language"),
        ("hate_score hate_flag note hate_target", "note hate_target"),
        ("hate_score hate_flag hate_source hate_target", "hate_source hate_target"),
        ("hate_score hate_flag hate_language hate_target", "hate_target"),
        ("hate_score hate_flag hate_reason", ""),  # as with --rules
        # A scan writes a lone harm only with a reason.
        ("hate_score hate_flag harm_toxic", "harm_toxic"),
        ("hate_score hate_flag hate_reason harm_threat harm_toxic", "harm_toxic"),
    ],
)
def test_only_fields_that_stand_as_a_scan_writes_them_are_dropped(command, names, kept):
    record = {"text": FINE, **dict.fromkeys(names.split(), "mine")}
    table = f"{','.join(record)}\n{','.join(record.values())}\n"
    expected = ["text", *kept.split(), "hate_score", "hate_flag"]
    for source in (write("in.jsonl", jsonl(record)), write("in.csv", table)):
        assert list(command("scan", source, "--to", "jsonl").records[0]) == expected
        assert command("scan", source, "--to", "csv").rows()[0] == expected


def test_results_are_never_taken_for_the_text(command):
    source = write("in.csv", f"said,hate_reason,hate_target\n{FINE},{HATE},{HATE}\n")
    command("scan", source, "--summary", "summary.json")
    assert load("summary.json")["inputs"][0]["text_fields"] == ["said"]


def test_each_option_is_part_of_a_folders_settings(command):
    def status(options):
        command("scan", "in", "--output-dir", "out", "--summary", "summary.json", *options.split())
        return load("summary.json")["inputs"][0]["status"]

    write("in/a.jsonl", jsonl(FINE))
    rule = '[[block]]\nname = "weather"\nwords = ["rain"]\n'
    write("rules.toml", rule)
    given = ""
    for option in (
        "",
        "--harms",
        "--target",
        "--language",
        "--english-only",
        "--flag-on threat",
        "--flag-on threat=0.1234",
        "--fields text",
        "--bom",
        "--no-header",
        "--rules rules.toml",
    ):
        given += f" {option}"
        assert status(given) == "done"
    write("rules.toml", f"# a remark\n{rule}")
    assert status(given) == "skipped"
    write("rules.toml", rule.replace("rain", "snow"))
    assert status(given) == "done"
    assert status("--flag-on insult --flag-on threat") == "done"
    assert status("--flag-on threat --flag-on insult") == "skipped"
