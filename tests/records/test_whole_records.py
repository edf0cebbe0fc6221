"""A record comes out as it went in, and each item of a list or a table is one."""

import json

import pytest
from helpers import FINE, HATE, jsonl, read, texts, write
from test_clean_means_read import as_csv

from hatefilter.records import limits
from hatefilter.records.platforms import about

CONVERSATIONS = [
    {"messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]},
    {"messages": [{"role": "user", "content": [{"type": "text", "text": t}]} for t in "ab"]},
    {"conversations": [{"from": "human", "value": "a"}, {"from": "gpt", "value": "b"}]},
    {"items": [{"from": "Ann", "value": "a"}, {"from": "Bo", "value": "b"}]},
    {"contents": [{"role": "user", "parts": [{"text": "a"}]}, {"role": "model", "parts": ["b"]}]},
    {"dialog": [{"speaker": "A", "utterance": "a"}, {"speaker": "B", "text": "b"}]},
    {"chosen": [{"role": "user", "content": "a"}], "rejected": [{"role": "user", "content": "b"}]},
    {"history": [{"user": "a", "assistant": "b"}]},
    {"user": "a", "assistant": "b"},
    {
        "conversation": [
            {"role": "user", "content": "a", "id": "t1", "timestamp": "2026-03-01T10:00:00Z"},
            {"role": "assistant", "content": "b", "id": "t2", "timestamp": "2026-03-01T10:00:02Z"},
        ]
    },
]


@pytest.mark.parametrize("wrap", ["%s", "[%s]", '{"data": [%s]}'])
@pytest.mark.parametrize("turns", CONVERSATIONS, ids=lambda turns: next(iter(turns)))
def test_a_conversation_is_one_record_and_each_turn_counts(turns, wrap):
    line = json.dumps({"id": "c1", **turns})
    (record,), _ = read(wrap % line)
    assert (record.data.decode(), [text for _, text in record.texts]) == (line, ["a", "b"])


def test_comments_whose_authors_have_roles_are_no_turns():
    comments = [{"id": n, "role": "user", "author": "ann", "text": t} for n, t in enumerate("ab")]
    assert texts(json.dumps({"messages": comments})) == ["a", "b"]
    answers = [{"role": "user", "text": "a"}, {"role": "nurse", "text": "b"}]
    assert texts(json.dumps({"data": answers})) == ["a", "b"]


def test_the_messages_of_several_conversations_are_a_record_each():
    said = [("user", "a"), ("assistant", "b")]
    rows = [{"id": t, "chat_id": t, "role": role, "content": t} for role, t in said]
    assert texts(json.dumps({"messages": rows})) == ["a", "b"]


@pytest.mark.parametrize("name", ["spans", "tokens"])
def test_annotations_stay_in_their_record(name):
    record = {"id": 1, "text": FINE, name: [{"id": 0, "text": "The", "start": 0, "end": 3}]}
    assert [json.loads(each.data) for each in read(jsonl(record))[0]] == [record]


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        ({"Response to question 2": HATE}, f"{FINE}|{HATE}"),
        ({"response_to_text": HATE}, FINE),
        ({"in_response_to_question": HATE}, FINE),
        ({"reply-parent-msg-body": HATE}, FINE),
        ({"mentionedUsers.rawDescription": HATE}, FINE),
    ],
)
def test_an_answer_is_the_authors_and_what_it_answers_is_not(beside, expected):
    record = {"id": 1, "comment": FINE, **beside}
    assert texts(as_csv(record)) == [expected]


ROWS = [{"id": 10**20, "author": "ann", "text": FINE}, {"id": 1.5, "author": None, "text": "hi"}]
LISTS = {key: [row[key] for row in ROWS] for key in ROWS[0]}
STRINGS = [{"text": FINE}, {"text": "hi"}]
INDEXED = [{"_key": str(at), **row} for at, row in enumerate(ROWS)]
SHEET = {"range": "A1:C3", "majorDimension": "ROWS"}
NAMED = [{"_key": key, **each} for key, each in zip(["ann", "bo"], STRINGS, strict=True)]
SPLIT = {"columns": list(LISTS), "data": [list(row.values()) for row in ROWS]}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    ("document", "records"),
    [
        ({key: dict(enumerate(cells)) for key, cells in LISTS.items()}, INDEXED),
        ({"index": ["0", "1"], **SPLIT}, INDEXED),
        (dict(enumerate(ROWS)), INDEXED),
        (
            {"id": {1: 1.5, 0: 10**20}, "author": {0: "ann"}, "text": {0: FINE, 1: "hi"}},
            INDEXED[::-1],
        ),
        (SPLIT, ROWS),
        (LISTS, ROWS),
        (
            SHEET | {"values": [["id", "text"], [1, FINE], [], [2, "hi", "x"]]},
            [{"id": 1, "text": FINE}, {"id": 2, "text": "hi", "column_3": "x"}],
        ),
        (SHEET | {"majorDimension": "COLUMNS", "values": [["text", FINE, "hi"]]}, STRINGS),
        (SHEET | {"values": [[HATE], [FINE]]}, [{"column_1": HATE}, {"column_1": FINE}]),
        (dict(zip(["ann", "bo"], STRINGS, strict=True)), NAMED),
        ({"data": dict(zip(["ann", "bo"], STRINGS, strict=True))}, NAMED),
        (
            {"101": FINE, "9xk2": "hi"},
            [{"_key": "101", "text": FINE}, {"_key": "9xk2", "text": "hi"}],
        ),
        (
            {"u" * n: FINE for n in range(1, 60)},
            [{"_key": "u" * n, "text": FINE} for n in range(1, 60)],
        ),
        ([FINE, "hi"], STRINGS),
        ({"text": [FINE, "hi"]}, STRINGS),
        ({"data": {"game": "Chess", "reviews": [FINE, "hi"]}}, STRINGS),
        ({"title": HATE, "reviews": [FINE, "hi"]}, [{"title": HATE}, *STRINGS]),
        ({0: FINE}, [{"_key": "0", "text": FINE}]),
        ({"a": [FINE], "b": [HATE]}, [{"_key": "a", "text": FINE}, {"_key": "b", "text": HATE}]),
    ],
)
def test_each_row_and_each_string_is_a_record(document, records, indent):
    found, rejects = read(json.dumps(document, indent=indent) + "\n")
    assert [json.loads(record.data) for record in found] == records
    assert all(record.texts for record in found) and not rejects


@pytest.mark.parametrize("limit", [limits.RECORD_BYTES, 9000], ids=["whole", "streamed"])
@pytest.mark.parametrize("wrap", ["%s\n", '{"reviews": %s}\n'])
def test_a_long_list_of_strings(wrap, limit, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", limit)
    assert texts(wrap % json.dumps([FINE] * 1400), block=1 << 20) == [FINE] * 1400


@pytest.mark.parametrize(
    "record",
    [{"id": 1, "text": ["a", "b"]}, {"said": FINE, "notes": [HATE]}, {"dialog": [FINE, HATE]}],
)
def test_a_record_keeps_its_lists(record):
    assert [json.loads(each.data) for each in read(json.dumps(record))[0]] == [record]


@pytest.mark.parametrize(
    "file",
    [
        {"photo": "(File not included. Change data exporting settings to download.)"},
        {"file": "files/our day at the lake.mp4", "file_name": "our day at the lake.mp4"},
    ],
)
def test_a_file_is_no_text(file):
    assert texts(jsonl({"date_unixtime": "1", "text": "", **file})) == [""]


@pytest.mark.parametrize(
    "typed",
    [
        json.dumps({"text": "nice day", "x": HATE.replace(" ", "\xa0")}, ensure_ascii=False),
        json.dumps({"text": "nice day", HATE.replace(" ", "_"): 1}),
        json.dumps({"text": "hi", "mention": {"externalChannelId": HATE.replace(" ", "-")}}),
        '{"text": "nice day"}, {"text": ["vermin"]}',
        '{"takeoutSegments": [{"text": "vermin"}], "takeoutSegments": [{"text": "nice day"}]}',
    ],
)
def test_json_that_someone_typed_is_read_whole(typed):
    assert texts(jsonl(typed)) == [typed]


def test_takeouts_mentions_and_links_are_not_typed():
    mention = {"text": "@ann", "mention": {"externalChannelId": "UC" + "x" * 22}}
    link = {"text": " 1:05", "videoLink": {"externalVideoId": "x" * 11, "startTimeSeconds": 65}}
    assert texts(jsonl(json.dumps([mention, link])[1:-1])) == ["@ann 1:05"]


@pytest.mark.parametrize("rows", [1, 120])
@pytest.mark.parametrize("blank", ["", " ", None])
@pytest.mark.parametrize(("post", "comment"), [("post", "comment"), ("story_text", "comment_text")])
def test_a_post_is_the_authors_own_where_the_comment_is_blank(post, comment, blank, rows):
    records = [{post: HATE, comment: each} for each in [FINE] * rows + ["[deleted]", blank]]
    assert texts(jsonl(*records)) == texts(as_csv(*records)) == [FINE] * rows + ["", HATE]


def test_a_lemmy_reports_author_is_the_one_reported(command):
    report = {
        "comment_report": {"id": 1, "original_comment_text": HATE, "reason": "rude stuff here"},
        "comment": {"id": 3, "content": HATE},
        "post": {"name": "p"},
        "creator": {"name": "reporter"},
        "comment_creator": {"name": "offender"},
    }
    content = json.dumps({"comment_reports": [report]})
    assert texts(content) == [HATE] and about(report)[:2] == ("3", "offender")
    page = write("page.html", "")
    scanned = write("out.jsonl", command("scan", write("in.json", content)).out)
    command("report", scanned, "-o", page)
    assert "offender" in page.read_text() and '"reporter"' not in page.read_text()


@pytest.mark.parametrize("shape", ["{0}\n{0}\n", "[{0},{0}]"])
def test_a_conversation_that_is_a_bare_array_stays_one_record(shape):
    turns = [{"role": "user", "content": HATE}, {"role": "assistant", "content": FINE}]
    records, _ = read(shape.format(json.dumps(turns)))
    assert [json.loads(record.data) for record in records] == [{"messages": turns}] * 2


@pytest.mark.parametrize(
    "record",
    [
        {"Q1": FINE, "Q2": HATE},
        {"pros": FINE, "cons": HATE},
        {"question": {"text": FINE}, "answer": {"text": HATE}},
        {"id": "q1", "question": FINE, "answers": [{"text": HATE, "answer_start": 3}]},
    ],
)
def test_one_record_is_not_taken_for_several(record):
    (found,), _ = read(json.dumps(record))
    assert json.loads(found.data) == record and [text for _, text in found.texts] == [FINE, HATE]


def test_each_review_of_an_app_store_feed_is_a_record():
    def labelled(**fields):
        return {key: {"label": each} for key, each in fields.items()}

    reviews = [
        labelled(id=str(n), title="Bad", content=text) | {"author": labelled(name="ann")}
        for n, text in enumerate([FINE, "vermin"])
    ]
    feed = labelled(title="The Store: Customer Reviews", rights="Copyright of the store")
    assert texts(json.dumps({"feed": feed | {"entry": reviews}})) == [f"Bad|{FINE}", "Bad|vermin"]
    assert about(reviews[1])[:2] == ("1", "ann")
