"""An author answers for their own words, and not for those that their record carries."""

import json
import random
import re

import pytest
from helpers import FINE, HATE, jsonl, read, texts, write
from test_clean_means_read import as_csv

from hatefilter.formats import lookahead
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.source import Source
from hatefilter.records import batch

FORMATS = {
    "jsonl": lambda rows: jsonl(*rows),
    "json": json.dumps,
    "csv": lambda rows: as_csv(*rows),
}


def said(number):
    return f"this is comment number {number} here"


def news(count, main="text", before="prev", after="succ", article="meta", thread=5):
    return [
        {
            "user": f"u{n}",
            before: said(n - 1) if n % thread else "",
            main: said(n),
            after: said(n + 1) if (n + 1) % thread and n + 1 < count else "",
            article: f"the article with number {n // 10}",
        }
        for n in range(count)
    ]


@pytest.fixture
def short_view(monkeypatch):
    monkeypatch.setattr(lookahead, "STRETCH", 20)
    monkeypatch.setattr(lookahead, "MARGIN", 10)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("count", [3, 120])
@pytest.mark.parametrize(
    "names",
    [
        ("text", "prev", "succ", "title"),
        ("commentText", "x", "y", "z"),
        ("said", "x", "y", "z"),
        ("said", "previous_text", "next_comment", "article_text"),
    ],
    ids="-".join,
)
def test_neighbours_and_the_article_are_context_under_any_name(names, count, kind, short_view):
    assert texts(FORMATS[kind](news(count, *names))) == list(map(said, range(count)))


@pytest.mark.parametrize("size", [1, 7, 50])
def test_batches_do_not_matter(size, short_view, monkeypatch):
    rows = news(300)
    random.Random(1).shuffle(rows)
    found = texts(jsonl(*rows))
    monkeypatch.setattr(batch, "BATCH_RECORDS", size)
    assert texts(jsonl(*rows), block=100) == found


def test_the_owner_may_be_far_back(short_view):
    rows = [{"text": HATE}, *({"text": said(n)} for n in range(200)), {"text": FINE, "x": HATE}]
    assert texts(jsonl(*rows))[::201] == [HATE, FINE]


def test_a_field_of_neighbours_is_context_though_one_owner_is_missing():
    rows = news(20)
    rows[3]["succ"] = HATE
    assert texts(jsonl(*rows))[3] == said(3)


def test_a_blank_comment_does_not_take_on_its_neighbours():
    rows = news(20)
    rows[2]["text"] = "[deleted]"
    assert texts(jsonl(*rows))[2] == ""


def test_a_title_is_the_posters_but_not_a_later_blank_comments():
    rows = [{"title": HATE, "text": text} for text in ["", *map(said, range(3)), ""]]
    assert texts(jsonl(*rows)) == [HATE, *map(said, range(3)), ""]


@pytest.mark.parametrize("main", ["text", "review", "said"])
def test_a_main_text_counts_however_often_it_is_posted(main):
    rows = [{"user": f"u{n}", "prev": HATE, main: HATE, "title": said(n)} for n in range(9)]
    assert all(HATE in found for found in texts(jsonl(*rows)))


@pytest.mark.parametrize("field", ["note", "meta"])
def test_an_authors_own_second_field_counts_among_context(field):
    rows = news(30)
    rows[7][field] = HATE
    assert texts(jsonl(*rows))[7] == f"{said(7)}|{HATE}"


@pytest.mark.parametrize(
    "own",
    [
        {"user": "spammer", "title": HATE},
        {"text": FINE, "title": HATE},
        {"text": "", "title": HATE},
        {"subreddit": "x", "selftext": "", "title": HATE},
        {"retweeted_status": {"full_text": HATE}},
        {"embeds": [{"description": HATE}]},
        {"prompt": HATE},
        {"full_text": HATE},
        {"comment": HATE},
    ],
    ids=lambda own: "-".join(own),
)
def test_what_is_the_authors_own_counts_each_time(own):
    rows = [{"user": f"u{n}", "text": said(n), **own} for n in range(6)]
    assert all(HATE in found for found in texts(jsonl(*rows)))


def test_ones_own_earlier_comment_counts_in_a_title():
    rows = [{"user": "ann", "text": HATE}, {"user": "ann", "text": FINE, "title": HATE}]
    assert texts(jsonl(*rows)) == [HATE, f"{FINE}|{HATE}"]


def test_named_fields_are_read_whoever_wrote_them():
    assert texts(jsonl(*news(9)), text_fields=("text", "prev"))[1] == f"{said(1)}|{said(0)}"


def test_the_context_stays_known_for_a_records_key():
    record = read(jsonl(*news(9)))[0][1]
    assert [field for field, _ in record.with_context] == ["prev", "text", "succ", "meta"]


def test_a_pause_lets_records_go():
    delivered = []

    def live():
        yield from (jsonl(*news(3)), b"")
        assert len(delivered) == 1

    Source("-", live(), ReadOptions()).read(delivered.append)


@pytest.mark.parametrize("bound", ["STRETCH", "_BYTES_IN_VIEW"])
def test_few_records_are_held(bound, monkeypatch):
    monkeypatch.setattr(lookahead, bound, {"STRETCH": 20, "_BYTES_IN_VIEW": 8000}[bound])
    monkeypatch.setattr(lookahead, "MARGIN", 10)
    monkeypatch.setattr(batch, "BATCH_RECORDS", 10)
    delivered = []

    def blocks():
        for number, row in enumerate(news(700)):
            assert number - len(delivered) < 100 or number < 450  # the first 64 KB are sniffed
            yield jsonl(row)

    Source("-", blocks(), ReadOptions()).read(lambda each: delivered.extend(each.records))
    assert [record.texts for record in delivered] == [[("text", said(n))] for n in range(700)]


def test_explain_and_the_page_name_a_field_that_is_not_the_comment(command):
    rows = [
        {"id": 1, "text": HATE},
        {"id": 2, "title": "My view", "text": f"{HATE} Truly."},
        {"id": 3, "text": FINE, "signature": f"{HATE} I mean it."},
        {"id": 4, "text": "", "title": f"Look: {HATE}"},
    ]
    run = command("scan", write("in.jsonl", jsonl(*rows)), "--explain")
    named = [{span.get("field") for span in record["hate_spans"]} for record in run.records]
    assert named == [{None}, {"text"}, {"signature"}, {"title"}]
    page = write("page.html", "")
    command("report", write("out.jsonl", run.out), "-o", page)
    assert sorted(re.findall(r'"textField":\s*"(\w+)"', page.read_text())) == ["signature", "title"]
