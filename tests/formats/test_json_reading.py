"""Finding records and their text in JSON."""

import json

import pytest
from helpers import jsonl, read, texts

from hatefilter.errors import InputError
from hatefilter.records import limits


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2000)


@pytest.mark.parametrize(
    ("record", "found"),
    [
        ({"post": "theirs", "comment": "mine"}, "mine"),
        ({"text": None, "body": "mine"}, "mine"),
        ({"Body": "mine", "body_html": "<p>mine</p>"}, "mine|<p>mine</p>"),
        ({"body": "[deleted]", "body_html": "<p>[deleted]</p>"}, ""),
        ({"commentText": "mine", "comment_id": "c1", "post_title": "theirs"}, "mine"),
        ({"user_comment": "mine", "comment_author": "me", "post": 17}, "mine"),
        ({"body": "mine", "author": {"text": "bio"}, "parent": {"body": "theirs"}}, "mine"),
        ({"text": "cut…", "extended_tweet": {"full_text": "whole"}}, "cut…|whole"),
        ({"content": "", "forwardedMessage": {"content": "passed on"}}, "passed on"),
        ({"content": {"rendered": "mine"}}, "mine"),
        ({"message": {"runs": [{"text": "a"}, {"emoji": {}}, {"text": "b"}]}}, "ab"),
        ({"text": "mine", "replies": ["a bare reply", "t1_id"]}, "mine|a bare reply"),
        (
            {"text": '{"text":"nice","note":"words hidden here"}'},
            '{"text":"nice","note":"words hidden here"}',
        ),
        ({"context": "x", "time_text": "0:01", "num_comments": 3}, None),
        ({"kind": "like", "comments": [], "items": [{"sku": 1}]}, None),
    ],
)
def test_which_fields_are_scored(record, found):
    assert texts(jsonl(record, record)) == [found] * 2


def test_named_fields():
    assert texts(jsonl({"a.b": "literal", "a": {"b": "nested"}}), text_fields=("a.b",)) == [
        "literal"
    ]
    assert texts(jsonl({"parts": [{"text": "a"}, {"text": "b"}]}), text_fields=("parts.text",)) == [
        "a|b"
    ]


def comments(*words):
    return [{"id": word, "text": word, "filler": "x" * 900} for word in words]


DOCUMENTS = {
    "array": (comments("a", "b", "c"), None),
    "unknown key": ({"meta": {"tags": [{"name": "x"}]}, "reviews": comments("a", "b", "c")}, None),
    "array of pages": ([{"items": comments("a")}, {"items": comments("b", "c")}], None),
    "chats": (
        {
            "chats": {
                "list": [
                    {"messages": comments("a", "b")},
                    {"messages": []},
                    {"messages": comments("c")},
                ]
            }
        },
        None,
    ),
    "named chats": (
        {
            "other": comments("no"),
            "chats": {"list": [{"messages": comments("a")}, {"messages": comments("b", "c")}]},
        },
        "chats.list.messages",
    ),
    "listing": (
        {"data": {"children": [{"data": comment} for comment in comments("a", "b", "c")]}},
        None,
    ),
    "content page": (
        {"content": comments("a", "b", "c"), "includes": {"tweets": comments("no")}},
        None,
    ),
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("limit", [limits.RECORD_BYTES, 1500], ids=["whole", "streamed"])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_documents_give_the_same_records_whole_or_streamed(name, limit, indent, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", limit)
    document, path = DOCUMENTS[name]
    assert texts(json.dumps(document, indent=indent), block=200, records_path=path) == [
        "a",
        "b",
        "c",
    ]


def test_replies_follow_their_parent_and_leave_it():
    inner = {"body": "b", "replies": {"data": {"children": [{"data": {"body": "c"}}]}}}
    thread = {"body": "a", "children": [inner, {"body": "d"}], "n": 1}
    deleted_parent = {"id": 9, "replies": [{"body": "e"}]}
    assert texts(jsonl(thread, deleted_parent)) == ["a", "b", "c", "d", None, "e"]
    assert read(jsonl(thread))[0][0].data == b'{"body": "a", "children": [], "n": 1}'


def test_an_envelopes_status_message_does_not_hide_its_comments():
    assert texts(jsonl({"message": "ok", "data": comments("a", "b")})) == ["ok", "a", "b"]


@pytest.mark.parametrize("wrap", ["[%s]", '{"messages": [%s]}', '{\n"messages": [\n%s\n]\n}'])
def test_a_bad_element_costs_only_itself(wrap):
    records, rejects = read(wrap % '{"text": "a"}, {"text": oops}, 7, {"text": "b", "x": NaN}')
    assert [record.texts[0][1] for record in records] == ["a", "b"]
    assert [reject.raw for reject in rejects] == ['{"text": oops}', "7"]


def test_a_lost_quote_in_an_indented_document_names_its_line():
    content = json.dumps([{"text": "a"}, {"text": "b"}, {"text": "c"}], indent=1).replace(
        '"b"', '"b'
    )
    records, (reject,) = read(content)
    assert (len(records), reject.line) == (2, 5)


def test_a_damaged_first_line_does_not_make_jsonl_a_document():
    for first in (b'{"text": "cut', b'rest of a line"}', b'{"text": "a",'):
        records, rejects = read(first + b"\n" + jsonl("a", "b"))
        assert (len(records), len(rejects)) == (2, 1)


@pytest.mark.parametrize(
    "content", ['[{"text": "a"}, {"text": "b', '{"messages": [{"text": "a"}', '{\n"a": 1,\n"b":']
)
def test_a_cut_off_document_is_an_error(content):
    with pytest.raises(InputError, match="cut off"):
        read(content)


@pytest.mark.parametrize(
    "pack", [lambda records: jsonl(*records), json.dumps], ids=["jsonl", "one-line document"]
)
def test_the_size_limit_holds_for_each_record(pack, small_limit):
    records, (reject,) = read(pack([{"text": "a"}, {"text": "x" * 9000}, {"text": "b"}]), block=300)
    assert [record.number for record in records] == [1, 3]
    assert reject.reason == limits.TOO_LARGE


def test_a_page_may_be_longer_than_the_limit(small_limit):
    assert texts(jsonl("a", {"data": comments("b", "c", "d")}, "e"), block=300) == list("abcde")


@pytest.mark.parametrize(("depth", "is_refused"), [(200, False), (201, True), (100_000, True)])
def test_the_nesting_limit(depth, is_refused):
    deep = '{"text":"deep","x":' + "[" * (depth - 1) + "]" * (depth - 1) + "}\n"
    records, rejects = read(deep.encode() + jsonl("a"))
    assert [reject.reason for reject in rejects] == [limits.TOO_DEEP] * is_refused
    assert len(records) == 2 - is_refused
