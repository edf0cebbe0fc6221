"""A rule on a field that no record has is named."""

import pytest
from helpers import FINE, HATE, jsonl, write


def allowing(field, word='"fern"'):
    return "--rules", write("r.toml", f'[[allow]]\nname="staff"\nfield="{field}"\nwords=[{word}]')


@pytest.mark.parametrize("target", [(), ("--output-dir", "out")], ids=["joined", "folder"])
@pytest.mark.parametrize(
    ("field", "nearest"), [("autor", "author"), ("user", "user.name"), ("roles", None)]
)
def test_a_missing_field_is_named_once_with_the_nearest(command, target, field, nearest):
    comment = {"id": 1, "text": FINE, "author": "fern", "user": {"name": "fern"}}
    write("in/a.jsonl", jsonl(comment))
    write("in/b.jsonl", jsonl(comment, comment | {"roles": []}))
    said = command("scan", "in", *allowing(field), *target).err
    if nearest:
        assert said.count(f"rule 'staff' names the field '{field}'") == 1
        assert f"nearest are '{nearest}'" in said
    else:
        assert not said


def test_a_run_without_new_records_names_nothing(command):
    arguments = "scan", write("a.jsonl", jsonl(FINE)), "--seen", "seen.db", *allowing("autor")
    assert command(*arguments).err and not command(*arguments).err


def test_a_switch_allows_in_any_spelling(command):
    content = jsonl(*({"text": HATE, "is_mod": value} for value in (True, "TRUE", False)))
    run = command("scan", write("a.jsonl", content), *allowing("is_mod", "true"))
    assert run.flags == [False, False, True]
