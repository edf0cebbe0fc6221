"""Write JSONL: each record's own bytes, with the results spliced in before the last brace."""

from collections.abc import Callable
from functools import cache
from typing import Any

from hatefilter.formats.json.raw import to_json, without_members
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.selection import Selection
from hatefilter.formats.values import as_json, remembering
from hatefilter.records.results import ResultField, Results
from hatefilter.records.table import Table
from hatefilter.streams.destination import Write

_COLON = ord(":")


class JsonlWriter:
    def __init__(self, write: Write, options: WriteOptions) -> None:
        self._write = write
        self._fields = options.fields
        self._dropped_among = options.dropped_among
        # Names share their first words, so a search or two finds any earlier result.
        self._name_starts = {
            f'"{"".join(field.name.partition("_")[:2])}'.encode() for field in options.fields
        }
        self._selection = Selection(options)
        self._table: Table | None = None
        self._kept: list[int] = []

    def begin(self, name: str, table: Table | None) -> None:
        self._table = table
        self._kept = self._selection.columns(name, table) if table else []

    def write(self, results: Results) -> None:
        objects = self._from_rows(self._table, results) if self._table else self._from_json(results)
        # Filled a column at a time, so that no Python code runs for each value.
        width = len(self._fields) + 2
        parts = [b"}\n"] * (width * len(objects))
        # An object without a colon has no members, and so needs no comma.
        parts[::width] = [raw[:-1] + b"," if _COLON in raw else raw[:-1] for raw in objects]
        for at, field in enumerate(self._fields, 1):
            parts[at::width] = map(_member_printer(field, is_first=at == 1), results.values[field])
        self._write(b"".join(parts))

    def finish(self) -> None:
        self._selection.check()

    def _from_rows(self, table: Table, results: Results) -> list[bytes]:
        rows = [record.data for record in results.records]
        return list(map(to_json, table.objects(rows, self._kept)))

    def _from_json(self, results: Results) -> list[bytes]:
        objects = self._selection.objects(results)
        joined = b"".join(objects)
        if any(start in joined for start in self._name_starts):
            return [without_members(raw, self._dropped_among) for raw in objects]
        return objects


@cache
def _member_printer(field: ResultField, is_first: bool) -> Callable[[Any], bytes]:
    opening = (b"" if is_first else b",") + to_json(field.name) + b":"

    def member(value: Any) -> bytes:
        return b"" if value is None and field.omits_null else opening + as_json(field.kind, value)

    return remembering(field.kind, member)
