"""Workbooks, in and out."""

import datetime as dt
import io
import json
import warnings
import zipfile
from pathlib import Path

import openpyxl
import pytest
from helpers import FINE, HATE, jsonl, load, read, texts, write
from openpyxl.reader.excel import ExcelReader

from hatefilter.errors import InputError, MalformedRecordWarning

WHEN = dt.datetime(2025, 3, 14, 9, 30)
COMMENTS = [["id", "Comment", "date"], [1, FINE, WHEN], ["007", HATE]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def edited(content, edits):
    """`edits` has a function for each part to change or add."""
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        parts = {name: old.read(name).decode() for name in old.namelist()}
    with zipfile.ZipFile(result := io.BytesIO(), "w") as new:
        for name in parts | edits:
            new.writestr(name, edits.get(name, str)(parts.get(name)))
    return result.getvalue()


def sheets_of(path):
    return {sheet.title: list(map(list, sheet.values)) for sheet in openpyxl.load_workbook(path)}


def test_each_sheet_comes_out_with_its_types_and_the_others_are_counted(command):
    content = workbook(
        Notes=[["Exported", WHEN]],
        March=[["Forum export"], [], *COMMENTS[:2], [], COMMENTS[2]],
        Totals=[["day", "count"], [WHEN, 2]],
        Empty=[],
        April=[[None, "text"], [None, HATE]],
    )
    command("scan", write("a.xlsx", content), "-o", "b.xlsx", "--source", "--summary", "s.json")
    written = sheets_of("b.xlsx")
    assert list(written) == ["March", "April"] and load("s.json")["passed_over"] == 3
    assert [row[:3] + row[4:] for row in written["March"]] == [
        ["id", "Comment", "date", "hate_flag", "hate_source"],
        [1, FINE, WHEN, False, "a.xlsx/March:1"],
        ["007", HATE, None, True, "a.xlsx/March:2"],
    ]
    assert written["April"][1][-2:] == [True, "a.xlsx/April:1"]


def test_no_header_and_fields(command):
    source = write("a.xlsx", workbook(One=[[1, HATE], [2, FINE]]))
    assert "--no-header" in command("scan", source, expect=2).err
    run = command("scan", source, "--no-header", "--fields", "column_1")
    assert [(each["column_1"], each["hate_flag"], len(each)) for each in run.records] == [
        ("1", True, 3),
        ("2", False, 3),
    ]


@pytest.mark.parametrize(
    ("title", "rows", "found"),
    [
        ("Loose", [[HATE], [FINE]], [HATE, FINE]),
        ("Loose", [["throw the vermin out"]], ["throw the vermin out"]),
        ("Totals", [["day", "n"], *[[WHEN, 1]] * 4, [WHEN, HATE]], [""] * 5 + [HATE]),
        ("Notes", [[FINE], [], [None, HATE]], [f"{FINE}\n{HATE}"]),
        ("Notes", [[HATE]] * 30, [HATE] * 30),
    ],
)
def test_prose_that_fits_no_table_is_read_beside_one_and_refused_alone(title, rows, found):
    assert texts(workbook(**{title: rows}, March=COMMENTS)) == [FINE, HATE, *found]
    with pytest.raises(InputError, match=f"sheet '{title}'"):
        read(workbook(Empty=[], **{title: rows}))


@pytest.mark.parametrize("built_in", [31, 58, 81])
def test_east_asian_and_thai_dates_are_dates(built_in):
    restyled = {
        "xl/styles.xml": lambda styles: styles.replace(
            '<xf numFmtId="164"', f'<xf numFmtId="{built_in}"'
        )
    }
    (record,), _ = read(edited(workbook(One=[["text", "day"], [FINE, WHEN.date()]]), restyled))
    assert record.data[1] == "2025-03-14"


def test_text_is_read_however_it_is_stored():
    rows = """<sheetData><row><c t="s"><v>1</v></c></row><row><c t="s"><v>0</v></c></row>
      <row r="9"><c r="A9"><f>) you vermin</f><v/></c></row>
      <row r="3"><c t="str"><f>A1</f><v>computed words</v></c></row></sheetData>"""
    strings = """<sst><si><r><t>rich </t></r><r><t>text_x000D_ _x005F_x0041_</t></r>
      <rPh><t>guide</t></rPh></si><si><t>text</t></si></sst>"""
    listed = (
        '<Override PartName="/xl/strings.xml" ContentType="application/vnd.openxmlformats-'
        'officedocument.spreadsheetml.sharedStrings+xml"/><Override'
    )
    edits = {
        "xl/worksheets/sheet1.xml": lambda _: f"<worksheet>{rows}</worksheet>",
        "xl/strings.xml": lambda _: strings,
        "[Content_Types].xml": lambda types: types.replace("<Override", listed, 1),
    }
    assert texts(edited(workbook(One=[]), edits)) == [
        "rich text\r _x0041_",
        "=) you vermin",
        "computed words",
    ]


def test_sheets_that_share_a_title_are_both_read():
    content = workbook(One=[["text"], [HATE]], Two=[["text"], [FINE]])
    renamed = edited(content, {"xl/workbook.xml": lambda book: book.replace("Two", "One")})
    assert texts(renamed) == [HATE, FINE]


def test_a_number_is_a_time_by_its_style():
    times = [WHEN, WHEN.date(), WHEN.time(), dt.timedelta(hours=30), 45730]
    (record,), _ = read(workbook(One=[["text", *"abcde"], [FINE, *times]]))
    assert record.data[1:] == [str(WHEN), "2025-03-14", "09:30:00", "1 day, 6:00:00", "45730"]


def test_text_stays_text(command):
    said = ["=1+2", "+3", "@SUM(A1)", "#N/A", "007", "2025-03-14", " a\x00b\r\n_x0041_ "]
    records = [{"text": text, "=id": 2**60, "likes": 3} for text in said]
    command("scan", write("a.jsonl", jsonl(*records)), "-o", "b.xlsx")
    header, *rows = openpyxl.load_workbook("b.xlsx").active.rows
    assert {cell.data_type for cell in [*header, *(row[0] for row in rows)]} == {"s"}
    assert [cell.value for cell in rows[0][:3]] == ["=1+2", str(2**60), 3]
    assert [each["text"] for each in command("scan", "b.xlsx").records] == said


def test_a_record_too_long_for_a_cell_is_rejected_whole_and_stays_unseen(command):
    long = f"{HATE} " + "🙂" * 16_384
    source = write("in/a.csv", f"id,text\n1,{'a' * 32_767}\n2,{long}\n3,{HATE}\n")
    options = "--rejects", "r.jsonl", "--summary", "s.json", "--seen", "s.db"
    run = command("scan", "in", "--output-dir", "out", "--to", "xlsx", *options, expect=3)
    assert "a.csv: line 3: a value passes Excel's limit of 32,767" in run.err
    (rows,) = sheets_of(next(Path("out").glob("*.xlsx"))).values()
    assert [row[0] for row in rows] == ["id", "1", "3"]
    assert json.loads(load("r.jsonl")["raw"]) == {"id": "2", "text": long}
    summary = load("s.json")
    assert (summary["scored"] + summary["unscored"], summary["flagged"], summary["malformed"]) == (
        2,
        1,
        1,
    )
    assert [row[0] for row in command("scan", source, "--seen", "s.db").rows()] == ["id", "2"]


def test_excels_limit_of_rows_is_refused(command, monkeypatch):
    monkeypatch.setattr("hatefilter.formats.xlsx.writer.MOST_ROWS", 3)
    command("scan", write("a.jsonl", jsonl(FINE, FINE)), "-o", "fits.xlsx")
    run = command("scan", write("a.jsonl", jsonl(FINE, FINE, FINE)), "-o", "b.xlsx", expect=4)
    assert "limit of 3 rows" in run.err and not Path("b.xlsx").exists()


@pytest.mark.parametrize(
    "content",
    [
        workbook(One=COMMENTS)[:-40],
        edited(workbook(One=COMMENTS), {"xl/worksheets/sheet1.xml": lambda sheet: sheet[:-200]}),
        edited(workbook(One=COMMENTS), {"xl/workbook.xml": lambda book: book[:-20]}),
    ],
    ids=["zip", "sheet", "workbook"],
)
def test_damage_fails_and_publishes_nothing(content, command):
    run = command("scan", write("a.xlsx", content), "-o", "b.xlsx", expect=4)
    assert ("cut off" in run.err or "damaged" in run.err) and not Path("b.xlsx").exists()


def test_opening_a_workbook_silences_only_openpyxl(monkeypatch, recwarn):
    """`Filter.scan` opens it on one thread, while it warns of an earlier input on another."""
    read_manifest = ExcelReader.read_manifest

    def meanwhile(self):
        warnings.warn("a record is left out", MalformedRecordWarning, stacklevel=1)
        read_manifest(self)

    def with_an_unlinked_sheet(book):
        return book.replace("</sheets>", '<sheet name="Gone" sheetId="2"/></sheets>')

    monkeypatch.setattr(ExcelReader, "read_manifest", meanwhile)
    content = edited(workbook(One=COMMENTS), {"xl/workbook.xml": with_an_unlinked_sheet})
    assert texts(content) == [FINE, HATE]
    said = [str(each.message) for each in recwarn if issubclass(each.category, UserWarning)]
    assert said == ["a record is left out"]


def test_eval_reads_a_workbook_within_an_archive(command):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("a.xlsx", workbook(One=[["text", "label"], [HATE, 0], [FINE, 1]]))
    command("eval", "a.zip", "--errors", "wrong.xlsx")
    (rows,) = sheets_of("wrong.xlsx").values()
    assert [row[0] for row in rows] == ["text", HATE, FINE]
