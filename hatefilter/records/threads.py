"""Who opened a thread, and so wrote the title that its replies carry too."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

from hatefilter.records import names
from hatefilter.records.platforms import Keys, about, cached_by_keys

_THREAD = "(thread|topic|discussion)"
_FIRST = {"1", "1.0", "true", "yes"}
_OPENERS = {"thread", "topic", "discussion", "op", "question", "submission"}
_NOBODY = {"", "0", "0.0", "-1", "none", "null", "nan"}
_PATTERNS = {
    "places": r"post_(number|num|no)|(is_)?(first_post|opener)|is_(first|op)",
    "first_ids": rf"({_THREAD}|root|first_post)_id",
    "starters": rf"{_THREAD}_(author|starter|creator)(_name)?|started_by",
    "kinds": r"(post_)?(type|kind)",
    "parents": r"(parent|(in_)?reply_to)(_(post|comment|message))?(_id)?",
    "of_a_thread": rf"(.*_)?({_THREAD}|subject|(sub)?forum|board).*",
    # Comments on an article have parents and threads too, but none of them wrote its title.
    "of_a_page": r"(.*_)?(article|story|news|headline|video|product)(_.*)?",
}
_is_no_coincidence = re.compile(r"\D|\d{4}").search  # comments and threads may both count from 1
reply_prefix = re.compile(r"(?:re(?:\[\d+\])?:\s*)++", re.IGNORECASE).match


class Marks(NamedTuple):
    """A record's keys, by what they tell."""

    places: Keys
    first_ids: Keys
    starters: Keys
    kinds: Keys
    parents: Keys
    titles: Keys
    of_a_thread: Keys
    of_a_page: Keys

    @property
    def may_open(self) -> bool:
        says = self.places or self.first_ids or self.starters or self.kinds
        return bool(says and self.of_a_thread) and not self.of_a_page


@cached_by_keys
def marks_among(keys: Keys) -> Marks:
    found = {
        mark: tuple(key for key in keys if re.fullmatch(pattern, names.snake_case(key)))
        for mark, pattern in _PATTERNS.items()
    }
    return Marks(**found, titles=tuple(filter(names.is_title, keys)))


def opens(record: dict[str, Any]) -> bool:
    """Whether the record itself says that its author opened the thread."""
    marks = marks_among(tuple(record))
    return marks.may_open and _is_marked_first(record, marks)


def answers(record: dict[str, Any]) -> bool:
    return any(reply_prefix(str(record[key])) for key in marks_among(tuple(record)).titles)


def _is_marked_first(record: dict[str, Any], marks: Marks) -> bool:
    if _values(record, marks.places) & _FIRST or _values(record, marks.kinds) & _OPENERS:
        return True
    starters = [str(record[key]) for key in marks.starters]
    ids = list(filter(_is_no_coincidence, (str(record[key]) for key in marks.first_ids)))
    return bool(starters or ids) and ((own := about(record)).author in starters or own.id in ids)


def openers_among(records: Iterable[tuple[int, dict[str, Any]]], may_guess: bool) -> list[int]:
    """Of the records with one title, by their places. The guess is each thread's earliest root."""
    found: dict[str, list[int]] = defaultdict(list)
    roots: dict[str, dict[int, str]] = defaultdict(dict)
    is_thread = has_replies = False
    for at, record in records:
        if (marks := marks_among(tuple(record))).of_a_page:
            return []
        thread = "".join(str(record[key]) for key in marks.first_ids)
        is_answer = answers(record)
        is_thread |= bool(marks.of_a_thread) or is_answer
        if _is_marked_first(record, marks):
            found[thread].append(at)
        elif is_answer or marks.places or not _values(record, marks.parents) <= _NOBODY:
            has_replies = True
        else:
            roots[thread][at] = about(record).time or ""
    for thread, times in roots.items() if may_guess else ():
        if thread not in found and (is_thread or (has_replies and len(times) == 1)):
            found[thread].append(_earliest(times))
    return list(chain.from_iterable(found.values()))


def precedes(one: str | None, other: str | None) -> bool:
    """Of two times or numbers. False if they cannot be compared."""
    return _earliest({0: other or "", 1: one or ""}) == 1


def _earliest(times: dict[int, str]) -> int:
    for parse in (float, datetime.fromisoformat):
        with suppress(ValueError, TypeError):
            return min((parse(time), at) for at, time in times.items())[1]
    return min(times)


def _values(record: dict[str, Any], keys: Keys) -> set[str]:
    return {str(record[key] or "").strip().lower() for key in keys}
