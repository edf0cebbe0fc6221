"""What the CSV and JSONL writers make of records."""

import codecs
import io
from pathlib import Path

import pytest
from helpers import FINE, HATE, jsonl, load, parse_csv, parse_jsonl, write

from hatefilter.formats.options import WriteOptions
from hatefilter.formats.registry import BY_NAME
from hatefilter.records.batch import Batch, Record
from hatefilter.records.results import Kind, ResultField, Results
from hatefilter.records.table import Table

FLAG = ResultField("hate_flag", Kind.FLAG)
NESTED = b'{"id":1.10,"user":{"name":"fern","age":7},"tags":[{"a":1,"b":2}],"text":"hi"}'


def written(format_, *parts, **options):
    """A part is a JSON record, or a header and its rows."""
    out = io.BytesIO()
    writer = BY_NAME[format_].writer(out.write, WriteOptions((FLAG,), converts=True, **options))
    for part in parts:
        table, rows = (
            (None, [part]) if isinstance(part, bytes) else (Table(part[0], ",", 1, []), part[1:])
        )
        writer.begin("part", table)
        records = [Record(1, 1, row, []) for row in rows]
        writer.write(Results("part", Batch.of(records), {FLAG: [False] * len(records)}))
    writer.finish()
    return out.getvalue()


@pytest.mark.parametrize(
    ("cell", "safe"),
    [
        *((cell, f"'{cell}") for cell in ["\n=1+2", "＝1+2", "＋1+2", "－1+2", "＠SUM(1,2)"]),
        ("nice photo;=1+2;", "nice photo;'=1+2;"),
        ("a\t@SUM(1);-2+3", "a\t'@SUM(1);'-2+3"),
        *((cell, cell) for cell in ["well ;-) thanks;@fern", "1;-5", "a,=b"]),
        *((cell, cell) for cell in ["-wnr-", "-Nx_1é", "--", "-"]),
        *((cell, f"'{cell}") for cell in ["-a(1)", "-a b", "-a|b!c", "-a\n"]),
    ],
)
def test_no_cell_runs_as_a_formula_whatever_the_spreadsheet_splits_at(cell, safe):
    assert parse_csv(written("csv", [["text"], [cell]]))[1][0] == safe
    assert parse_csv(written("csv", [["text"], [cell]], raw_cells=True))[1][0] == cell


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n-wnr-,=1+2\n+a,a;=b\n",
        jsonl({"id": "-wnr-", "text": "=1+2"}, {"id": "+a", "text": "a;=b"}),
    ],
)
def test_the_summary_counts_the_cells_that_were_changed(command, content):
    for options, count in ([], 3), (["--raw-cells"], 0):
        run = command("scan", write("in", content), "--to", "csv", "--summary", "s.json", *options)
        assert run.rows()[1][0] == "-wnr-" and load("s.json")["changed_cells"] == count


@pytest.mark.parametrize(
    ("record", "opening"),
    [
        (b"{ }", b"{ "),
        (b'{"hate_flag":true}', b"{"),
        (b'{"a":"100% {,%b}\\n","b":{} }', b'{"a":"100% {,%b}\\n","b":{} ,'),
    ],
)
def test_results_are_spliced_into_a_records_own_bytes(record, opening):
    assert written("jsonl", record) == opening + b'"hate_flag":false}\n'


def test_parts_with_differing_columns_share_one_output():
    parts = [["id", "text"], ["1", "one"]], b'{"text":"two","n":2}', [["Text", "who"], ["x", "me"]]
    assert written("csv", *parts).decode().splitlines() == [
        "id,text,n,who,hate_flag",
        "1,one,,,false",
        ",two,2,,false",
        ",x,,me,false",
    ]
    assert parse_jsonl(written("jsonl", *parts, own_fields=("who", "n"))) == [
        {"hate_flag": False},
        {"n": 2, "hate_flag": False},
        {"who": "me", "hate_flag": False},
    ]


def test_fields_keep_the_order_asked_for_and_every_digit():
    fields = ("TEXT", "user.name", "tags.b", "id", "hate_flag")
    assert written("jsonl", NESTED, own_fields=fields) == (
        b'{"text":"hi","user":{"name":"fern"},"tags":[{"b":2}],"id":1.10,"hate_flag":false}\n'
    )
    assert parse_csv(written("csv", NESTED, own_fields=fields)) == [
        ["text", "user.name", "tags", "id", "hate_flag"],
        ["hi", "fern", '[{"b":2}]', "1.10", "false"],
    ]


@pytest.mark.parametrize("to", ["csv", "jsonl"])
@pytest.mark.parametrize(
    "content", [f"author,text\nfern,{HATE}\n", jsonl({"author": "fern", "text": HATE})]
)
def test_fields_on_the_command_line(command, content, to):
    source = write("in", content)
    out = command("scan", source, "--fields", "author", "--to", to).out
    assert b"fern" in out and b"true" in out and b"vermin" not in out
    run = command("scan", source, "--fields", "text,autor", "-o", f"out.{to}", expect=2)
    assert "nearest names are 'author'" in run.err and not Path(f"out.{to}").exists()


def test_a_field_that_only_unwritten_records_have_is_known(command):
    source = write("in.jsonl", jsonl(HATE, {"text": FINE, "note": 1}))
    assert command("scan", source, "--fields", "text,note", "--only", "flagged").flags == [True]


def test_fields_let_tables_with_other_headers_join(command):
    tables = write("a.csv", "id,text\n1,one\n"), write("b.csv", "text,who\ntwo,me\n")
    rows = command("scan", *tables, "--fields", "text").rows()
    assert [row[:-2] for row in rows] == [["text"], ["one"], ["two"]]


@pytest.mark.parametrize("content", [jsonl("café"), "text\ncafé\n", "\ufefftext\ncafé\n"])
def test_bom_comes_once(command, content):
    command("scan", write("a", content), write("b", content), "--bom", "-o", "out.csv")
    out = Path("out.csv").read_bytes()
    assert out.startswith(codecs.BOM_UTF8 + b"text,") and out.count(codecs.BOM_UTF8) == 1


@pytest.mark.parametrize(
    ("source", "delimiter", "output", "opening"),
    [
        ("a.csv", ",", "x.tsv", "id\ttext\t"),
        ("a.tsv", "\t", "x.csv", "id,text,"),
        ("a.csv", ";", "x.csv", "id;text;"),
        ("a.csv", "\t", "x.csv", "id\ttext\t"),
    ],
)
def test_the_suffix_chooses_between_commas_and_tabs(command, source, delimiter, output, opening):
    command("scan", write(source, "id,text\n1,one\n".replace(",", delimiter)), "-o", output)
    assert Path(output).read_text().startswith(opening)


@pytest.mark.parametrize(
    ("output", "opening"), [("x.json", b'{"id":"1",'), ("x.parquet", b"PAR1"), ("X.XLSX", b"PK")]
)
def test_the_suffix_chooses_another_format_unless_to_does(command, output, opening):
    source = write("a.csv", "id,text\n1,one\n")
    command("scan", source, "-o", output)
    assert Path(output).read_bytes().startswith(opening)
    command("scan", source, "-o", output, "--to", "csv")
    assert Path(output).read_text().startswith("id,text,")


def test_a_table_without_a_header_is_given_one(command):
    rows = command("scan", write("a.csv", f"brick,{HATE}\nfern,{FINE}\n"), "--no-header").rows()
    assert rows[0][:2] == ["column_1", "column_2"]
    assert [(row[0], row[-1]) for row in rows[1:]] == [("brick", "true"), ("fern", "false")]
