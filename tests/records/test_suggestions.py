from hatefilter.records.suggestions import field_names, listing


def test_the_nearest_field_comes_first_and_no_comment_is_quoted():
    record = {"id": 1, "what a lovely day": 2, "data": [{"author": "a", "body": "b"}]}
    assert listing(field_names([record]), ["bdy"]) == "'data.body', 'id', 'data.author'"


def test_a_long_list_is_cut_short():
    assert listing(f"field_{number}" for number in range(99)).endswith("'field_11', ...")
