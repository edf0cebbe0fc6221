"""Find all that the author of a table's row wrote, by the rules for an object's fields."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from operator import itemgetter
from typing import NamedTuple

from hatefilter.records import names
from hatefilter.records.finder import Texts, find_texts
from hatefilter.records.known import Keys
from hatefilter.records.prose import (
    is_code,
    is_count,
    is_free_text,
    is_json,
    is_prose,
    may_hold_prose,
    sentences_in,
)
from hatefilter.records.repeats import object_of
from hatefilter.records.shapes import OUTERMOST, TESTS, Field, Reading, Scope
from hatefilter.records.table import Table
from hatefilter.records.text import text_of
from hatefilter.records.threads import marks_among, opens

RowTexts = Callable[[list[str]], Texts]
Spellings = Callable[[str], Iterable[str]]
_DEEPEST_HEADER = 20


class Columns(NamedTuple):
    readings: dict[int, Reading]  # for all that may count in some row
    labels: list[int]  # only a sentence counts there, and only beside other text
    posts: list[int]  # these count in a row whose `comments` are blank
    comments: list[int]


def row_finder(table: Table, spellings: Spellings) -> RowTexts | None:
    """A function from a row's cells to its texts. None if no column looks like one of text.

    `spellings` gives what a cell may stand for, where its format has escapes.
    """
    readings, labels, posts, comments = columns_of(table)
    read = {at: reading for at, reading in readings.items() if at not in posts}
    columns = [
        (table.keys[at], at, None if reading is Reading.ALWAYS else TESTS[reading])
        for at, reading in read.items()
        if reading is not Reading.IF_PROSE
    ]
    others = [at for at, reading in read.items() if reading is Reading.IF_PROSE]
    if not columns:
        return None
    other_cells = itemgetter(*others, others[0]) if others else None  # a tuple, even of one
    may_open = marks_among(tuple(table.keys)).may_open

    def texts_of(cells: list[str]) -> Texts:
        texts = []
        for key, at, takes in columns:
            if (text := text_of(cells[at])) and (not takes or takes(text)):
                for spelling in spellings(text):
                    texts.append((key, spelling))
        if posts and (
            not any(cells[at].strip() for at in comments)
            or (may_open and opens(dict(zip(table.keys, cells, strict=False))))
        ):
            for at in posts:
                if TESTS[readings[at]](cells[at]):
                    texts += _texts_in(table.keys[at], cells[at], spellings)
        if other_cells and may_hold_prose("\0".join(other_cells(cells))):
            for at in others:
                if at not in labels and is_prose(cells[at]):
                    texts += _texts_in(table.keys[at], cells[at], spellings)
            for at in labels if texts else ():
                said = filter(None, map(text_of, sentences_in(_value_in(cells[at]))))
                texts += ((table.keys[at], text) for text in said)
        return texts

    return texts_of


def columns_of(table: Table) -> Columns:
    """The first rows say what a name does not."""
    paths = {at: _path(name) for at, name in enumerate(table.header)}
    cells = {
        at: [row[at] for row in table.sample if at < len(row) and row[at].strip()] for at in paths
    }
    named = dict(sorted(_fields(paths, OUTERMOST), key=itemgetter(0)))
    comments = [
        at
        for at, field in named.items()
        if field.is_comment
        and not (field.name in names.TALLIES and cells[at] and all(map(is_count, cells[at])))
    ]
    of_post = dict(sorted(_fields(paths, OUTERMOST, is_post=True), key=itemgetter(0)))
    if not comments:
        named = of_post
    fields = {at: field for at, field in named.items() if not field.is_label}
    labels = [at for at in named if at not in fields]
    posts = [at for at, field in of_post.items() if at not in named and not field.is_label]
    free = {at for at in fields if is_free_text(cells[at])}
    # `Comment` is as often an id or a count as a text.
    sure = {
        at
        for at, field in fields.items()
        if field.reading is Reading.ALWAYS
        and not (free - {at} and cells[at] and all(map(is_code, cells[at])))
    }

    def reading_of(at: int, field: Field) -> Reading:
        if at in sure or (at in free and not sure):
            return Reading.ALWAYS
        if at in free or field.reading is Reading.ALWAYS:
            return Reading.UNLESS_CODE
        is_vague = field.is_named and field.name not in names.WORDED
        return Reading.IF_PROSE if is_vague and free else field.reading

    readings = {at: reading_of(at, field) for at, field in fields.items()}
    readings |= dict.fromkeys(labels, Reading.IF_PROSE)
    for at in posts:
        is_worded = of_post[at].is_worded and is_free_text(cells[at])
        readings[at] = Reading.UNLESS_CODE if is_worded else Reading.IF_PROSE
    return Columns(readings, labels, posts, comments)


def _path(name: str) -> Keys:
    """A dotted header is read as the path that it was flattened from."""
    name = name.strip(". ")
    return (name,) if " " in name else tuple(name.split(".", _DEEPEST_HEADER))


def _fields(
    paths: dict[int, Keys], scope: Scope, is_post: bool = False
) -> Iterator[tuple[int, Field]]:
    by_first: dict[str, dict[int, Keys]] = defaultdict(dict)
    for at, path in paths.items():
        by_first[path[0]][at] = path[1:]
    shape = (scope.post_shape if is_post else scope.shape)(tuple(by_first))
    for field, rests in zip(shape.fields, by_first.values(), strict=True):
        is_read = field.reading is not Reading.NEVER
        if is_read or field.is_label:
            yield from ((at, field) for at, rest in rests.items() if not rest)
        if is_read and (deeper := {at: rest for at, rest in rests.items() if rest}):
            yield from _fields(deeper, field.inner, is_post)


def _value_in(cell: str) -> object:
    """Arrays and objects are flattened to cells of JSON."""
    if is_json(cell):
        with suppress(ValueError, RecursionError):
            return json.loads(cell, object_pairs_hook=object_of)
    return cell


def _texts_in(key: str, cell: str, spellings: Spellings) -> list[tuple[str, str]]:
    if (value := _value_in(cell)) is not cell:
        with suppress(RecursionError):
            return find_texts({key: value}) or []
    return [(key, spelling) for spelling in spellings(cell)] if text_of(cell) else []
