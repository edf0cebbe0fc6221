"""Find all that the author of a table's row wrote, by the rules for an object's fields."""

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from hatefilter.errors import NoTextFieldError
from hatefilter.records import names
from hatefilter.records.batch import TextColumn
from hatefilter.records.finder import Texts, find_texts
from hatefilter.records.paths import listing, matching_key, object_of
from hatefilter.records.platforms import Keys
from hatefilter.records.prose import (
    filled_cells,
    is_code,
    is_count,
    is_free_text,
    is_full_sentence,
    is_json,
    is_prose,
    may_hold_prose,
    prose_among,
    sentences_in,
)
from hatefilter.records.shapes import OUTERMOST, TESTS, Field, Scope, ScoreWhen, is_label
from hatefilter.records.table import Table
from hatefilter.records.text import text_of, texts_of
from hatefilter.records.threads import marks_among, opens
from hatefilter.streams.encoding import decode

RowTexts = Callable[[list[str]], Texts]
Column = Callable[[int], list[str]]
_DEEPEST_HEADER = 20
_BYTES_LITERAL = re.compile(r"b(['\"])(.*)\1", re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:x[0-9a-fA-F]{2}|[nrt\\'\"])")
_LAYOUT = re.compile(r"\\[nrt]")
_LIST = '["'  # of strings, which may be a text in tokens without a single space
FEWEST_ROWS = 100  # fewer do not repay a pass over each column


class Columns(NamedTuple):
    texts: list[tuple[int, ScoreWhen]]
    others: Sequence[int] = ()  # only prose counts there
    labels: Sequence[int] = ()  # only a sentence counts there, and only beside other text
    posts: Sequence[tuple[int, ScoreWhen]] = ()  # these count in a row whose `comments` are blank
    comments: Sequence[int] = ()


def _row_finder(table: Table, columns: Columns) -> RowTexts:
    _, others, labels, posts, comments = columns
    named = [
        (table.keys[at], at, None if reading is ScoreWhen.ALWAYS else TESTS[reading])
        for at, reading in columns.texts
    ]
    rest = [*others, *labels]
    other_cells = itemgetter(*rest, rest[0]) if rest else None  # a tuple, even of one
    may_open = marks_among(tuple(table.keys)).may_open

    def texts_of(cells: list[str]) -> Texts:
        texts = []
        for key, at, takes in named:
            if (text := text_of(cells[at])) and (not takes or takes(text)):
                texts += [(key, spelling) for spelling in spellings(text)]
        if posts and (
            not any(cells[at].strip() for at in comments)
            or (may_open and opens(dict(zip(table.keys, cells, strict=False))))
        ):
            for at, reading in posts:
                if TESTS[reading](cells[at]):
                    texts += _texts_in(table.keys[at], cells[at])
        joined = "\0".join(other_cells(cells)) if other_cells else ""
        if joined and (may_hold_prose(joined) or _LIST in joined):
            for at in others:
                if is_prose(cells[at]) or cells[at].startswith(_LIST):
                    texts += _texts_in(table.keys[at], cells[at])
            for at in labels if texts else ():
                said = filter(None, map(text_of, sentences_in(_value_in(cells[at]))))
                texts += ((table.keys[at], text) for text in said)
        return texts

    return texts_of


def _columns_of(table: Table, asked_for: tuple[str, ...]) -> Columns:
    """The first rows say what a name does not."""
    if asked_for:
        return Columns([(_column_named(table, field), ScoreWhen.ALWAYS) for field in asked_for])
    paths = {at: _path(name) for at, name in enumerate(table.header)}
    cells = {at: filled_cells(table.sample, at) for at in paths}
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
    posts = []
    for at, field in of_post.items():
        if at not in named and not field.is_label:
            is_worded = field.is_worded and is_free_text(cells[at])
            posts.append((at, ScoreWhen.UNLESS_CODE if is_worded else ScoreWhen.IF_PROSE))
    free = {at for at in fields if is_free_text(cells[at])}
    # `Comment` is as often an id or a count as a text.
    sure = {
        at
        for at, field in fields.items()
        if field.reading is ScoreWhen.ALWAYS
        and not (free - {at} and cells[at] and all(map(is_code, cells[at])))
    }

    def reading_of(at: int, field: Field) -> ScoreWhen:
        if at in sure or (at in free and not sure):
            return ScoreWhen.ALWAYS
        if at in free or field.reading is ScoreWhen.ALWAYS:
            return ScoreWhen.UNLESS_CODE
        is_vague = field.is_named and field.name not in names.WORDED
        return ScoreWhen.IF_PROSE if is_vague and free else field.reading

    readings = {at: reading_of(at, field) for at, field in fields.items()}
    others = [at for at, reading in readings.items() if reading is ScoreWhen.IF_PROSE]
    texts = [pair for pair in readings.items() if pair[1] is not ScoreWhen.IF_PROSE]
    return Columns(texts, others, labels, posts, comments)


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
        is_read = field.reading is not ScoreWhen.NEVER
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


def _texts_in(key: str, cell: str) -> list[tuple[str, str]]:
    if (value := _value_in(cell)) is not cell:
        with suppress(RecursionError):
            return find_texts({key: value}) or []
    return [(key, spelling) for spelling in spellings(cell)] if text_of(cell) else []


def text_finder(table: Table, fields: tuple[str, ...]) -> RowTexts:
    """A function from a row's cells to its texts."""
    columns = _columns_of(table, fields)
    if not columns.texts:
        if table.sample:
            raise NoTextFieldError(
                "cannot tell which column holds the text. Give --text-field one of: "
                f"{_listed(table)}; for plain text use --from lines."
            )
        columns = Columns([(at, ScoreWhen.ALWAYS) for at in range(len(table.header))])
    texts_of = _row_finder(table, columns)
    if not fields:
        _refuse_shifted(table, texts_of)
    return texts_of


def prose_finder(table: Table) -> RowTexts:
    """For a table without a column of text."""
    return lambda cells: [each for each in zip(table.keys, cells, strict=True) if is_prose(each[1])]


def _refuse_shifted(table: Table, texts_of: RowTexts) -> None:
    """A name too many in the header may move the comments under one that is left out."""
    width = len(table.header)
    if any(len(row) >= width for row in table.sample):
        return
    padded = (row + [""] * (width - len(row)) for row in table.sample)
    found = (pair for row in padded for pair in texts_of(row) or ())
    is_any_scored = any(is_prose(text) and not is_label(key) for key, text in found)
    if not is_any_scored and any(is_full_sentence(cell) for row in table.sample for cell in row):
        raise NoTextFieldError(
            f"the rows have fewer cells than the header's {width}, and their sentences are under "
            f"no text column. Mend the header, or give --text-field one of: {_listed(table)}."
        )


def _column_named(table: Table, field: str) -> int:
    key = matching_key(dict.fromkeys(table.keys), field)
    if key is None:
        raise NoTextFieldError(
            f"no column {field!r}. Give --text-field one of: {_listed(table, field)}."
        )
    return table.keys.index(key)


def _listed(table: Table, *asked_for: str) -> str:
    return listing(table.keys, asked_for) or "the names in its header"


class Shortcut:
    """A row with escapes, or with prose in another column, is left to the full rules."""

    def __init__(self, table: Table, fields: tuple[str, ...], full_rules: RowTexts) -> None:
        self._table, self._fields, self._full_rules = table, fields, full_rules

    def texts_in(self, rows: Sequence[list[str]], column: Column | None = None) -> TextColumn:
        """`column` gives the cells at a place without going through `rows`."""
        if len(rows) < FEWEST_ROWS or not self._plan:
            return TextColumn("", [], dict(enumerate(map(self._full_rules, rows))))
        text_column, others, has_posts = self._plan
        column = column or (lambda at: list(map(itemgetter(at), rows)))
        texts = texts_of(column(text_column))
        unusual = {at for at, text in enumerate(texts) if text and ("\\" in text or text[0] == "b")}
        if has_posts and not all(texts):
            unusual.update(at for at, text in enumerate(texts) if not text)
        for other in others:
            cells, key = column(other), self._table.keys[other]
            counted = prose_among(cells, joined := "\0".join(cells))
            if "[" in joined:
                lists = {cell for cell in cells if cell.startswith(_LIST)} - counted
                counted.update(cell for cell in lists if _texts_in(key, cell))
            if counted:
                unusual.update(at for at, cell in enumerate(cells) if cell in counted)
        found = {at: self._full_rules(rows[at]) for at in unusual}
        return TextColumn(self._table.keys[text_column], texts, found)

    @cached_property
    def _plan(self) -> tuple[int, list[int], bool] | None:
        """The text's column, those where only prose counts, and whether more do beside a blank."""
        texts, others, labels, posts, comments = _columns_of(self._table, self._fields)
        if [reading for _, reading in texts] != [ScoreWhen.ALWAYS]:
            return None
        text, rest = texts[0][0], [*others, *labels]
        if text in comments and not marks_among(tuple(self._table.keys)).may_open:
            return text, rest, bool(posts)
        is_all_prose = all(reading is ScoreWhen.IF_PROSE for _, reading in posts)
        return (text, rest + [at for at, _ in posts], False) if is_all_prose else None


def spellings(text: str) -> list[str]:
    """What to score for it. A backslash may well be meant, so it cannot hide a letter."""
    if "\\" not in text and text[:1] != "b":
        return [text]
    if literal := _BYTES_LITERAL.fullmatch(text):  # as Python prints bytes
        return [decode(_unescaped(literal[2]))]
    return [text, decode(_unescaped(text))] if _LAYOUT.search(text) else [text]


def _unescaped(text: str) -> bytes:
    return _ESCAPE.sub(
        lambda escape: codecs.decode(escape[0], "unicode_escape").encode("latin-1"),
        text.encode("utf-8", "replace"),
    )
