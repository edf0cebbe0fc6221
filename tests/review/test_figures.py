"""`report --json`: each record once, by day and author, less what is decided."""

import os
import re
from pathlib import Path

import pytest
from helpers import FINE, HATE, jsonl, write


def comment(text=HATE, **fields):
    is_hate = text != FINE
    return {"text": text, "hate_score": 0.9 if is_hate else 0.01, "hate_flag": is_hate} | fields


@pytest.fixture
def report(command):
    """Takes each export's records."""

    def run(*exports, options="", expect=0):
        paths = [write(f"{at}.jsonl", jsonl(*each)) for at, each in enumerate(exports)]
        return command("report", *paths, "--json", *options.split(), expect=expect)

    return run


def counts(records, flagged):
    return {"records": records, "flagged": flagged}


def test_overlapping_exports_count_each_record_once(command):
    first = comment(id=1, author="brick", channel="news", created_at="2024-03-01T23:30:00-05:00")
    write("in/a.jsonl", jsonl(first, comment(FINE, id=2, author="fern", created_at=1709294400)))
    write(
        "in/b.csv",
        "ID;Author;Channel;Date;Likes;Text;hate_score;hate_flag\n"
        f"1;brick;news;02.03.2024 04:30;7;{HATE};0,9;WAHR\n"
        f"2;fern;news;01.03.2024 12:00;0;{HATE};0,9;TRUE\n"
        "3;fern;news;;0;;;\n",
    )
    figures = command("report", "in", "--by", "channel", "--json").json
    assert (figures["records"], figures["flagged"], figures["repeated"]) == (4, 2, 1)
    assert figures["by"] == {
        "channel": {"news": counts(3, 2), "(none)": counts(1, 0)},
        "author": {"fern": counts(3, 1), "brick": counts(1, 1)},
    }
    assert figures["days"] == {"2024-03-01": counts(2, 1), "2024-03-02": counts(1, 1)}
    assert (figures["undated"], figures["unscored"]) == (1, 1) and os.listdir() == ["in"]


@pytest.mark.parametrize(
    "other", [{"channel": "sport"}, {"author": "bo"}, {"time": "2026-04-09T18:00:00Z"}], ids=str
)
def test_two_comments_with_one_id_and_text_are_two(report, other):
    first = comment(id=7, channel="news", author="ann", time="2026-03-01T10:00:00Z")
    figures = report([first, first | other], [first | {"likes": 3}], options="-o page.html").json
    assert (figures["flagged"], figures["repeated"]) == (2, 1)
    assert len(set(re.findall(r"[0-9a-f]{24}[.\d]+", Path("page.html").read_text()))) == 2


@pytest.mark.parametrize(
    "other", [{"channel": "sport"}, {"author": "bo"}, {"time": "2026-04-09T18:00:00Z"}], ids=str
)
def test_a_label_decides_only_its_own_of_two_comments_with_one_id(report, other):
    first = comment(id=7, channel="news", author="ann", time="2026-03-01T10:00:00Z")

    def decided(*labels):
        write("labels.jsonl", jsonl(*labels))
        found = report([first | other, first], options="--labels labels.jsonl").json["decided"]
        return found["flagged"], found["right"]

    assert decided(first | {"label": 1}) == (1, 1)
    assert decided(first | {"label": 1}, first | other | {"label": 0}) == (2, 1)
    assert decided({"id": 7, "text": HATE, "label": 1}) == (2, 2)


def test_a_moderators_own_name_and_date_do_not_part_a_label_from_its_comment(report):
    write("own.csv", f"id,text,label,user,date\n7,{HATE},1,moderator,2026-05-05\n")
    posts = [comment(id=7, author="ann", time="2026-03-01T10:00:00Z")]
    assert report(posts, options="--labels own.csv").json["decided"]["flagged"] == 1


def test_the_guard_on_a_csv_cell_makes_no_other_record(command):
    rows = [{"id": "-a1", "author": "+moss+", "text": f"- {HATE}"}, {"text": f"={HATE}"}]
    for name in ("out/a.jsonl", "out/b.csv"):
        write(name, "")
        command("scan", write("in.jsonl", jsonl(*rows)), "--threshold", 0, "-o", name)
    assert "'+moss+" in Path("out/b.csv").read_text()
    figures = command("report", "out", "--json").json
    assert (figures["records"], figures["by"]["author"]) == (2, {"+moss+": counts(1, 1)})
    labels = write("labels.jsonl", jsonl(*(row | {"label": 1} for row in rows)))
    decided = command("report", "out/b.csv", "--labels", labels, "--json").json["decided"]
    assert decided["flagged"] == 2


def test_a_backslash_in_a_cell_makes_no_other_record(command):
    write("in/a.jsonl", jsonl(comment("my\\neighbour", id=1)))
    write("in/b.csv", "id,text,hate_score,hate_flag\n1,my\\neighbour,0.9,true\n")
    assert command("report", "in", "--json").json["records"] == 1


def test_without_an_id_the_author_and_time_tell_a_record(report):
    posts = [comment(author="brick", time=f"2024-03-01 10:0{at}") for at in range(3)]
    assert report(posts[:2], [each | {"likes": 4} for each in posts[1:]]).json["records"] == 3


def test_bare_words_posted_again_count_again_within_an_export(report):
    assert report([comment()] * 2, [comment()] * 3).json["flagged"] == 3
    joined = [comment(hate_source=source) for source in ("a:1", "a:2", "b:1")]
    assert report(joined).json["flagged"] == 2


def test_a_flag_on_any_copy_stands_whatever_the_score(report):
    ruled = {"hate_flag": True, "hate_reason": "rule:gift scam"}
    figures = report(
        [comment(FINE, id=1)], [comment(FINE, id=1, **ruled), comment("", hate_score=None, **ruled)]
    ).json
    assert (figures["records"], figures["reasons"]) == (2, {"rule:gift scam": 2})


def test_the_order_of_day_and_month_is_learnt_or_asked_for(report):
    unclear, british, american = (
        comment(date=each) for each in ("03/04/2024", "13/04/2024", "04/14/2024")
    )
    assert "2024-04-03" in report([unclear], [british]).json["days"]
    assert "2024-03-04" in report([unclear, american], [british]).json["days"]
    run = report([unclear])
    assert "--date-order" in run.err and (run.json["days"], run.json["undated"]) == ({}, 1)
    assert list(report([unclear], options="--date-order mdy").json["days"]) == ["2024-03-04"]
    assert "--time-field" in report([comment(time="2 days ago")]).err


def test_fields_can_be_named(report):
    posts = [
        comment(nr=1, meta={"who": "brick \ud83d", "on": "1 May 2024"}, id=at) for at in (1, 2)
    ]
    options = "--id-field nr --author-field meta.who --time-field meta.on"
    figures = report(posts, options=options).json
    assert figures["by"] == {"meta.who": {"brick ?": counts(1, 1)}}
    assert list(figures["days"]) == ["2024-05-01"]
    assert "--link-field" in report(posts, options="--link-field href", expect=2).err


@pytest.mark.parametrize(
    ("labels", "decided", "right"),
    [
        ([{"id": "1", "text": HATE, "label": 1}], 1, 1),
        ([{"id": 1, "text": HATE, "label": 1}, {"id": 1, "text": HATE, "label": "no"}], 1, 0),
        ([{"id": 1, "text": "Before it was edited", "label": 0}], 0, 0),
        ([{"id": 1, "text": HATE, "label": None}], 0, 0),
        ([{"id": 3, "text": FINE, "label": 0}], 0, 0),
        ([{"text": HATE, "label": 0, "hate_score": 0.8, "hate_source": "old.jsonl:9"}], 2, 0),
        ([{"text": HATE[5:30], "label": 1, "hate_score": 0.9, "hate_source": "0.jsonl:2"}], 1, 1),
        ([], 0, 0),
    ],
    ids="by-id later-wins edited blank unflagged from-0.1.0 excerpt-from-0.1.0 none".split(),
)
def test_labels_decide_their_own_records(report, labels, decided, right):
    write("labels/monday.jsonl", jsonl(*labels))
    posts = [comment(id=1), comment(id=2), comment(FINE, id=3)]
    figures = report(posts, options="--labels labels").json
    share = right / decided if decided else None
    assert figures["decided"] == {"flagged": decided, "right": right, "share_right": share}
    assert figures["flagged"] == 2


@pytest.mark.parametrize(
    ("mark", "decided"),
    [
        ({"label": 0}, ["hate"]),
        ({"label_threat": 0}, ["threat"]),
        ({"label_rule": 0, "hate_reason": "rule:x"}, ["rule:x"]),
        ({"label_rule": 0}, ["rule:x", "rule:y"]),
    ],
    ids=str,
)
def test_a_mark_decides_only_its_own_reason(report, mark, decided):
    write("labels.jsonl", jsonl({"id": "3", "text": HATE, "hate_source": "s:1"} | mark))

    def is_decided(*reasons):
        exports = ([comment(id=3, hate_reason=reason)] for reason in reasons)
        return report(*exports, options="--labels labels.jsonl").json["decided"]["flagged"]

    assert list(filter(is_decided, ("hate", "threat", "rule:x", "rule:y"))) == decided
    assert not is_decided(decided[0], "insult"), "one copy's mark must not hide another's flag"


def test_an_edit_counts_once_but_a_row_number_makes_none(report):
    first = comment(id=1, author="brick", time="2026-03-01T10:00:00Z")
    edits = [first | {"text": f"{HATE}!"}, first | comment(FINE)]
    figures = report([first], edits, [first]).json
    assert figures["by"]["author"] == {"brick": counts(1, 1)}
    assert (figures["records"], figures["edits"], figures["repeated"]) == (1, 2, 1)
    assert report([comment(id=1)], [comment(f"{HATE}!", id=1)]).json["flagged"] == 2
    write("labels.jsonl", jsonl(first | {"label": 0}, edits[0] | {"label": 1}))
    figures = report([first], edits, options="--labels labels.jsonl").json
    assert figures["by"]["author"] == {"brick": counts(1, 1) | {"right": 1, "wrong": 0}}


def test_what_could_not_be_read_is_named(report, command):
    failed = {"path": "exports/b.zip", "status": "failed", "error": "cut off"}
    write("night.json", jsonl({"exit_code": 1, "inputs": [failed]}))
    gaps = report([comment()], options="--summary night.json").json["gaps"]
    assert gaps == ["exports/b.zip failed: cut off"]
    assert "no summary" in report([comment()], options="--summary 0.jsonl", expect=2).err
    torn = write("torn.jsonl", jsonl(comment(), comment())[:-9])
    (gap,) = command("report", torn, "--json", expect=3).json["gaps"]
    assert gap.startswith("torn.jsonl is cut off")


def test_labels_typed_into_a_spreadsheet(report):
    write("own.csv", f"Id;Text;Verdict\n1;{HATE} ;Remove\n2;{HATE};keep\n")
    posts = [comment(id=1), comment(id=2)]
    assert "--label-field" in report(posts, options="--labels own.csv", expect=2).err
    figures = report(posts, options="--labels own.csv --label-field verdict --positive remove").json
    assert figures["decided"]["share_right"] == 0.5


def test_refusals_leave_the_labels_and_the_last_page_alone(report):
    labels = write("labels.jsonl", jsonl({"text": HATE, "label": 1})).read_bytes()
    write("page.html", "yesterday")
    report([comment()], options="--labels labels.jsonl -o labels.jsonl", expect=2)
    assert "no such file" in report([comment()], options="--labels gone", expect=2).err
    assert "stdout" in report([comment()], options="-o -", expect=2).err
    odd = report([comment(hate_flag="maybe")], options="-o page.html", expect=2)
    assert "line 1 has no valid hate_flag" in odd.err
    assert Path("labels.jsonl").read_bytes() == labels
    assert Path("page.html").read_text() == "yesterday"
