"""Write JSONL: each record's own bytes, with the results spliced in before the last brace."""

from functools import cache

from hatefilter.formats.csv.dialect import Table
from hatefilter.formats.json.raw import to_json, without_members
from hatefilter.records.batch import Record
from hatefilter.records.results import ResultColumns, Results
from hatefilter.streams.destination import Write
from hatefilter.verdicts import fields

_COLON = ord(":")


class JsonlWriter:
    def __init__(self, write: Write, columns: ResultColumns) -> None:
        self._write = write
        self._columns = columns
        self._table: Table | None = None

    def begin(self, name: str, table: Table | None) -> None:
        self._table = table

    def write(self, results: Results) -> None:
        if self._table:
            objects = [to_json(self._table.fields_of(record.data)) for record in results.records]
        else:
            objects = [record.data for record in results.records]
        if b'"hate_' in b"".join(objects):
            objects = [without_members(raw, self._columns.names) for raw in objects]
        endings = list(map(_endings(self._columns).__getitem__, results.steps))
        if self._columns.source or self._columns.spans:
            pairs = zip(endings, results.records, strict=True)
            endings = [
                ending[:-2] + self._extras(results, record) + b"}\n" for ending, record in pairs
            ]
        # An object without a colon has no members, and so needs no comma.
        lines = [
            raw[:-1] + (ending if _COLON in raw else ending[1:])
            for raw, ending in zip(objects, endings, strict=True)
        ]
        self._write(b"".join(lines))

    def finish(self) -> None:
        pass

    def _extras(self, results: Results, record: Record) -> bytes:
        extras: dict[str, object] = {}
        if self._columns.source:
            extras[fields.SOURCE] = results.origin(record)
        if record.number in results.spans:
            extras[fields.SPANS] = results.spans[record.number]
        return b"," + to_json(extras)[1:-1] if extras else b""


@cache
def _endings(columns: ResultColumns) -> list[bytes]:
    return [
        f',"{fields.SCORE}":{score},"{fields.FLAG}":{flag}}}\n'.encode()
        for score, flag in columns.score_and_flag("null")
    ]
