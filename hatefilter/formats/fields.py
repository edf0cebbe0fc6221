"""A record's own fields by name, whatever its format."""

from typing import Any

from hatefilter.formats.json.raw import parse
from hatefilter.records.batch import Record
from hatefilter.records.table import Table


def fields_of(table: Table | None, record: Record) -> dict[str, Any]:
    """`table` is that of the record's input, or of its part."""
    fields: dict[str, Any] = table.fields_of(record.data) if table else parse(record.data)
    return fields
