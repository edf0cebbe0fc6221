"""The shortcut for lines of a known shape gives what the full rules give."""

import json
from unittest.mock import patch

import pytest
from helpers import read
from hypothesis import given, settings
from hypothesis import strategies as st

from hatefilter.formats.json.template import MOST_KEYS, Template, no_match
from hatefilter.records import batch
from hatefilter.records.batch import TextColumn

VALUES = [
    *["words here", "", "[deleted]", '{"text":"cell"}', None, 7, 1e30, 10**30, True, [], {}],
    *[["a reply"], [{"text": "inner"}], [{"id": 1, "body": "inner"}], [[{"text": "inner"}]]],
    *[{"n": 1}, {"text": "inner"}, {"value": "wrapped"}, {"n": {"body": "deep"}}, {"n": []}],
    *[{"n": [{"body": "deep"}]}, {"author": {"text": "bio"}}, {"runs": ["a", "b"]}],
    *["three whole words", "2 days ago", "t3_x", {"n": "three whole words"}, ["three whole words"]],
    *[
        {"c1": {"text": "inner"}},
        {"name": "word"},
        {"label": "word"},
        "caf\xc3\xa9",
        "<p>[deleted]</p>",
        " ",
    ],
    [{"role": "user", "content": "turn"}],
    [{"type": "retweeted", "text": "whole"}],
]
KEYS = """id text content body_html title selftext meta author replies runs referenced_tweets
    subreddit link_title post cooked raw comment_topic poll comment reply alt options user
    assistant story_text issue""".split()
EXTRAS = st.dictionaries(
    st.sampled_from([*KEYS, "body", 'qu"ote', "other_0", ""]), st.sampled_from(VALUES), max_size=3
)


def assert_same_without_the_template(content, **options):
    options = {"format": "jsonl", "block": 40, **options}
    found = read(content, **options)
    with patch.object(Template, "texts_in", lambda _, lines: no_match(lines)):
        assert found == read(content, **options)


@settings(max_examples=200)
@given(st.lists(EXTRAS, max_size=8), st.sampled_from([(), ("body",), ("body", "meta.text")]))
def test_records_of_any_shape_are_read_as_by_the_full_rules(extras, fields):
    lines = [json.dumps({"body": "mine", **extra}) for extra in extras]
    assert_same_without_the_template("\n".join(lines * 2), text_fields=fields)


@pytest.mark.parametrize(
    "line",
    [
        b'{"body":"cut',
        b'{"body":"a"}{"body":"b"}',
        b'{"body":"first","body":"last"}',
        b'{"body":"caf\xe9"}',
        b'{"body":"\\ud83d","id":NaN}',
        b'{"body":"a","\\ud83d":1}',
        b'\xef\xbb\xbf{"body":"a"}',
        b'{"body":"a","author":%s}' % (b"[" * 300 + b"]" * 300),
        b'{"body":"a","id":%s}' % (b"[" * 5000 + b"]" * 5000),
        b'{"body":"a","author":%s}' % (b"[" * 200 + b"]" * 200),
        b'{"body":"a","author":%s}' % (b"[" * 5000 + b"]" * 5000),
        b'{"body":"a","author":{"bio":"caf\xe9","bio":"\\ud83d"}}',
        b'{"body":"a","author":{"bio":oops}}',
        b'["body"]',
        b"",
    ],
    ids=lambda line: ascii(line[:30]),
)
def test_odd_lines_are_read_as_by_the_full_rules(line):
    for author in (b'"b"', b"[]"):
        usual = b'{"body":"a","id":1,"author":%s}' % author
        assert_same_without_the_template(b"%s\n%s\n" % (usual, line) * 3)


def test_runs_of_fitting_lines_keep_their_numbers_across_batches(monkeypatch):
    monkeypatch.setattr(batch, "BATCH_RECORDS", 3)
    records, rejects = read('{"body":"a"}\n' * 7 + '\n{"body\n' + '{"body":"b"}\n' * 2)
    assert [record.line for record in records] == [*range(1, 8), 10, 11]
    assert [record.number for record in records] == [*range(1, 8), 9, 10]
    assert [reject.line for reject in rejects] == [9]


def test_it_learns_keys_that_come_and_go():
    template = Template(())
    lines = [
        b'{"body":"a","gildings":{"gold":0},"author":{"text":"bio"},"awards":[]}',
        b'{"edited":true,"body":"b"}',
    ]
    assert template.texts_in(lines[:1]) == TextColumn("body", ["a"])
    assert template.texts_in(lines) == TextColumn("body", ["a", "b"])


def test_it_stops_learning_where_the_keys_are_data():
    template = Template(())
    lines = [b'{"body":"a","votes":{"voter_%d":1}}' % number for number in range(2 * MOST_KEYS)]
    for _ in range(MOST_KEYS // 4):
        found = template.texts_in(lines)
    assert 0 < len(lines) - len(found.others) <= MOST_KEYS
    later = [b'{"body":"a","edited":true}']
    assert any(template.texts_in(later) == TextColumn("body", ["a"]) for _ in range(20))
