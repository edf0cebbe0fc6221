"""An author answers for their own words, and not for those that their record carries."""

import json
import random
import re

import pytest
from helpers import FINE, HATE, jsonl, read, texts, write
from test_clean_means_read import as_csv

from hatefilter.formats import lookahead
from hatefilter.formats.blocks import Block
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


def thread(count, opener, reply, title="title"):
    rows = [{"user": f"u{n}", title: HATE, "text": said(n), **reply} for n in range(count)]
    return [rows[0] | opener, *rows[1:]]


def blamed(rows, kind="jsonl"):
    return [
        row["text"]
        for row, found in zip(rows, texts(FORMATS[kind](rows)), strict=True)
        if HATE in found
    ]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("count", [2, 70])
@pytest.mark.parametrize(
    ("opener", "reply", "title"),
    [
        ({"parent_id": None}, {"parent_id": 7}, "title"),
        ({"post_number": 1}, {"post_number": 2}, "title"),
        ({}, {"thread_id": 4}, "title"),
        ({}, {}, "subject"),
        ({"title": HATE}, {"title": f"RE: Re: {HATE}"}, "title"),
        ({"post_number": 1}, {"post_number": 2}, "thread_title"),
        ({"id": "t3"}, {"id": "c8", "topic_id": "t3"}, "topic_title"),
        ({}, {"thread_starter": "u0"}, "thread_title"),
    ],
    ids=str,
)
def test_only_its_opener_answers_for_a_threads_title(opener, reply, title, count, kind, short_view):
    assert blamed(thread(count, opener, reply, title), kind) == [said(0)]


def test_the_opener_is_the_earliest_of_each_thread():
    rows = [
        {"user": f"u{n}", "thread_id": n // 3, "time": 100 - n, "title": HATE, "text": said(n)}
        for n in range(6)
    ]
    assert blamed(rows) == [said(2), said(5)]


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ({}, {}),
        ({}, {"parent_id": None}),
        ({}, {"thread_id": 4, "parent_id": 7}),
        ({"parent_id": None}, {"article_id": 4, "parent_id": 7}),
    ],
    ids=str,
)
def test_no_commenter_answers_for_a_headline_or_a_missing_opener(first, rest):
    assert blamed(thread(5, first, rest)) == []


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("who", "field"),
    [("author", "title"), ("poster", "subject"), ("by", "note"), ("x", "signature")],
)
def test_one_author_answers_for_each_repeat(who, field, kind, short_view):
    rows = [{who: "ann", field: HATE, "text": said(n)} for n in range(70)]
    assert len(blamed(rows, kind)) == 70


@pytest.mark.parametrize("field", ["title", "subject", "signature", "summary"])
@pytest.mark.parametrize("between", [0, 70])
def test_two_authors_may_post_the_same_words_in_different_fields(field, between, short_view):
    rows = [{"user": "ann", "text": HATE}, *({"text": said(n)} for n in range(between))]
    assert blamed([*rows, {"user": "bob", "text": FINE, field: HATE}]) == [HATE, FINE]


@pytest.mark.parametrize("field", ["title", "x"])
@pytest.mark.parametrize(("count", "pasted"), [(2, 2), (30, 1), (30, 4)])
def test_words_pasted_into_a_field_of_ones_own_count(field, count, pasted):
    rows = [
        {"user": f"u{n}", "text": said(n), field: HATE if n < pasted else f"my own {n} words"}
        for n in range(count)
    ]
    rows[-1]["text"] = HATE if count > pasted else FINE
    assert blamed(rows)[:pasted] == [row["text"] for row in rows[:pasted]]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("beside", "sharing", "count"),
    [({}, 3, 3), ({}, 7, 7), ({}, 10, 0), ({"article_id": 4}, 3, 0)],
    ids=str,
)
def test_a_shared_title_counts_where_others_write_their_own(beside, sharing, count, kind):
    titles = [HATE] * sharing + [f"my own {n} words" for n in range(10 - sharing)]
    rows = [{"user": f"u{n}", "title": t, "text": said(n), **beside} for n, t in enumerate(titles)]
    assert blamed(rows, kind) == list(map(said, range(count)))


def test_an_opener_without_text_may_come_last():
    rows = [row | {"time": 9 - n} for n, row in enumerate(thread(4, {}, {"thread_id": 4}))]
    rows[-1]["text"] = ""
    assert blamed(rows) == [""]


def test_replies_do_not_clear_a_repeater():
    rows = [{"user": "ann" if n < 4 else f"u{n}", "x": HATE, "text": said(n)} for n in range(7)]
    assert blamed(rows) == list(map(said, range(4)))


def test_a_subject_that_answers_a_comment_is_not_ones_own():
    assert blamed([{"text": HATE}, {"subject": f"Re: {HATE}", "text": FINE}]) == [HATE]


def test_copies_of_ones_own_comments_make_no_field_context():
    rows = [{"user": "ann", "text": said(n), "x": said(n - 1)} for n in range(9)]
    assert blamed([*rows, {"user": "ann", "text": FINE, "x": HATE}]) == [FINE]


@pytest.mark.parametrize(
    ("beside", "is_split"),
    [({"id": 1}, True), ({"signature": HATE}, True), ({"prev": HATE}, False)],
)
def test_a_file_with_context_is_not_cut_into_blocks(beside, is_split):
    content = jsonl(*[{"text": FINE, **beside}] * 2000)
    Source("in", iter([content]), ReadOptions()).cut((found := []).append)
    assert {type(each) for each in found} == {Block if is_split else batch.Batch}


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


LINK = "https://chat.example/channel/general?msg=1"
TEAMS = {"id": "2", "body": {"contentType": "text", "content": FINE}}
ROCKET = {"u": {"username": "bo"}, "attachments": [{"text": HATE, "message_link": LINK}]}
KICK = {"content": FINE, "type": "reply", "sender": {"username": "bo"}}
ORIGINAL = {"original_sender": {"username": "ann"}, "original_message": {"content": HATE}}
POST = {"id": 2, "author": "bo", "date": "2026-03-02", "text": FINE}


@pytest.mark.parametrize(
    ("record", "counts"),
    [
        (TEAMS | {"attachments": [{"contentType": "messageReference", "content": HATE}]}, False),
        (TEAMS | {"attachments": [{"contentType": "text/html", "content": HATE}]}, True),
        (ROCKET | {"msg": f"[ ]({LINK}) {FINE}"}, False),
        (ROCKET | {"msg": FINE}, True),
        (KICK | {"metadata": ORIGINAL}, False),
        (KICK | {"metadata": json.dumps(ORIGINAL), "chat_id": 1, "user_id": 2}, False),
        (KICK | {"replies_to": {"content": HATE}}, False),
        ({"cooked": f'<aside class="quote" data-post="1">{HATE}</aside><p>{FINE}</p>'}, True),
        ({"cooked": "", "raw": f'[quote="ann, post:1, topic:2"]{HATE}[/quote]{FINE}'}, True),
        ({"caption": FINE, "ownerUsername": "bo", "firstComment": HATE}, False),
        ({"caption": FINE, "firstComment": HATE}, True),
        (POST | {"reply": {"author": "ann", "date": "2026-03-01", "text": HATE}}, False),
        (POST | {"reply": {"author": "bo", "text": HATE}}, True),
        (POST | {"reply": {"text": HATE}}, True),
        (POST | {"response": {"from": "assistant", "text": HATE}}, True),
        (POST | {"reply": HATE, "reply_author": "ann"}, True),
    ],
)
def test_a_quote_counts_unless_the_platform_made_it(record, counts):
    (found,) = texts(jsonl(record))
    assert FINE in found and (HATE in found) == counts


def test_a_scraped_post_stays_a_record_beside_its_comments():
    comments = [{"id": "2", "ownerUsername": "ann", "text": HATE}]
    post = {"id": "1", "caption": "sunset", "firstComment": HATE, "latestComments": comments}
    assert texts(json.dumps([post])) == ["sunset", HATE]


@pytest.mark.parametrize("name", ["owner_response", "owner_reply", "answer"])
def test_an_answer_is_read_though_its_record_was_edited_later(name):
    answer = {"author": "ann", "date": "2026-03-01", "text": HATE}
    assert texts(jsonl(POST | {name: answer})) == [FINE, HATE]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("own", [POST, {"author": "bo", "stars": 5}])
@pytest.mark.parametrize("when", [{"date": "2026-03-03"}, {}])
@pytest.mark.parametrize("name", ["reply", "owner_response", "accepted_answer", "firstComment"])
def test_anothers_lone_reply_is_a_record_of_its_own(name, when, own, indent):
    reply = {"id": 1, "author": "ann", "text": HATE, **when}
    records, _ = read(json.dumps({name: reply, **own}, indent=indent))
    assert [json.loads(each.data) for each in records] == [{name: {}, **own}, reply]
    assert [HATE in str(each.texts) for each in records] == [False, True]
