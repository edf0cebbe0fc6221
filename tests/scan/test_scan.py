"""The options, output fields and exit codes of `hatefilter scan`."""

import codecs
import io
import os
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import (
    FINE,
    HATE,
    SAMPLES,
    hatefilter,
    jsonl,
    load,
    numbered,
    on_a_terminal,
    parse_csv,
    scan,
    write,
)

from hatefilter import __version__

MIXED = jsonl(HATE, FINE, "")


def test_the_samples_agree_with_each_other():
    records, rows = scan(SAMPLES / "comments.jsonl").records, scan(SAMPLES / "comments.csv").rows()
    assert (
        list(records[0])
        == rows[0]
        == ["id", "channel", "author", "text", "hate_score", "hate_flag"]
    )
    assert [float(row[4]) if row[4] else None for row in rows[1:]] == [
        record["hate_score"] for record in records
    ]


@pytest.mark.bundled_model
@pytest.mark.parametrize("options", [[], ["--recheck"]])
def test_the_samples_agree_with_their_labels(options):
    records = scan(SAMPLES / "comments.jsonl", *options).records
    flagged = [record["id"] for record in records if record["hate_flag"]]
    assert flagged == [4, 7, 11, 15, 20]


def test_the_summary(scorer):
    scan(write("a.jsonl", MIXED + b"[\n"), "--summary", "s.json", "--device", "cpu", expect=3)
    summary = load("s.json")
    counts = {"read": 4, "scored": 2, "flagged": 1, "unscored": 1, "malformed": 1}
    run = {
        "model": scorer.model_id,
        "threshold": scorer.thresholds["balanced"],
        "device": "cpu",
        "exit_code": 3,
    }
    assert summary.items() >= (counts | run).items() and summary["seconds"] > 0
    report = {
        "path": "a.jsonl",
        "status": "done",
        "error": None,
        "format": "jsonl",
        "text_fields": ["text"],
    }
    assert summary["inputs"][0].items() >= (counts | report).items()


@pytest.mark.parametrize(
    ("kinds", "flags"),
    [(["flagged"], [True]), (["clean"], [False]), (["unscored", "flagged"], [True, None])],
)
def test_only(kinds, flags):
    assert scan(*(f"--only={kind}" for kind in kinds), stdin=MIXED).flags == flags


def test_the_flag_follows_the_printed_score():
    score = scan(stdin=jsonl(HATE)).records[0]["hate_score"]
    assert scan("--threshold", score, stdin=jsonl(HATE)).flags == [True]
    assert scan("--threshold", score + 0.00001, stdin=jsonl(HATE)).flags == [False]
    assert scan("--threshold", 0, stdin=MIXED).flags == [True, True, None]


def test_a_mode_sets_the_threshold(scorer):
    scan("--mode", "strict", "--summary", "s.json", stdin=MIXED)
    assert load("s.json")["threshold"] == scorer.thresholds["strict"]


def test_the_output_does_not_depend_on_the_thread_count():
    source = write("a.jsonl", numbered(20_000))
    assert scan(source, "--jobs", 1).out == scan(source, "--jobs", 5).out


@pytest.mark.parametrize("name", ["comments.jsonl", "comments.csv"])
def test_a_second_scan_replaces_the_results(name):
    once = scan(SAMPLES / name).out
    assert scan(stdin=once).out == once


def test_old_results_are_replaced_wherever_they_stand():
    run = scan(
        stdin='{"hate_flag":true, "text":"hi","x":{"hate_score":1}, "hate_score":9}\n'
        '{"hate_score":1}\n{ }\n'
    )
    assert run.out.startswith(b'{ "text":"hi","x":{"hate_score":1},"hate_score":0.')
    assert run.records[1:] == [{"hate_score": None, "hate_flag": None}] * 2


def test_source_numbers_count_malformed_records():
    run = scan(write("a.jsonl", jsonl(FINE) + b"{\n" + jsonl(FINE)), "--source", expect=3)
    assert [record["hate_source"] for record in run.records] == ["a.jsonl:1", "a.jsonl:3"]


def test_the_highest_of_several_text_fields_counts():
    record = jsonl({"a": FINE, "b": {"c": HATE}, "text": FINE})
    assert scan("--text-field", "a", "--text-field", "b.c", stdin=record).flags == [True]


def test_only_clean_cannot_carry_a_reply_through():
    run = scan("--only", "clean", stdin=jsonl({"text": FINE, "replies": [{"text": HATE}]}))
    assert run.flags == [False] and b"vermin" not in run.out


def test_json_to_csv_keeps_late_nested_and_clashing_fields():
    content = (
        '{"text":"hi","n":1.10,"a":{"b":[1, 2],"c":null}}\n'
        '{"text":"ho","a.b":"x","a":{"b":"y"},"late":{}}\n'
    )
    scan("-o", "out.csv", stdin=content)
    assert [row[:-2] for row in parse_csv(Path("out.csv").read_bytes())] == [
        ["text", "n", "a.b", "a.c", "a.b_2", "late"],
        ["hi", "1.10", "[1, 2]", "", "", ""],
        ["ho", "", "x", "", "y", "{}"],
    ]


def test_csv_to_jsonl_keeps_repeated_and_nameless_columns():
    (record,) = scan("--to", "jsonl", stdin="id,text,id,\n007,hi,2,=x\n").records
    assert record.items() >= {"id": "007", "text": "hi", "id_2": "2", "column_4": "=x"}.items()


def test_formulas_stay_text():
    risky = ["=1+1", "+a", "-2+3", "\tx", "@SUM(A1)", "@a|b"]
    safe = ["-5", "+4.5", "-1e3", "@user hi", "a=b"]
    content = jsonl(*({"text": "hi", "=key": cell} for cell in risky + safe))
    assert [row[1] for row in scan("--to", "csv", stdin=content).rows()] == [
        f"'{cell}" for cell in ["=key", *risky]
    ] + safe
    assert [
        row[1] for row in scan("--to", "csv", "--raw-cells", stdin=content).rows()[1:]
    ] == risky + safe


@pytest.mark.parametrize(
    ("encoding", "has_bom"),
    [("utf-8", False), ("utf-8-sig", True), ("cp1252", True), ("utf-16", True)],
)
def test_csv_goes_out_as_utf8_in_its_own_dialect(encoding, has_bom):
    out = scan(stdin="id;text\r\n1;café\r\n".encode(encoding)).out
    assert out.startswith(
        codecs.BOM_UTF8 * has_bom + "id;text;hate_score;hate_flag\r\n1;café;0.".encode()
    )


def test_plain_lines():
    run = scan("--from", "lines", stdin=f'{HATE}\r\n\n{{"not": json\n')
    assert [record["text"] for record in run.records] == [HATE, '{"not": json'] and run.flags == [
        True,
        False,
    ]


def test_joining_inputs():
    first, other = write("a.csv", "id,text\n1,one\n"), write("b.csv", "text,who\ntwo,me\n")
    json_file = write("c.jsonl", jsonl({"text": "three", "n": 3}))
    assert "header differs" in scan(first, other, "-o", "out.csv", expect=2).err
    assert "--to" in scan(first, json_file, "-o", "out", expect=2).err
    assert sorted(os.listdir()) == ["a.csv", "b.csv", "c.jsonl"]
    assert len(scan(first, other, json_file, "--to", "jsonl").records) == 3
    rows = scan(first, json_file, "--to", "csv").rows()
    assert [row[:-2] for row in rows] == [["id", "text", "n"], ["1", "one", ""], ["", "three", "3"]]


@pytest.mark.parametrize("content", ["", "\n\n", "[]", '{"messages": []}', "id,text\n"])
def test_no_records_is_success(content):
    assert scan("--summary", "s.json", stdin=content).out in (
        b"",
        b"id,text,hate_score,hate_flag\n",
    )
    assert load("s.json")["read"] == 0


def test_no_text_field_is_never_a_clean_run():
    likes, good = write("likes.jsonl", jsonl({"kind": "like"})), write("good.jsonl", jsonl(FINE))
    assert "--text-field" in scan(likes, "-o", "out.jsonl", expect=2).err
    assert not Path("out.jsonl").exists()
    assert scan(likes, good, expect=4).flags == [None, False]
    assert "'id', 'text'" in scan("--text-field", "body", stdin="id,text\n1,a\n", expect=2).err


def test_exit_codes_rank_failure_then_flags_then_malformed():
    flagged, broken = write("a.jsonl", MIXED + b"{\n"), write("b.jsonl", "oops\nmore oops\n")
    scan("--fail-on-flag", stdin=jsonl(FINE))
    scan("--fail-on-flag", flagged, expect=1)
    assert "every record is malformed" in scan("--fail-on-flag", flagged, broken, expect=4).err


@pytest.mark.parametrize(
    "arguments",
    [
        ["--nonsense"],
        ["missing.jsonl"],
        ["a.jsonl", "-o", "a.jsonl"],
        ["a.jsonl", "-o", "link.jsonl"],
        ["a.jsonl", "--summary", "a.jsonl"],
        ["a.jsonl", "-o", "x", "--rejects", "x"],
        [".", "-o", "a.jsonl"],
        ["a.jsonl", "--output-dir", "."],
        ["a.jsonl", "-o", "nowhere/x.jsonl"],
        ["a.jsonl", "--threshold", "nan"],
        ["a.jsonl", "--encoding", "klingon"],
    ],
    ids=" ".join,
)
def test_wrong_usage_harms_nothing(arguments):
    source = write("a.jsonl", MIXED)
    Path("link.jsonl").symlink_to(source)
    run = scan(*arguments, expect=2)
    assert run.err and not run.out and source.read_bytes() == MIXED


def test_appending_to_the_input_is_refused():
    source = write("a.jsonl", MIXED)
    with source.open("ab") as same:
        scan(source, stdout=same, expect=2)
    assert source.read_bytes() == MIXED


def zipped(member):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(member, "x")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (zipped("mimetype"), "OpenDocument"),
        (zipped("xl/workbook.xml"), "xlsx"),
        (b"PAR1\x15\x04", "Parquet"),
        (bytes(range(256)) * 9, "binary"),
    ],
    ids=["ods", "xlsx", "parquet", "binary"],
)
def test_other_formats_are_refused_by_name(content, name):
    run = scan(write("comments.csv", content), expect=4)
    assert name in run.err and run.err.count("\n") == 1


def test_a_terminal_gets_progress_and_a_summary_unless_quiet():
    source = write("a.jsonl", MIXED)
    shown = on_a_terminal("scan", source, stream="stderr")
    assert b"3 read, 2 scored, 1 flagged" in shown and b"bytes" in shown
    assert on_a_terminal("scan", source, "--quiet", stream="stderr") == b""


def test_comments_cannot_drive_the_terminal():
    shown = on_a_terminal("scan", write("a.csv", "text\nred \x1b[31m\n"), stream="stdout")
    assert b"red \\u001b[31m" in shown


def test_version_and_help_load_no_heavy_library():
    assert hatefilter("--version").out.decode() == f"hatefilter {__version__}\n"
    run = scan("--help", command=[sys.executable, "-X", "importtime", "-m", "hatefilter"])
    assert b"How readily to flag" in b" ".join(run.out.split())
    assert "onnxruntime" not in run.err and "polars" not in run.err
