"""Take comments out of the pages and parents that hold them."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from hatefilter.formats.json.raw import MalformedError, members, on_one_line, parse, spans
from hatefilter.formats.options import ReadOptions
from hatefilter.records import names
from hatefilter.records.batch import Collector
from hatefilter.records.finder import Texts, find_texts
from hatefilter.records.paths import Path, follow, without_brackets
from hatefilter.records.text import is_segmented

_holds_array_of_containers = re.compile(rb"\[\s*[\[{]").search
_SURE_NAMES = frozenset(names.TEXT_NAMES) - {"message"} | names.COMPANIONS


class Place(Enum):
    LINE = auto()  # one of several top-level values: a record, or a page of them
    DOCUMENT = auto()  # the only top-level value
    ELEMENT = auto()  # in an array of records


class Unpacker:
    """Turns one JSON value into the records that it is or holds."""

    def __init__(self, options: ReadOptions, collector: Collector) -> None:
        self.fields = options.text_fields
        self.records_path = (
            None if options.records_path is None else without_brackets(options.records_path)
        )
        self.collector = collector

    def add(self, raw: bytes, line: int, place: Place) -> None:
        """For a line or an element; a whole document goes to `add_parsed`."""
        try:
            value = parse(raw)
        except MalformedError as error:
            self.collector.reject(line, str(error), raw)
            return
        is_flat = raw.count(b"{") == 1
        # The common case: a record with no array of objects in it can hold no other records.
        if (
            type(value) is dict
            and (is_flat or not _holds_array_of_containers(raw))
            and not self.records_path
        ):
            self.collector.add(line, on_one_line(raw), find_texts(value, self.fields, is_flat))
        else:
            self.add_parsed(value, raw, line, place)

    def add_parsed(self, value: Any, raw: bytes, line: int, place: Place) -> None:
        if self.records_path and place is not Place.ELEMENT:
            if paths := [path for path, _ in follow(value, self.records_path)]:
                self.add_from(raw, spans(raw, paths), line)
                return
            if isinstance(value, dict):
                self.collector.add(line, on_one_line(raw), None)
                return
        if isinstance(value, list) and all(isinstance(element, dict | list) for element in value):
            self.add_from(raw, [(0, len(raw))], line)
        elif isinstance(value, dict):
            self._add_object(value, raw, line, place)
        else:
            self.collector.reject(line, "not a JSON object", raw)

    def add_from(self, raw: bytes, places: list[tuple[int, int]], line: int) -> None:
        """Add the elements of the arrays at `places`, or the single objects there."""
        counted_to = 0
        for start, end in places:
            part = raw[start:end]
            if part == b"null":
                continue
            inner = (
                [(each.start, each.end) for each in members(part)]
                if part[:1] == b"["
                else [(0, len(part))]
            )
            for first, last in inner:
                line += raw.count(b"\n", counted_to, start + first)
                counted_to = start + first
                self.add(part[first:last], line, Place.ELEMENT)

    def is_comment(self, value: Any) -> bool:
        return isinstance(value, dict) and (
            find_texts(value) is not None
            or (bool(self.fields) and find_texts(value, self.fields) is not None)
        )

    def comment_arrays(self, value: Any, path: Path = (), by_name: bool = False) -> Iterator[Path]:
        """The outermost arrays with a comment in them or, `by_name`, with a page's name."""
        if isinstance(value, list):
            if any(map(self.is_comment, value)) or (
                by_name and path and names.simplify(str(path[-1])) in names.PAGES
            ):
                yield path
            else:
                for index, element in enumerate(value):
                    yield from self.comment_arrays(element, (*path, index), by_name)
        elif isinstance(value, dict):
            for key, inner in value.items():
                if type(inner) in (dict, list) and may_hold_comments(key, inner):
                    yield from self.comment_arrays(inner, (*path, key), by_name)

    def _add_object(self, value: dict[str, Any], raw: bytes, line: int, place: Place) -> None:
        texts = find_texts(value, self.fields)
        arrays = [path for path in self.comment_arrays(value) if not self._is_named_text(path)]
        if texts is None and not arrays and place is Place.DOCUMENT:
            arrays = list(self.comment_arrays(value, by_name=True))
        if texts is not None and not _may_be_status(texts):
            arrays = [path for path in arrays if _passes_replies(path)]
        if not arrays:
            self.collector.add(line, on_one_line(raw), texts)
            return
        places = spans(raw, arrays)
        if texts is not None or any(_is_in_thread(path, place) for path in arrays):
            gaps = zip(
                [0, *(end for _, end in places)],
                [*(start for start, _ in places), None],
                strict=True,
            )
            self.collector.add(
                line, on_one_line(b"[]".join(raw[start:end] for start, end in gaps)), texts
            )
        self.add_from(raw, places, line)

    def _is_named_text(self, path: Path) -> bool:
        """An array that a `--text-field` leads through is part of its record."""
        dotted = ".".join(key for key in path if isinstance(key, str)) + "."
        return any(f"{without_brackets(field)}.".startswith(dotted) for field in self.fields)


def may_hold_comments(key: str, value: Any = None) -> bool:
    name = names.simplify(key)
    is_text = name in names.TEXT_NAMES and isinstance(value, list) and is_segmented(value)
    return not (is_text or name in names.SEGMENTS or names.is_closed(key))


def _passes_replies(path: Path) -> bool:
    return any(names.simplify(key) in names.REPLIES for key in path if isinstance(key, str))


def _is_in_thread(path: Path, place: Place) -> bool:
    """Whether an object without text is still a parent, such as a deleted comment, and no page."""
    if place is Place.ELEMENT:
        return _passes_replies(path)
    return place is Place.LINE and names.simplify(str(path[0])) in ("replies", "children")


def _may_be_status(texts: Texts) -> bool:
    """An API's envelope has a `message` too, and the comments beside it must not pass unscored."""
    simple = [names.simplify(field.rpartition(".")[2]) for field, _ in texts or ()]
    return _SURE_NAMES.isdisjoint(simple)
