"""A record's fields by name, which of them are written, and the results' values as text."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any, TypeAlias, TypeVar

from hatefilter.errors import UsageError
from hatefilter.formats.json.raw import elements, pairs, parse, to_json
from hatefilter.formats.options import WriteOptions
from hatefilter.records.batch import Record
from hatefilter.records.paths import field_names, without_brackets
from hatefilter.records.results import SCORE_DECIMALS, Kind, Results
from hatefilter.records.table import MOST_COLUMNS, Table

# What is still to be followed of each path, with its place among those asked for.
Paths: TypeAlias = tuple[tuple[int, str], ...]
_SUGGESTIONS = 3
_SAMPLED_RECORDS = 100  # of each batch, for the names to suggest
_LONGEST_SUGGESTION = 80
_CACHED_KEYS = 4096
Printed = TypeVar("Printed")


def fields_of(table: Table | None, record: Record) -> dict[str, Any]:
    """`table` is that of the record's input, or of its part."""
    fields: dict[str, Any] = table.fields_of(record.data) if table else parse(record.data)
    return fields


class Selection:
    def __init__(self, options: WriteOptions) -> None:
        self._dropped_among = options.dropped_among
        asked = {_comparable(without_brackets(name)): name for name in options.own_fields if name}
        self._asked = list(asked.values())
        self._paths: Paths = tuple(enumerate(asked))
        results = {field.name for field in options.fields}  # these are written anyway
        self._missing = {place for place, path in self._paths if path not in results}
        self._known: dict[str, None] = {}
        self._has_one_header = options.input_format == "csv"
        self.keeps_all = not asked

    def columns(self, name: str, table: Table) -> list[int]:
        """In the order in which they are written."""
        dropped = self._dropped_among(map(str.strip, table.header))
        kept = [at for at, column in enumerate(table.header) if column.strip() not in dropped]
        if self.keeps_all:
            return kept
        self._note_known(table.keys)
        places = [_step(self._paths, key)[0] for key in table.keys]
        self._missing.difference_update(*places)
        if self._has_one_header:
            self.check(f"{name}: ")
        return sorted((at for at in kept if places[at]), key=places.__getitem__)

    def objects(self, results: Results) -> list[bytes]:
        """JSON records in their own shape, cut down to the fields asked for."""
        if self.keeps_all:
            return list(results.batch.data)
        objects = [self._cut(raw, self._paths) or b"{}" for raw in results.batch.data]
        # A field is known even if only records that are not written have it.
        for count, raw in enumerate((results.read or results.batch).data if self._missing else ()):
            if not self._missing:
                break
            self._cut(raw, self._paths)
            if count < _SAMPLED_RECORDS:
                self._note_known(field_names([parse(raw)]))
        return objects

    def learn_from(self, other: "Selection") -> None:
        self._missing &= other._missing
        if self._missing:
            self._note_known(list(other._known))

    def place_of(self, column: str) -> int:
        """That of the first field asked for which covers this column, or lies within it."""
        ended, onward = _step(self._paths, column)
        return min([*ended, *(place for place, _ in onward)], default=0)

    def check(self, where: str = "") -> None:
        """Any JSON record or further part may bring a field, so this must wait for the last."""
        if self._missing and self._known:
            name = self._asked[min(self._missing)]
            known = {_comparable(each): each.strip() for each in self._known}
            nearest = get_close_matches(_comparable(name), known, _SUGGESTIONS, cutoff=0)
            raise UsageError(
                f"{where}--fields names {name!r}, which no record has. "
                f"The nearest names are {', '.join(repr(known[each]) for each in nearest)}."
            )

    def _cut(self, raw: bytes, paths: Paths) -> bytes | None:
        """None if nothing at `paths` lies within this value."""
        if raw.startswith(b"["):
            parts = [self._cut(each, paths) for each in elements(raw)]
            return b"[%b]" % b",".join(filter(None, parts)) if any(parts) else None
        kept = []
        for key, value in pairs(raw) if raw.startswith(b"{") else ():
            ended, onward = _step(paths, key)
            inner = self._cut(value, onward) if onward else None
            if ended:
                self._missing.difference_update(ended)
                kept.append((ended[0], to_json(key) + b":" + value))
            elif inner:
                kept.append((onward[0][0], to_json(key) + b":" + inner))
        kept.sort(key=lambda member: member[0])
        return b"{%b}" % b",".join([member for _, member in kept]) if kept else None

    def _note_known(self, names: Iterable[str]) -> None:
        for name in names:
            if len(self._known) >= MOST_COLUMNS:
                break
            if len(name) <= _LONGEST_SUGGESTION:
                self._known[name] = None


def _comparable(name: str) -> str:
    return name.strip().casefold()


@lru_cache(_CACHED_KEYS)
def _step(paths: Paths, key: str) -> tuple[tuple[int, ...], Paths]:
    """The places of the paths that cover this key, and the rests of those that go on below it."""
    name = _comparable(key)
    return (
        tuple(place for place, path in paths if f"{name}.".startswith(f"{path}.")),
        tuple(
            (place, path[len(name) + 1 :]) for place, path in paths if path.startswith(f"{name}.")
        ),
    )


def as_json(kind: Kind, value: Any) -> bytes:
    """A score keeps its trailing zeros."""
    if kind is Kind.SCORE and value is not None:
        return b"%.*f" % (SCORE_DECIMALS, value)
    return to_json(value)


def as_text(kind: Kind, value: Any) -> str:
    if value is None:
        return ""
    return str(value) if kind is Kind.TEXT else as_json(kind, value).decode()


def remembering(kind: Kind, printer: Callable[[Any], Printed]) -> Callable[[Any], Printed]:
    """Scores and flags have few values, so each is printed only once."""
    return cache(printer) if kind in (Kind.SCORE, Kind.FLAG) else printer
