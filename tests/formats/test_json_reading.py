"""Finding records and their text in JSON."""

import json
from unittest.mock import Mock

import pytest
from helpers import jsonl, read, texts

from hatefilter.errors import InputError
from hatefilter.records import limits
from hatefilter.records.finder import Layer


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
        ({"text": ' {"text":"caf\\u00e9"} '}, "café"),
        ({"context": "x", "time_text": "0:01", "num_comments": 3}, None),
        ({"post": "t3_9xk2", "remark": "mine"}, "mine"),
        ({"post": "t3_9xk2", "link": "https://example.com/a", "kind": "not hate"}, None),
        ({"said": "three whole words"}, "three whole words"),
        ({"error": "the rate limit was reached"}, None),
        ({"text": "mine", "comment_topic": "label"}, "mine"),
        ({"text_cleaned": "mine"}, "mine"),
        ({"text": 12}, "12"),
        ({"text": "caf\xc3\xa9", "body": "caf\xc3\xa9 \xe9"}, "café|caf\xc3\xa9 \xe9"),
        ({"text": "mine", "poll": {"votes": {"an answer here": 3}}}, "mine|an answer here"),
        ({"text": '{"text":"first one","text":"last"}'}, '{"text":"first one","text":"last"}'),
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
    "keyed by id": (
        {"comments": dict(zip(["-Na", "-Nb", "c3"], comments("a", "b", "c"), strict=True))},
        None,
    ),
    "named and keyed": (
        {"kept": {"v1": {"c1": comments("a")[0]}}, "all": dict(enumerate(comments("a", "b", "c")))},
        "all",
    ),
    "keyed by thread": (
        {"t1": {"c1": comments("a")[0]}, "t2": dict(enumerate(comments("b", "c")))},
        None,
    ),
    "titled": ({"title": "A walk by the harbour", "comments": comments("a", "b", "c")}, None),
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


@pytest.mark.parametrize(
    ("inner", "found"),
    [
        ({"answers": [{"id": 2, "text": "b"}]}, ["a", "b"]),
        ({"answers": [{"text": "b"}]}, ["a", "b"]),
        ({"more": {"edges": [{"node": {"id": 2, "text": "b"}}]}}, ["a", "b"]),
        ({"answers": [{"user": "u", "said": "all my words"}]}, ["a", "all my words"]),
        ({"answers": {"c2": {"text": "b"}}}, ["a", "b"]),
        ({"replies": {"ann": {"text": "b"}, "bo": {"text": "c"}}}, ["a", "b", "c"]),
        ({"photo": {"comments": [{"user": "u", "text": "b"}]}}, ["a", "b"]),
        ({"post": {"body": "theirs", "comments": [{"text": "b"}]}}, ["a", "b"]),
        ({"poll": {"answers": [{"id": 2, "text": "b"}]}}, ["a|b"]),
        ({"embeds": [{"author": "site", "text": "b"}]}, ["a|b"]),
        ({"cards": [{"style": "wide", "text": "b"}]}, ["a|b"]),
    ],
)
def test_replies_are_told_from_the_authors_own_parts(inner, found):
    assert texts(jsonl({"id": 1, "text": "a", **inner})) == found


def test_a_posts_title_is_read_where_a_pages_heading_is_not():
    post = {"id": 1, "title": "a title", "comments": [{"text": "b"}]}
    assert texts(jsonl(post, post)) == ["a title", "b"] * 2
    assert texts(json.dumps(post | {"author": "ann"})) == ["a title", "b"]
    assert texts(json.dumps(post)) == ["b"]


def test_a_member_keeps_its_key_beside_any_of_its_own():
    records, _ = read('{"text":"a","replies":{"r1":{"text":"b"},"r2":{"_key":0,"text":"c"}}}\n')
    assert [record.data for record in records] == [
        b'{"text":"a","replies":{}}',
        b'{"_key":"r1","text":"b"}',
        b'{"__key":"r2","_key":0,"text":"c"}',
    ]


@pytest.mark.parametrize("fields", [(), ("text",)])
@pytest.mark.parametrize("key", ['"text"', '"te\\u0078t" '])
@pytest.mark.parametrize("last", ["b", "\\u003a"])
def test_every_value_of_a_repeated_key_counts(last, key, fields):
    content = f'{{"text":"x"}}\n{{{key}:"a","text":"{last}"}}\n' * 2
    assert texts(content, text_fields=fields) == ["x", "a|" + json.loads(f'"{last}"')] * 2


def test_a_repeated_array_of_records_is_read_each_time():
    content = '{"all": [{"text": "a"}], "all": [{"text": "b"}]}'
    assert texts(content) == texts(content, records_path="all") == ["a", "b"]


@pytest.mark.parametrize("name", ["said", "text", "messages"])
def test_a_named_array_may_hold_strings_or_conversations(name):
    turns = [{"role": "user", "content": "b"}, {"role": "assistant", "content": "c"}]
    content = json.dumps({name: ["a", turns]})
    assert texts(content, records_path=name) == ["a", "b|c"]


@pytest.mark.parametrize(
    "wrap", ['"0": %s,\n"1": %s', '"comments": [\n%s,\n%s\n]', '"text": [\n%s,\n%s],\n"id": [1, 2]']
)
def test_a_line_break_that_was_typed_into_a_string_stays_one(wrap):
    said = ["these are\nthe words", "and these\r\nare more"]
    records, rejects = read("{\n" + wrap % tuple(f'"{each}"\n' for each in said) + "\n}")
    assert [json.loads(record.data)["text"] for record in records] == said
    assert [record.texts[0][1] for record in records] == said and not rejects


def test_nuls_between_records_cost_only_a_record_that_they_cut():
    records, rejects = read(
        jsonl("a") + b'{"text":"cu\0\0{"text":"b"}\0 {"text":"c"}\0\0\n\0\n{"text":"d\0{"}\n',
        format="jsonl",
    )
    assert [record.texts[0][1] for record in records] == ["a", "b", "c", "d\0{"]
    assert [reject.raw for reject in rejects] == ['{"text":"cu']


@pytest.mark.parametrize("name", ["replies", "answers"])
def test_the_deepest_thread_is_parsed_and_walked_once(name, monkeypatch):
    levels = limits.NESTING // 2
    thread = f'{{"text":"a","{name}":[' * (levels - 1) + '{"text":"a"}' + "]}" * (levels - 1)
    layers = Mock(wraps=Layer)
    monkeypatch.setattr("hatefilter.records.finder.Layer", layers)
    records, _ = read(f"{thread}\n", format="jsonl")
    assert (len(records), layers.call_count) == (levels, levels - 1)
    assert sum(len(record.data) for record in records) == len(thread)


def test_the_deepest_chain_of_lone_replies_fits_the_stack():
    opening = '{"author":"u%d","text":"a","reply":'
    chain = "".join(opening % level for level in range(limits.NESTING)) + "null"
    assert texts(chain + "}" * limits.NESTING, format="jsonl") == ["a"] * limits.NESTING


def test_long_keys_are_not_copied_for_each_text_below_them():
    record = {"text": "a"}
    for _ in range(100):
        record = {"k" * 10_000: record}
    ((name, _),) = read(jsonl(record))[0][0].texts
    assert len(name) <= 300


def test_an_envelopes_status_message_does_not_hide_its_comments():
    assert texts(jsonl({"message": "ok", "data": comments("a", "b")})) == ["ok", "a", "b"]


@pytest.mark.parametrize("wrap", ["[%s]", '{"messages": [%s]}', '{\n"messages": [\n%s\n]\n}'])
def test_a_bad_element_costs_only_itself(wrap):
    records, rejects = read(wrap % '{"text": "a"}, {"text": oops}, 7, {"text": "b", "x": NaN}')
    assert [record.texts[0][1] for record in records] == ["a", "b"]
    assert [reject.raw for reject in rejects] == ['{"text": oops}', "7"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("```json", "1: a Markdown code fence"),
        ("// exported on Monday", "1: a comment"),
        ('{"text": "a", /* old */ "n": 1}', "15: a comment"),
        ("{'text': 'a'}", "2: single quotes"),
        ('{"text": "a", }', ": a comma with nothing after it"),
        ('{"text": ["a",]}', ": a comma with nothing after it"),
    ],
)
def test_json_as_people_type_it_is_rejected_with_the_cause(line, reason):
    records, (reject,) = read(jsonl("a") + f"{line}\n".encode() + jsonl("b"))
    assert len(records) == 2 and reason in reject.reason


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


@pytest.mark.parametrize(
    ("extra", "is_reported"),
    [
        ({"note": "a b " * 900}, True),
        ({"embeds": [{"note": "a b " * 900}]}, True),
        ({"file": "QUJD" * 900}, False),
    ],
)
def test_text_that_an_oversized_page_cannot_keep_is_reported(extra, is_reported, small_limit):
    records, rejects = read(json.dumps({**extra, "items": comments("a")}, indent=1), block=300)
    assert (len(records), len(rejects)) == (1, is_reported)


def test_a_page_may_be_longer_than_the_limit(small_limit):
    assert texts(jsonl("a", {"data": comments("b", "c", "d")}, "e"), block=300) == list("abcde")


@pytest.mark.parametrize(("depth", "is_refused"), [(200, False), (201, True), (100_000, True)])
def test_the_nesting_limit(depth, is_refused):
    deep = '{"text":"deep","x":' + "[" * (depth - 1) + "]" * (depth - 1) + "}\n"
    records, rejects = read(deep.encode() + jsonl("a"))
    assert [reject.reason for reject in rejects] == [limits.TOO_DEEP] * is_refused
    assert len(records) == 2 - is_refused


@pytest.mark.parametrize("block", [100, 1 << 16])
def test_an_element_far_past_the_nesting_limit_costs_only_itself(block):
    deep = '{"}\\"]":[' * 5000 + "]}" * 5000
    records, (reject,) = read(f'[{{"text":"a"}},{deep},{{"text":"b"}}]', block=block)
    assert (len(records), reject.reason, reject.raw) == (2, limits.TOO_DEEP, deep)
