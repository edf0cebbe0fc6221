"""Find all that the author of a table's row wrote, by the rules for an object's fields."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from operator import itemgetter

from hatefilter.records import names
from hatefilter.records.finder import Texts, find_texts, without_copies
from hatefilter.records.known import Keys
from hatefilter.records.prose import is_code, is_prose, may_hold_prose
from hatefilter.records.repeats import object_of
from hatefilter.records.shapes import OUTERMOST, TESTS, Field, Reading, Scope
from hatefilter.records.table import Table
from hatefilter.records.text import text_of

RowTexts = Callable[[list[str]], Texts]
Spellings = Callable[[str], Iterable[str]]
_FREE_TEXT_SHARE = 0.3
_DEEPEST_HEADER = 20
_is_count = re.compile(r"\s*\d[\d,. ]*+[kKmM]?\s*").fullmatch


def row_finder(table: Table, spellings: Spellings) -> RowTexts | None:
    """A function from a row's cells to its texts. None if no column looks like one of text.

    `spellings` gives what a cell may stand for, where its format has escapes.
    """
    readings = column_readings(table)
    columns = [
        (table.keys[at], at, None if reading is Reading.ALWAYS else TESTS[reading])
        for at, reading in readings.items()
        if reading is not Reading.IF_PROSE
    ]
    others = [at for at, reading in readings.items() if reading is Reading.IF_PROSE]
    if not columns:
        return None
    other_cells = itemgetter(*others, others[0]) if others else None  # a tuple, even of one

    def texts_of(cells: list[str]) -> Texts:
        texts = []
        for key, at, takes in columns:
            if (text := text_of(cells[at])) and (not takes or takes(text)):
                for spelling in spellings(text):
                    texts.append((key, spelling))
        if other_cells and may_hold_prose("\0".join(other_cells(cells))):
            for at in others:
                if is_prose(cells[at]):
                    texts += _texts_in(table.keys[at], cells[at], spellings)
        return without_copies(texts) if len(texts) > 1 else texts

    return texts_of


def column_readings(table: Table) -> dict[int, Reading]:
    """By column, for those not left out. The first rows say what a name does not."""
    paths = {at: _path(name) for at, name in enumerate(table.header)}
    cells = {
        at: [row[at] for row in table.sample if at < len(row) and row[at].strip()] for at in paths
    }
    tallies = [at for at, path in paths.items() if names.simplify(path[0]) in names.TALLIES]
    is_post = bool(tallies) and all(cells[at] and all(map(_is_count, cells[at])) for at in tallies)
    fields = dict(sorted(_fields(paths, OUTERMOST, is_post), key=itemgetter(0)))
    free = {at for at in fields if _is_free_text(cells[at])}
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

    return {at: reading_of(at, field) for at, field in fields.items()}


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
        if field.reading is not Reading.NEVER:
            yield from ((at, field) for at, rest in rests.items() if not rest)
            if deeper := {at: rest for at, rest in rests.items() if rest}:
                yield from _fields(deeper, field.inner)


def _is_free_text(cells: list[str]) -> bool:
    wordy = sum(is_prose(cell) and not _is_json(cell) for cell in cells)
    return wordy > _FREE_TEXT_SHARE * len(cells)


def _is_json(cell: str) -> bool:
    return cell.startswith(('{"', '[{"', '["')) and cell.endswith(("}", "]"))


def _texts_in(key: str, cell: str, spellings: Spellings) -> list[tuple[str, str]]:
    """Arrays and objects are flattened to cells of JSON."""
    if _is_json(cell):
        with suppress(ValueError, RecursionError):
            return find_texts({key: json.loads(cell, object_pairs_hook=object_of)}) or []
    return [(key, spelling) for spelling in spellings(cell)] if text_of(cell) else []
