"""Whether an input has the text field and, while it has not, which fields it has instead."""

from dataclasses import dataclass, field

from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Batch
from hatefilter.records.paths import field_names
from hatefilter.records.table import Table


@dataclass
class TextSearch:
    is_found: bool = False
    other_fields: list[str] = field(default_factory=list)

    def note(self, batch: Batch, table: Table | None) -> None:
        """`table` is that of the input."""
        self.is_found = self.is_found or batch.has_text_field
        if not (self.is_found or self.other_fields):
            table = batch.part.table if batch.part else table
            self.other_fields = field_names(fields_of(table, record) for record in batch.records)
