"""The comment that a card answers, however its export tells of it."""

import json
import re
from pathlib import Path

import pytest
from helpers import FINE, HATE, jsonl, write

OTHER = "Nobody was talking about the weather at all."
FLAGGED, CLEAN = {"hate_score": 0.99, "hate_flag": True}, {"hate_score": 0.01, "hate_flag": False}


def said(text=FINE, **fields):
    return {"text": text} | fields | CLEAN


def reply(**fields):
    return {"id": "r", "author": "brick", "text": HATE} | fields | FLAGGED


@pytest.fixture
def parents(command):
    """Takes each export's records, or its path, and gives each card's parent."""

    def run(*exports):
        paths = [
            each if isinstance(each, Path) else write(f"{at}.jsonl", jsonl(*each))
            for at, each in enumerate(exports)
        ]
        page = command("report", *paths, "-o", "-").out.decode()
        rows = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["rows"]
        assert all("".join(row["parts"]) == HATE for row in rows)
        return [row.get("parent") for row in rows]

    return run


def quote(author="fern", text=FINE, is_guess=False):
    return {"text": text, "author": author, "isGuess": is_guess}


def test_a_parent_is_found_by_each_platforms_name_for_it(parents):
    links = [
        ({"id": 1}, {"parent_id": "1"}),
        ({"id": "k3x"}, {"parent_id": "t1_k3x"}),
        ({"id": "s1", "selftext": ""}, {"parent_id": "t3_s1"}),
        ({"id": 2}, {"Parent Comment ID": 2.0}),
        ({"id": 3}, {"snippet": {"parentId": "3"}}),
        ({"id": 4}, {"in_reply_to_account_id": "1", "in_reply_to_id": "4"}),
        ({"id": 5}, {"in_reply_to_status_id_str": "5"}),
        ({"id": 6}, {"referenced_tweets": [{"type": "replied_to", "id": "6"}]}),
        ({"id": 7}, {"reference": {"messageId": "7"}}),
        ({"id": 8}, {"reply_to_message_id": 8}),
        ({"id": 9}, {"wp:comment_parent": "9"}),
        ({"id": 10}, {"parent": {"@dsq:id": "10"}}),
        ({"id": "$e"}, {"content": {"m.relates_to": {"m.in_reply_to": {"event_id": "$e"}}}}),
        ({"id": "at://a/b"}, {"reply": {"root": {"uri": "1"}, "parent": {"uri": "at://a/b"}}}),
        ({"id": 11, "ts": "17.5", "thread_ts": "17.5"}, {"thread_ts": "17.5"}),
        ({"id": 12, "post_number": 77}, {"reply_to_post_number": 77}),
        ({"id": "UgxA"}, {"id": "UgxA.b"}),
    ]
    replies = [reply(**{"id": f"r{at}"} | link) for at, (_, link) in enumerate(links)]
    above = [said(author=f"user{at}", **own) for at, (own, _) in enumerate(links)]
    assert parents(replies, above) == [quote(f"user{at}") for at in range(len(links))]


def test_a_parent_inside_the_record(parents):
    inside = [
        {"parent": {"author": "fern", "body": FINE}},
        {"referenced_message": {"author": {"username": "fern"}, "content": FINE}},
        {"reply_to_message": {"from": {"username": "fern"}, "text": FINE}},
        {"parent_author": "fern", "parent_text": FINE},
        {"parent_comment": FINE, "parent_user": "fern"},
    ]
    assert parents([reply(id=at, **each) for at, each in enumerate(inside)]) == [quote()] * 5


def test_what_is_no_parent_is_not_shown_as_one(parents):
    others = [
        {"parent_id": "gone"},
        {"parent_id": None},
        {"parent": "root"},
        {"reply_to": "Fern Moss"},
        {"in_reply_to_user_id": "p"},
        {"referenced_tweets": [{"type": "quoted", "id": "p"}]},
        {"id": "self", "parent_id": "self"},
    ]
    replies = [reply(**{"id": at} | each) for at, each in enumerate(others)]
    assert parents([said(id="p"), *replies]) == [None] * len(others)


def test_an_id_that_recurs_leads_to_the_right_comment_or_to_none(parents):
    news, sport = (
        said(id=1, author="fern", channel="news"),
        said(OTHER, id=1, author="moss", channel="sport"),
    )
    assert parents([news, sport, reply(parent_id=1, channel="news")]) == [quote()]
    assert parents([sport], [reply(parent_id=1, channel="news")]) == [None]
    assert parents([sport], [reply(parent_id=1), news]) == [quote()]
    assert parents([sport], [news], [reply(parent_id=1)]) == [None]


def test_a_long_parent_is_cut_and_a_table_serves_too(parents):
    table = (
        "id,parent_id,author,text,hate_score,hate_flag\n"
        f"1,,fern,{FINE * 50},0.01,false\n2,1.0,brick,{HATE},0.99,true\n"
    )
    assert parents(write("a.csv", table)) == [quote(text=f"{(FINE * 50)[:1000]}…")]


def test_nested_replies_lead_to_the_comment_that_held_them(parents, command):
    replies = [{"author": "moss", "text": FINE}, {"author": "brick", "text": HATE}]
    write("thread.jsonl", jsonl({"author": "fern", "text": FINE, "replies": replies}))
    command("scan", "thread.jsonl", "-o", "all.jsonl")
    assert parents(Path("all.jsonl")) == [quote(is_guess=True)]
    flags_alone = [reply(id=1, replies=[]), reply(id=2)]
    assert parents(flags_alone) == [None, None]
