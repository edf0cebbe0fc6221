"""A name beside a comment is in no language, but a sentence in its place is."""

import pytest
from helpers import FINE, GERMAN, HATE, jsonl, write

NAMES = ["Nguyen Van Anh", "maria da silva santos", "محمد بن سلمان", "Иван Петрович Сидоров"]


def test_a_senders_name_leaves_the_message_scored(command):
    senders = [*NAMES, "das wetter ist heute wirklich schön", HATE]
    log = "".join(f"12/03/2024, 10:15 - {sender}: {FINE}\n" for sender in senders)
    assert command("scan", write("chat.txt", log)).flags == [False] * len(NAMES) + [None, True]


@pytest.mark.parametrize("field", ["name", "author", "city"])
def test_nor_does_a_name_in_a_record_count(command, field):
    rows = [{"text": FINE, field: value} for value in [*NAMES, GERMAN]]
    assert command("scan", write("in.jsonl", jsonl(*rows))).flags == [False] * len(NAMES) + [None]


def test_only_a_name_is_excused_elsewhere(command):
    rows = [
        {"text": FINE, "x": "Nguyen Van Anh"},
        {"text": FINE, "title": "Das Wetter Ist Heute Wirklich Schön"},
        {"text": FINE, "title": "今天天气很好"},
        {"text": GERMAN, "name": "Mary Ann Smith"},
        {"text": "Nguyen Van Anh", "title": FINE},
    ]
    assert command("scan", write("in.jsonl", jsonl(*rows))).flags == [False] + [None] * 4
