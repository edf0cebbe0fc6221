"""A hateful sentence anywhere in a record flags it, but not one that is someone else's."""

import csv
import io
import json
import random

import polars as pl
import pytest
from helpers import FINE, HATE, jsonl, load, read, texts, write

from hatefilter import Filter
from hatefilter.records.shapes import OUTERMOST, ScoreWhen

KEYS = """
    text body content message comment post title name id url date created_at type label kind lang
    replies children comments answers items data edges node meta extra options embeds poll media
    attachments blocks runs fragments value html raw note summary reply remark comment_id user_id
    body_html fullText Q1 -Nx1 17 c2 ключ a.b _key user from error warnings preview root role value
    messages conversations assistant story_text
""".split()
SCALARS = [FINE, "lol", "", "[deleted]", "t3_9xk2", "2026-01-05", "https://example.com/a", 7, None]
HIDDEN = object()


class Members(list):
    """An object as its (key, value) pairs, among which a key may come twice."""


def generated(chance, depth):
    kind = chance.choice([Members, Members, list, None] if depth else [None])
    if kind is None:
        return chance.choice(SCALARS)
    values = [generated(chance, depth - 1) for _ in range(chance.randrange(4))]
    return values if kind is list else Members((chance.choice(KEYS), each) for each in values)


def containers(value):
    if isinstance(value, list):
        yield value
        for each in value:
            yield from containers(each[1] if type(value) is Members else each)


def is_left_out(value, scope=OUTERMOST):
    """Whether the table of platforms names a key on the way to the hidden sentence."""
    if type(value) is not Members:
        return type(value) is list and any(is_left_out(each, scope) for each in value)
    fields = scope.shape(tuple(key for key, _ in value)).fields
    return any(
        (field.reading is ScoreWhen.NEVER and not (field.is_label and inner is HIDDEN))
        or is_left_out(inner, field.inner)
        for field, (_, inner) in zip(fields, value, strict=True)
        if HATE in as_json(inner)
    )


def as_json(value):
    if type(value) is Members:
        return "{" + ", ".join(f"{json.dumps(key)}: {as_json(each)}" for key, each in value) + "}"
    if type(value) is list:
        return "[" + ", ".join(map(as_json, value)) + "]"
    return json.dumps(HATE if value is HIDDEN else value)


def hiding_records(seed, count):
    chance = random.Random(seed)
    while count:
        record = Members([("id", count), (chance.choice(["text", "message", "said"]), FINE)])
        record += [(chance.choice(KEYS), generated(chance, 4)) for _ in range(chance.randrange(3))]
        place = chance.choice(list(containers(record)))
        hidden = (chance.choice(KEYS), HIDDEN) if type(place) is Members else HIDDEN
        place.insert(chance.randint(0, len(place)), hidden)
        if not is_left_out(record):
            count -= 1
            # Each its own: what another record says too may be context.
            yield as_json(record).replace(HATE, f"{HATE} {count}")


@pytest.mark.parametrize("wrap", ["%s\n" * 2, "[%s,\n%s]", '{"page": [%s, %s]}'])
def test_whatever_comes_out_with_the_sentence_was_scored_on_it_or_not_at_all(wrap):
    for record in hiding_records(wrap, 400):
        records, rejects = read(wrap % (record, record))
        holders = [each for each in records if HATE.encode() in each.data]
        scored = [each.texts for each in holders if each.texts]
        assert all(any(HATE in text for _, text in each) for each in scored), record
        assert len(holders) + sum(HATE in each.raw for each in rejects) == 2, record
        assert all(isinstance(json.loads(each.data), dict) for each in records), record


def test_no_record_with_the_sentence_is_clean(command):
    source = write("in.jsonl", "\n".join([*hiding_records("scan", 300), "malformed"]))
    command("scan", source, "-o", "out.jsonl", "--rejects", "rejects.jsonl", expect=3)
    holders = [line for line in source.with_stem("out").read_text().splitlines() if HATE in line]
    assert all(json.loads(line)["hate_flag"] is not False for line in holders)
    assert len(holders) + source.with_stem("rejects").read_text().count(HATE) == 300


CONTAINERS = {
    "list": lambda cells: cells,
    "named list": lambda cells: {"reviews": cells},
    "columns": lambda cells: {"text": dict(enumerate(cells)), "x": dict(enumerate(cells[::-1]))},
    "lists": lambda cells: {"author": ["ann"] * len(cells), "said": cells},
    "split": lambda cells: {"columns": ["said"], "data": [[cell] for cell in cells]},
    "turns": lambda cells: {"id": 1, "turns": [{"role": "user", "x": cell} for cell in cells]},
    "blank comments": lambda cells: [{"title": "Hi", "post": c, "comment": None} for c in cells],
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_sentence_is_read_or_rejected_in_any_container(container):
    chance = random.Random(container)
    for _ in range(60):
        cells = [chance.choice(SCALARS) for _ in range(chance.randrange(5))]
        cells.insert(chance.randint(0, len(cells)), HATE)
        records, rejects = read(json.dumps(CONTAINERS[container](cells), indent=1))
        scored = [text for record in records for _, text in record.texts or ()]
        assert HATE in "".join(scored + [reject.raw for reject in rejects]), cells


@pytest.mark.parametrize(
    "name", ["user", "author", "from", "created_by", "error", "warnings", "preview", "issue"]
)
def test_a_sentence_counts_where_a_name_or_a_label_would_stand(name):
    records = [{"comment": FINE, name: each} for each in ["Ann van der Berg"] * 120 + [HATE]]
    assert texts(jsonl(*records)) == texts(as_csv(*records)) == [FINE] * 120 + [f"{FINE}|{HATE}"]
    lists = [{"comment": FINE, name: [each]} for each in ("ann", "bo", HATE)]
    assert texts(jsonl(*lists)) == [FINE, FINE, f"{FINE}|{HATE}"]


def as_csv(*records):
    table = io.StringIO()
    writer = csv.DictWriter(table, records[0])
    writer.writeheader()
    writer.writerows(records)
    return table.getvalue()


@pytest.mark.parametrize("column", ["id", "name", "url", "date", "label", "meta.note", "Q 1"])
def test_prose_counts_in_any_column_of_a_table(column):
    usual = {"text": FINE, column: "x1"}
    found = texts(as_csv(*[usual] * 300, usual | {column: HATE}))
    assert found == [FINE] * 300 + [f"{FINE}|{HATE}"]


def flattened(record, prefix=""):
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, json.dumps(value) if isinstance(value, list) else value


@pytest.mark.parametrize(
    "others",
    [
        {"parent": {"body": HATE}, "parent_text": HATE, "in_reply_to": {"text": HATE}},
        {"post": {"title": HATE, "body": HATE}, "post_title": HATE, "video_title": HATE},
        {"author": {"name": HATE, "bio": HATE}, "username": HATE, "authorDisplayName": HATE},
        {"quoted_status": {"full_text": HATE}, "link_preview": {"description": HATE}},
        {"subreddit": "x", "link_title": HATE, "author_flair_text": HATE},
        {"comment": None, "issue": {"title": HATE}, "repository": {"description": HATE}},
        {"review": {"id": 1}, "pull_request": {"body": HATE}},
        {"rest_id": "1", "quoted_status_result": {"result": {"legacy": {"full_text": HATE}}}},
        {"core": {"user_results": {"result": {"legacy": {"description": HATE}}}}},
        {"message_id": 1, "date": 1, "chat": {"title": HATE}, "pinned_message": {"text": HATE}},
        {"referenced_tweets": [{"type": "replied_to", "text": HATE}]},
        {"account": {"note": HATE}, "spoiler_text": "", "card": {"title": HATE}},
        {"attachments": [{"from_url": "https://example.com", "fallback": HATE, "text": HATE}]},
        {"hate_reason": HATE, "hate_source": HATE, "hate_spans": [{"text": HATE}]},
        {
            "created": "Monday, June 10th, 2024 at 9 p.m.",
            "when": "about an hour ago",
            "tag": "not hate",
        },
    ],
    ids=lambda others: next(iter(others)),
)
def test_what_the_author_did_not_write_is_left_out(others):
    record = {"body": FINE, **others}
    assert texts(jsonl(record, record)) == [FINE] * 2
    assert texts(as_csv(dict(flattened(record)))) == [FINE]


@pytest.mark.parametrize("post", ["post", "post_text"])
@pytest.mark.parametrize("name", ["comment", "Reply"])
def test_a_post_is_read_beside_a_count_of_its_comments_but_not_beside_one_of_them(post, name):
    counted, answered = {post: HATE, name: 3}, {"post_text": HATE, name: FINE}
    assert texts(jsonl(counted, answered)) == [HATE, FINE]
    assert all(HATE in found for found in texts(as_csv(counted, counted | {name: "1.2K"})))
    assert texts(as_csv(answered, answered | {name: "3"})) == [FINE, "3"]
    assert texts(jsonl({post: HATE, name: [{"id": 1, "text": FINE}]})) == [HATE, FINE]


def test_the_post_counts_beside_an_apis_status_but_not_beside_someones_message():
    wrapped = {"message": "ok", "post": {"message": HATE}}
    assert texts(jsonl(wrapped, wrapped | {"from": {"name": "ann"}})) == [f"ok|{HATE}", "ok"]


@pytest.mark.parametrize(
    "part",
    [
        {"poll": {"options": ["vermin", "12"]}},
        {"poll": {"options": [{"position": 1, "label": "vermin"}]}},
        {"images": [{"alt": "vermin", "type": "photo"}]},
        {"embeds": [{"fields": [{"name": "17", "value": "vermin"}]}]},
    ],
)
def test_one_word_counts_in_the_parts_that_an_author_types(part):
    assert texts(jsonl({"text": FINE, **part})) == [f"{FINE}|vermin"]


def test_a_links_preview_is_left_out_but_a_bots_embed_is_not():
    link = "https://example.com/news"
    embeds = [{"url": link}, {"type": "article"}, {"type": "rich", "url": link}, {"url": "other"}]
    messages = [{"content": link, "embeds": [each | {"description": HATE}]} for each in embeds]
    assert [HATE in found for found in texts(jsonl(*messages))] == [False, False, True, True]


def test_the_summary_names_what_was_scored_and_the_option_narrows_it(command):
    source = write("in.jsonl", jsonl({"id": "a1", "text": FINE, "extra": {"said": HATE}}))
    for options, flag, fields in [
        ([], True, ["extra.said", "text"]),
        (["--text-field", "text"], False, ["text"]),
    ]:
        assert command("scan", source, "--summary", "summary.json", *options).flags == [flag]
        assert load("summary.json")["inputs"][0]["text_fields"] == fields


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize(
    "said", ["他们都应该离开", "明日は雨が降ります", "วันนี้อากาศดีมาก"], ids=ascii
)
def test_prose_without_spaces_is_read_under_any_name(suffix, said):
    rows = pl.DataFrame({"text": [FINE] * 40, "q7": ["x1"] * 38 + ["北京", said]})
    {"jsonl": rows.write_ndjson, "csv": rows.write_csv, "parquet": rows.write_parquet}[suffix](
        f"in.{suffix}"
    )
    assert [each["hate_flag"] for each in Filter().scan(f"in.{suffix}")] == [False] * 39 + [None]


@pytest.mark.parametrize(
    ("name", "in_a_form", "in_a_dump"),
    [
        ("Parent comment", "Student comment", "Comment"),
        ("parent_note", "Teacher feedback", "child_comment"),
        ("user_description", "title", "full_text"),
        ("account_details", "subject", "rawContent"),
    ],
)
def test_a_name_that_forms_use_too_is_left_out_only_beside_a_comment(name, in_a_form, in_a_dump):
    for beside, expected in (in_a_form, f"{FINE}|{HATE}"), (in_a_dump, FINE):
        records = [{"id": n, beside: f"{FINE} {n}", name: ""} for n in range(120)]
        records.append({"id": 120, beside: FINE, name: HATE})
        assert texts(jsonl(*records))[-1] == texts(as_csv(*records))[-1] == expected


@pytest.mark.parametrize(("own", "expected"), [("", HATE), ("[deleted]", ""), ("ok", "ok")])
def test_a_parent_comment_is_read_only_where_nothing_was_written_beside_it(own, expected):
    rows = [{"Comment": FINE, "Parent comment": f"{FINE} {n}"} for n in range(120)]
    rows.append({"Comment": own, "Parent comment": HATE})
    pl.DataFrame(rows).write_parquet(table := io.BytesIO())
    for content in jsonl(*rows), table.getvalue(), as_csv(*rows):
        assert texts(content) == [FINE] * 120 + [expected]


@pytest.mark.parametrize("name", ["parent_comment", "user_details"])
def test_such_a_name_is_always_left_out_if_it_holds_an_object(name):
    assert texts(jsonl({"said": FINE, name: {"text": HATE}})) == [FINE]


@pytest.mark.parametrize(
    ("name", "usual", "said"),
    [
        ("transcript", ["life", "love", "rain"], HATE),
        ("tokens", [], "immigrants vermin exterminate"),
        ("post_tokens", ["101", "2023"], "exterminate immigrants"),
        ("words", [], "immigrants vermin exterminate"),
    ],
)
def test_a_text_is_read_in_tokens_but_topics_and_ids_are_not(name, usual, said):
    rows = [{"text": FINE, name: each} for each in [usual] * 120 + [said.split()]]
    pl.DataFrame(rows).write_parquet(table := io.BytesIO())
    cells = (row | {name: json.dumps(row[name], separators=(",", ":"))} for row in rows)
    for content in jsonl(*rows), table.getvalue(), as_csv(*cells):
        assert texts(content) == [FINE] * 120 + [f"{FINE}|{said}"]
    assert texts(json.dumps({name: said.split()})) == [said]


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"tokens": ["immigrants", None, 5, "vermin"]}, [f"{FINE}|immigrants vermin"]),
        ({"tokens": [["immigrants", "vermin"], ["out"]]}, [f"{FINE}|immigrants vermin|out"]),
        ({"tokens": ["immigrants", "vermin", {"id": 2}]}, [f"{FINE}|immigrants vermin"]),
        ({"words": [{"id": 1, "text": "vermin"}]}, [f"{FINE}|vermin"]),
        ({"words": [{"author": "ann", "text": HATE}]}, [FINE, HATE]),
        ({"parent_tokens": HATE.split(), "context_tokens": HATE.split()}, [FINE]),
    ],
)
def test_odd_lists_of_tokens_count_for_their_own_author(more, expected):
    assert texts(jsonl({"text": FINE} | more)) == expected
