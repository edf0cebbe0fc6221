"""Write JSONL: each record's own bytes, with the results spliced in before the last brace."""

from collections.abc import Callable
from functools import cache
from itertools import compress, count, repeat
from operator import contains, itemgetter, not_
from typing import Any

from hatefilter.formats.fields import Selection
from hatefilter.formats.json.raw import to_json, without_members
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.values import as_json, remembering
from hatefilter.records.results import ResultField, Results
from hatefilter.records.table import Table
from hatefilter.streams.destination import Write

_COLON = ord(":")
_before_last_brace = itemgetter(slice(-1))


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
        table = self._table
        objects = self._from_rows(table, results) if table else self._selection.objects(results)
        if not table and any(map(b"".join(objects).__contains__, self._name_starts)):
            objects = [without_members(raw, self._dropped_among) for raw in objects]
        # Filled a column at a time, so that no Python code runs for each record.
        width = len(self._fields) + 2
        parts = [b"}\n"] * (width * len(objects))
        parts[::width] = map(_before_last_brace, objects)
        for at, field in enumerate(self._fields, 1):
            parts[at::width] = map(_member_printer(field), results.values[field])
        has_no_members = map(not_, map(contains, objects, repeat(_COLON)))
        for first_member in compress(count(1, width), has_no_members):
            parts[first_member] = parts[first_member].removeprefix(b",")
        self._write(b"".join(parts))

    def finish(self) -> None:
        self._selection.check()

    def _from_rows(self, table: Table, results: Results) -> list[bytes]:
        rows = [record.data for record in results.records]
        return list(map(to_json, table.objects(rows, self._kept)))


@cache
def _member_printer(field: ResultField) -> Callable[[Any], bytes]:
    opening = b"," + to_json(field.name) + b":"

    def member(value: Any) -> bytes:
        return b"" if value is None and field.omits_null else opening + as_json(field.kind, value)

    return remembering(field.kind, member)
