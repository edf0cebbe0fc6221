"""Write JSONL: each record's own bytes, with the results spliced in before the last brace."""

import re
from collections.abc import Callable
from functools import cache
from itertools import repeat
from operator import contains
from typing import Any

from hatefilter.formats.json.raw import to_json, without_members
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.selection import Selection
from hatefilter.formats.values import as_json, remembering
from hatefilter.records.results import ResultField, Results
from hatefilter.records.table import Table
from hatefilter.streams.destination import Write

_COLON = ord(":")
_COMMA_AFTER_NOTHING = re.compile(rb"(?m)^(\{\s*),")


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
        lines = _as_lines(objects)
        if not table and any(start in lines for start in self._name_starts):
            objects = [without_members(raw, self._dropped_among) for raw in objects]
            lines = _as_lines(objects)
        # Filled a column at a time, so that no Python code runs for each record.
        width = len(self._fields)
        members = [b""] * (width * len(objects))
        for at, field in enumerate(self._fields):
            members[at::width] = map(_member_printer(field, is_first=not at), results.values[field])
        form = lines.replace(b"%", b"%%").replace(b"}\n", b"," + b"%b" * width + b"}\n")
        if not all(map(contains, objects, repeat(_COLON))):  # some object has no members
            form = _COMMA_AFTER_NOTHING.sub(rb"\1", form)
        self._write(form % tuple(members))

    def finish(self) -> None:
        self._selection.check()

    def _from_rows(self, table: Table, results: Results) -> list[bytes]:
        rows = [record.data for record in results.records]
        return list(map(to_json, table.objects(rows, self._kept)))


def _as_lines(objects: list[bytes]) -> bytes:
    return b"\n".join([*objects, b""])


@cache
def _member_printer(field: ResultField, is_first: bool) -> Callable[[Any], bytes]:
    opening = (b"" if is_first else b",") + to_json(field.name) + b":"

    def member(value: Any) -> bytes:
        return b"" if value is None and field.omits_null else opening + as_json(field.kind, value)

    return remembering(field.kind, member)
