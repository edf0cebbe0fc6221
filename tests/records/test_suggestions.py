import pytest
from helpers import jsonl, write

from hatefilter.records.paths import field_names, listing


def test_the_nearest_field_comes_first_and_no_comment_is_quoted():
    record = {"id": 1, "what a lovely day": 2, "data": [{"author": "a", "body": "b"}]}
    assert listing(field_names([record]), ["bdy"]) == "'data.body', 'id', 'data.author'"


def test_a_long_list_is_cut_short():
    assert listing(f"field_{number}" for number in range(99)).endswith("'field_11', ...")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["scan"], 2), (["scan", "--output-dir", "out"], 4), (["report", "--json"], 2)],
    ids=["joined", "folder", "report"],
)
def test_a_misspelt_text_field_is_answered_with_the_inputs_fields(arguments, code, command):
    record = {"id": 1, "user": {"name": "ann"}, "body": "a", "hate_score": 0.1, "hate_flag": False}
    source = write("in.jsonl", jsonl(record, record))
    run = command(*arguments, source, "--text-field", "bdy", expect=code)
    assert "The fields are: 'body', 'id', 'user.name'," in " ".join(run.err.split())
