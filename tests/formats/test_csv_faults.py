"""Damaged and awkward tables: nothing passes unread, and a bad row costs only itself."""

import csv
import resource
from random import Random

import pytest
from helpers import FINE, HATE, jsonl, read, scan, texts, write

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.csv import reader as rows
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.source import Source
from hatefilter.records.table import CELLS_AT_ONCE, MOST_COLUMNS


def outcome(content, **options):
    """The rows and the rejects, which must not depend on how the bytes arrive."""
    found = [
        ([record.data for record in records], [(each.line, each.raw) for each in rejects])
        for records, rejects in (read(content, block, **options) for block in (3, 1 << 16))
    ]
    assert found[0] == found[1]
    return found[0]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (r'"It said \"closed\", so we left"', 'It said "closed", so we left'),
        (r'"\"Closed\""', '"Closed"'),
        (r'"a \", b"', 'a ", b'),
        ('"first\nthen \\"second\\" \\\\"', 'first\nthen "second" \\'),
        (r'"ends in \"', "ends in \\"),
    ],
)
def test_quotes_escaped_with_a_backslash(cell, text):
    assert outcome(f'id,text\n1,{cell}\n2,{cell}\n3,"on two\nlines"\n') == (
        [["1", text], ["2", text], ["3", "on two\nlines"]],
        [],
    )


@pytest.mark.parametrize(
    ("cell", "scored"),
    [
        (r"one\ntwo\tthree", "one\\ntwo\\tthree|one\ntwo\tthree"),
        (r"b'caf\xc3\xa9\nit\'s open'", "café\nit's open"),
        (r"¯\_(ツ)_/¯ well", r"¯\_(ツ)_/¯ well"),
    ],
)
def test_escapes_are_undone_for_scoring_alone(cell, scored):
    content = f"id\ttext\n1\t{cell}\n"
    assert texts(content) == [scored]
    assert outcome(content) == ([["1", cell]], [])


@pytest.mark.parametrize("first", ["1", "ann"])
@pytest.mark.parametrize(
    "bad",
    [
        '"first\nsecond, with a comma\nthird",spare',
        '"first\nsecond",spare',
        '"first\nshe said "no" to it\nthird"',
        '"first\nsecond" and more,',
        '"never closed\nsecond line',
    ],
)
def test_a_malformed_row_of_several_lines_is_one_reject(first, bad):
    content = f'id,text\n{first},fine\n{first},{bad}\n{first},"good\ntoo"\n' + f"{first},ok\n" * 9
    found, rejects = outcome(content)
    assert found[:2] == [[first, "fine"], [first, "good\ntoo"]] and len(found) == 11
    assert rejects == [(3, f"{first},{bad}")]


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        (['1,"open,a', '2,"x, y",b', '3,x,27"'], ["2", "3"]),
        (['1,"open,a', "", "2,fine", '3,x,27"'], ["2", "3"]),
        (['1,"open,a', '2,x,27"'], ["2"]),
        (['1,a,"open', "2,fine,b", '3,x",c'], ["2", "3"]),
        (['ann,"open,a', "bo,fine,b", 'cy,x,27"'], ["bo", "cy"]),
        (['",ditto,a', "2,fine,b", '",ditto,c'], ["2"]),
    ],
)
def test_stray_quotes_that_leave_no_consistent_table_are_reported(lines, kept):
    before = [f"{kept[0]},fine,n"] * 5
    found, rejects = outcome("\n".join(["id,text,note", *before, *lines]))
    assert [row[0] for row in found[5:]] == kept and rejects[0] == (7, lines[0])


def test_a_table_pasted_into_a_comment_stays_in_it():
    pasted = "scores:\n2,apples\nid,text\n3,pears"
    assert outcome(f'id,text\n1,"{pasted}"\n') == ([["1", pasted]], [])


@pytest.mark.parametrize("line", ['1,"open', 'a","b', '1,a","b', '1,"a\\"', '\\",\\"",",x', '"'])
def test_rows_that_each_open_a_quote_are_each_read_a_few_times(line, monkeypatch):
    taken, reader = [], csv.reader
    monkeypatch.setattr(
        rows.csv,
        "reader",
        lambda lines, **dialect: reader((taken.append(1) or each for each in lines), **dialect),
    )
    read("id,text\n" + "1,fine\n" * 200 + f"{line}\n" * 2000, block=500)
    assert 2000 < len(taken) < 20 * 2000


@pytest.mark.parametrize("again", ["id,text", "\ufeffid,text", '\ufeff"id","text"', "ID,Text"])
def test_a_repeated_header_is_no_record(again):
    assert texts(f"id,text\n1,one\n{again}\n2,two\n") == ["one", "two"]


@pytest.mark.parametrize("other", ["id,author,text", "text,id", "key,when,body,who"])
def test_a_second_table_with_other_columns_is_refused_by_its_line(other):
    with pytest.raises(InputError, match="line 12 is the header of a second table"):
        read("id,text,author\n" + "1,hello,fern\n" * 10 + f"{other}\n2,brick,{HATE}\n")


def test_comments_that_are_column_names_stay_records():
    assert texts("id,kind,text\n1,comment,text\n") == ["text"]
    assert texts("text\ntext\n") == ["text"]


@pytest.mark.parametrize(
    "content",
    [
        f"brick\t{HATE}\nfern\t{FINE}\n",
        f"brick,go back home vermin\nfern,{FINE}\n",
        f"{HATE}\nid,text\n1,{FINE}\n",
        f"[09:00:01] <rook> listen, {HATE}\n[09:00:20] <wren> anyway, {FINE}\n",
        f"ann,comment,vermin\nbo,comment,{FINE}\n",
        f"user,{HATE[:-1]}\nuser,{FINE}\n",
        f"throw the vermin out\nann,hello\nbo,{FINE}\n",
        f"ann,reply,{HATE[:-1]}\nbo,story,{FINE}\n",
        f"7,comment,{HATE}\n8,comment,{FINE}\n",
        f"7,ann,{HATE[:-1]},hidden\n8,bo,{FINE},12\n",
        f"ann,Throw the vermin out.,hidden\nbo,{FINE},12\n",
        f"Tell us why vermin live here.,ann\n{FINE},bo\n",
        f"id,{HATE}\n8,{FINE}\n",
        f"text,likes{HATE},2\n{FINE},3\n",
        f"text,author{HATE},ann\n{FINE},bo\n",
    ],
)
def test_a_row_that_may_be_a_comment_is_no_header_or_title(content):
    with pytest.raises(NoTextFieldError, match="--no-header") as error:
        read(content, format="csv")
    assert "vermin" not in str(error.value)


@pytest.mark.parametrize("last", [",2025-03-14", ",en", ""])
def test_a_name_too_many_does_not_hide_the_comments_as_authors(last):
    content = f"id,,author,text,other\n1,ann,{HATE}{last}\n2,bo,{FINE}{last}\n"
    with pytest.raises(NoTextFieldError, match="fewer cells than the header's 5"):
        read(content)
    assert texts(content, text_fields=("author",)) == [HATE, FINE]


def test_a_header_whose_first_cell_is_empty():
    assert texts(f",feedback\nr-a,{HATE}\nr-b,{FINE}\n") == [HATE, FINE]


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_no_header(delimiter):
    content = f"brick;{HATE}\nfern;{FINE}\nana;thanks\n".replace(";", delimiter)
    assert texts(content, no_header=True) == [HATE, FINE, "thanks"]
    assert texts(content, no_header=True, text_fields=("column_1",)) == ["brick", "fern", "ana"]


def test_no_header_on_a_lone_column_keeps_its_commas():
    assert texts("well, that went fine\nyes, it did so\n", no_header=True) == [
        "well, that went fine",
        "yes, it did so",
    ]


def test_every_column_of_prose_is_scored():
    assert texts(f"good,bad\n{FINE},{HATE}\n") == [f"{FINE}|{HATE}"]
    assert texts(f"post_subreddit,ups,reply\nworldnews,3,{HATE}\n") == [HATE]
    late = "id,text,note\n" + "1,hello,\n" * 300 + f"2,hello,{HATE}\n"
    assert texts(late)[-1] == f"hello|{HATE}"


def test_profiles_and_parents_are_not_scored():
    content = f"author_name,parent_text,author.bio,text\nAnn Marie Lee,{HATE},{HATE},{FINE}\n"
    assert texts(content) == [FINE]


def test_columns_of_one_name_up_to_the_limit():
    (record,), _ = read("text" + ",a" * (MOST_COLUMNS - 1) + f"\n{FINE}\n")
    assert len(record.data) == MOST_COLUMNS


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1500 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def test_too_many_columns_are_refused_under_a_cap_on_memory_and_time():
    wide = write("wide.csv", "text" + ",a" * 1_000_000 + "\nhello\n")
    keys = write("keys.jsonl", jsonl(*({"text": "hi", f"key{n}": n} for n in range(8000))))
    run = scan(wide, keys, "--to", "csv", "--jobs", 1, expect=4, preexec_fn=capped)
    assert run.err.count("limit of 5,000 columns") == 2 and not run.out


def test_short_rows_under_a_wide_header_come_in_small_batches():
    batches = []
    content = ("text" + ",a" * 3999 + "\n" + "hi\n" * 600).encode()
    Source("input", iter([content]), ReadOptions()).read(batches.append)
    sizes = [len(batch.records) for batch in batches]
    assert sum(sizes) == 600 and max(sizes) * 4000 < 1.1 * CELLS_AT_ONCE


def test_any_damage_leaves_every_word_in_one_row_or_reject():
    random = Random(0)
    pieces = ['"', '"', ",", ",", "\n", "\n", "\r\n", '\\"', '""', "\n7,", " ", *["word"] * 4]
    for _ in range(100):
        body = "".join(random.choices(pieces, k=random.randrange(40)))
        first = random.choice(["1", "ann"])
        found, rejects = outcome("id,text,note\n" + f"{first},fine,n\n" * 3 + body)
        assert str([found, rejects]).count("word") == body.count("word"), body
