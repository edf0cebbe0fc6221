"""Inputs of several parts, and outputs that are not text, on each way out of a scan."""

import io
import os
import threading
import zipfile
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from helpers import FINE, HATE, jsonl, load, parse_csv, parse_jsonl, tree, write

ROWS = [{"id": "1", "text": FINE}, {"id": "2", "text": HATE}]
EXPECTED = [("1", False), ("2", True)]
INPUTS = ["a.zip", "b.xlsx", "c.parquet"]


@pytest.fixture(autouse=True)
def exports(in_scratch_folder):
    Path("in").mkdir()
    with zipfile.ZipFile("in/a.zip", "w") as archive:
        archive.writestr("first.csv", f"id,text\n1,{FINE}\n")
        archive.writestr("photo.png", b"\x89PNG")
        archive.writestr("second.jsonl", jsonl(ROWS[1]))
    book = openpyxl.Workbook(write_only=True)
    for title, row in zip(("March", "April"), ROWS, strict=True):
        sheet = book.create_sheet(title)
        sheet.append(list(row))
        sheet.append(list(row.values()))
    book.save("in/b.xlsx")
    pl.DataFrame(ROWS).write_parquet("in/c.parquet")


def verdicts_in(name, content=None):
    content = Path(name).read_bytes() if content is None else content
    if str(name).endswith(".parquet"):
        return pl.read_parquet(content).select("id", "hate_flag").rows()
    if str(name).endswith(".xlsx"):
        sheets = openpyxl.load_workbook(io.BytesIO(content))
        return [(row[0], row[-1]) for sheet in sheets for row in list(sheet.values)[1:]]
    if str(name).endswith(".csv"):
        return [(row[0], row[-1] == "true") for row in parse_csv(content)[1:]]
    return [(record["id"], record["hate_flag"]) for record in parse_jsonl(content)]


@pytest.mark.parametrize("output", ["out.json", "out.csv", "out.parquet", "out.xlsx"])
def test_all_join_in_one_file(command, output):
    command("scan", "in", "-o", output, "--summary", "summary.json")
    assert verdicts_in(output) == EXPECTED * 3
    assert (load("summary.json")["read"], load("summary.json")["passed_over"]) == (6, 1)


def test_stdout_gets_text_and_each_part_its_name(command):
    found = command("scan", "in", "--source", "--only", "flagged").records
    assert [record["hate_source"] for record in found] == [
        "in/a.zip/second.jsonl:1",
        "in/b.xlsx/April:1",
        "in/c.parquet:2",
    ]


@pytest.mark.parametrize("to", ["parquet", "xlsx"])
@pytest.mark.parametrize("name", INPUTS)
def test_from_a_pipe_to_stdout(command, name, to):
    os.mkfifo("pipe")
    content = Path("in", name).read_bytes()
    threading.Thread(target=write, args=("pipe", content), daemon=True).start()
    assert verdicts_in(f"out.{to}", command("scan", "pipe", "--to", to).out) == EXPECTED


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ((), ["a.zip.jsonl", "b.xlsx", "c.parquet"]),
        (("--to", "parquet"), ["a.zip.parquet", "b.xlsx.parquet", "c.parquet"]),
        (("--to", "xlsx"), ["a.zip.xlsx", "b.xlsx", "c.parquet.xlsx"]),
    ],
)
def test_a_folder_gets_an_output_for_each_and_skips_them_next_time(command, options, names):
    for status in ("done", "skipped"):
        command("scan", "in", "--output-dir", "out", "--summary", "summary.json", *options)
        reports = load("summary.json")["inputs"]
        assert [(each["output"], each["status"]) for each in reports] == [
            (f"out/{name}", status) for name in names
        ]
    assert [verdicts_in(Path("out", name)) for name in names] == [EXPECTED] * 3


def test_a_workbook_with_macros_comes_out_under_a_plain_ones_suffix(command):
    command("scan", Path("in/b.xlsx").rename("in/b.xlsm"), "--output-dir", "out")
    assert verdicts_in("out/b.xlsm.xlsx") == EXPECTED


@pytest.mark.parametrize("name", INPUTS)
def test_seen_records_are_left_out_of_any_part(command, name):
    output = name.replace(".zip", ".csv")
    command("scan", write("earlier.jsonl", jsonl(ROWS[0])), "--seen", "seen.db")
    for expected in (EXPECTED[1:], []):
        command("scan", f"in/{name}", "--seen", "seen.db", "--id-field", "id", "-o", output)
        assert verdicts_in(output) == expected


@pytest.mark.parametrize("to", [(), ("--to", "parquet")], ids=["kept", "converted"])
def test_a_cluster_writes_what_a_local_run_writes(command, to):
    distributed = pytest.importorskip("distributed")
    write("in/d.jsonl", jsonl(*ROWS * 30))
    write("rules.toml", '[[block]]\nname = "weather"\nwords = ["rain"]\n')
    options = "scan", "in", *to, "--rules", "rules.toml", "--fields", "id", "--bom"
    options += "--flag-on", "insult=0.5", "--target", "--english-only"
    command(*options, "--output-dir", "local", "--summary", "local.json")
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        on_cluster = "--scheduler", cluster.scheduler_address, "--split-mb", 0.001
        command(*options, "--output-dir", "out", "--summary", "out.json", *on_cluster)
    names = [name for name in tree("local") if not name.startswith(".")]
    assert len(names) == 4
    for name in names:
        if name.endswith(".xlsx"):  # it holds the time of its writing
            assert verdicts_in(f"out/{name}") == verdicts_in(f"local/{name}")
        else:
            assert tree("out")[name] == tree("local")[name]
    for count in ("read", "flagged", "passed_over", "rules"):
        assert load("out.json")[count] == load("local.json")[count]
