"""Tables as people save them."""

import csv
import io
from random import Random

import pytest
from helpers import read, texts

from hatefilter.errors import InputError, NoTextFieldError
from hatefilter.formats.tables import columns
from hatefilter.records import limits

CLEAN = 'id,text\n1,first one\n2,"second, on\ntwo lines"\n'
FOUND = ["first one", "second, on\ntwo lines"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("id,text", " ID , Text "),
        CLEAN.replace(",", ";", 3),
        CLEAN.replace(",", "\t", 3),
        CLEAN.replace(",", "|", 3),
        "sep=;\n" + CLEAN.replace(",", ";", 3),
        "Comments export\n\n" + CLEAN,
        "Comments export,\nMade by the moderators,\n,\n" + CLEAN,
        "Exported,2026-01-05\n\n" + CLEAN,
        "\n\n" + CLEAN.replace("one\n", "one\n\n,\n") + ",\n",
        CLEAN.replace("text", "Comment Text"),
        CLEAN.replace("text", "feedback"),
        CLEAN.replace(",", ", ", 3),
        CLEAN.replace("text", "Tell us what you think"),
        CLEAN.replace("id,text", "Name,Open feedback").replace("1", "ann").replace("2", "bo"),
        CLEAN.rstrip(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
    ],
)
def test_each_way_of_saving_gives_the_clean_result(content):
    assert texts(content) == FOUND


@pytest.mark.parametrize(
    "header",
    [
        "Timestamp,Please tell us what you think of the new library.,Score out of five",
        "Timestamp,Name one thing to mend.,The staff are helpful.",
        "Sent,We would love to hear from you!,Stars",
        "Zeitstempel,Q2. Describe how the rooms were.,How many stars?",
    ],
)
def test_a_forms_header_may_hold_sentences(header):
    answers = ["The room is bright.", "More plug sockets would help."]
    assert texts(header + "".join(f"\n2025-03-02 10:00,{each},5" for each in answers)) == answers


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("ids", ['{"ImportId":"a","timeZone":"Z"}', "{'ImportId': 'a'}", None])
def test_the_rows_under_a_surveys_header_are_no_responses(ids, delimiter):
    csv.writer(content := io.StringIO(), delimiter=delimiter).writerows(
        [
            ["StartDate", "Progress", "Q1"],
            ["Start Date", "Progress", "What should\nthe town do next?"],
            *[[ids] * 3] * bool(ids),
            ["2025-05-01 09:00:00", "100", "Plant more trees."],
        ]
    )
    assert texts(content.getvalue()) == ["Plant more trees."]


def test_a_response_that_repeats_the_columns_names_is_a_response():
    assert texts("name,email,text\nname,email,you are vermin\n") == ["you are vermin"]


def test_bare_carriage_returns():
    assert texts("id,text\r1,one\r2,two\r") == ["one", "two"]


def test_a_data_row_is_never_taken_for_the_header():
    assert texts(
        "who,kind,feedback\nann,comment,what a lovely day\nbo,post,see you all there\n"
    ) == [
        "what a lovely day",
        "see you all there",
    ]


def test_a_count_of_comments_is_not_the_text():
    assert texts("comments,remark\n3,what a lovely day\n") == ["what a lovely day"]


def test_flattened_json_headers():
    assert texts("author.text,message.body\nmy bio,hello\n") == ["hello"]


def test_short_rows_are_padded_and_spare_empty_cells_dropped():
    records, _ = read("id,text,note\n1,one\n2,two,,,\n")
    assert [record.data for record in records] == [["1", "one", ""], ["2", "two", ""]]


def test_quotes_that_are_plainly_text():
    assert texts('id\ttext\n1\t"Hello" she said\n') == ['"Hello" she said']


def test_two_stray_quotes_do_not_swallow_the_rows_between():
    records, rejects = read('id,text,n\n1,"open,a\n2,fine,b\n3,x,27"\n')
    assert ([record.data[0] for record in records], [reject.line for reject in rejects]) == (
        ["2", "3"],
        [2],
    )


def test_an_open_quote_or_a_long_line_is_given_up_at_the_size_limit(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 100_000)
    records, rejects = read(
        'id,text\n1,"open\n' + "2,fine\n" * 30_000 + "3," + "x" * 300_000 + "\n4,last\n", block=9000
    )
    assert (len(records), [reject.line for reject in rejects]) == (30_001, [2, 30_003])
    assert records[-1].line == 30_004


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        ("good,bad\nlovely,rain\n", "'good', 'bad'"),
        ("what a lovely day\nrain all week long\n", "--from lines"),
        ("1,what a lovely day\n2,rain all week long\n", "header"),
    ],
)
def test_doubt_stops_with_a_remedy_and_quotes_no_comment(content, hint):
    with pytest.raises(NoTextFieldError, match=hint) as error:
        read(content)
    assert "lovely" not in str(error.value)


def test_options_overrule_detection():
    assert texts(
        "a:b\n1:привет\n".encode("cp1251"), encoding="cp1251", delimiter=":", text_fields=("B",)
    ) == ["привет"]
    with pytest.raises(InputError, match="line 2 is not valid ascii"):
        read("text\ncafé\n", encoding="ascii")


@pytest.mark.parametrize("fields", [(), ("text",), ("text", "note")])
def test_the_shortcut_finds_what_the_full_rules_do(fields, monkeypatch):
    random = Random(0)
    odd = ["", " ", "[deleted]", r"a\nb", "b'bytes'", "but why", "cafÃ©", "<p>hi</p>", "on\nlines"]
    odd += ['{"text":"a segment"}', '["a list of words"]', "a note of five words", "5 Jan 2026"]
    content = io.StringIO()
    csv.writer(content).writerows(
        [["id", "note", "text"]]
        + [[n, "ok", f"comment number {n} is here"] for n in range(300)]
        + [[n, *random.choices(odd, k=2)] for n in range(600)]
    )
    quick = read(content.getvalue(), text_fields=fields)
    monkeypatch.setattr(columns, "FEWEST_ROWS", 10**9)
    assert quick == read(content.getvalue(), text_fields=fields) and len(quick[0]) == 900
