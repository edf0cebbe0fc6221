"""Write JSONL: each record's own bytes, with the results spliced in before the last brace."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import compress, count, repeat
from operator import contains, itemgetter, not_
from typing import Any

from hatefilter.formats.fields import Selection, as_json, remembering
from hatefilter.formats.format import Printer, Writer, Written
from hatefilter.formats.json.raw import to_json, without_members
from hatefilter.formats.options import WriteOptions
from hatefilter.records.results import ResultField, Results
from hatefilter.records.table import Table

_COLON = ord(":")
_before_last_brace = itemgetter(slice(-1))


class JsonlWriter(Writer):
    def begin(self, name: str, table: Table | None) -> None:
        kept = self._selection.columns(name, table) if table else []
        table = table and replace(table, sample=[])
        self._printer = partial(_print, self._options, self._selection, table, kept)

    def printer(self) -> Printer:
        return self._printer


def _print(
    options: WriteOptions,
    selection: Selection,
    table: Table | None,
    kept: list[int],
    results: Results,
) -> tuple[bytes, Written]:
    if table:
        columns = [(at, table.keys[at], table.header[at].strip()) for at in kept]
        objects = [
            to_json({key: cells[at] for at, key, name in columns if name or cells[at]})
            for cells in results.batch.data
        ]
    else:
        objects = selection.objects(results)
        # Names share their first words, so a search or two finds any earlier result.
        starts = {"".join(field.name.partition("_")[:2]) for field in options.fields}
        whole = b"".join(objects)
        if any(f'"{start}'.encode() in whole for start in starts):
            objects = [without_members(raw, options.dropped_among) for raw in objects]
    # Filled a column at a time, so that no Python code runs for each record.
    width = len(options.fields) + 1
    parts = [b""] * (width * len(objects))
    parts[::width] = map(_before_last_brace, objects)
    for at, field in enumerate(options.fields, 1):
        parts[at::width] = map(_member_printer(field), results.column(field))
    has_no_members = map(not_, map(contains, objects, repeat(_COLON)))
    for first_member in compress(count(1, width), has_no_members):
        parts[first_member] = parts[first_member].removeprefix(b",")
    layout = (b"%b" * width + b"}\n") * len(objects)  # `join` would take 80 bytes for each part
    return layout % tuple(parts), Written(selection=selection)


@cache
def _member_printer(field: ResultField) -> Callable[[Any], bytes]:
    opening = b"," + to_json(field.name) + b":"

    def member(value: Any) -> bytes:
        return b"" if value is None and field.omits_null else opening + as_json(field.kind, value)

    return remembering(field.kind, member)
