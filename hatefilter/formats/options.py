"""What a reader and a writer are told."""

from collections.abc import Iterable
from dataclasses import dataclass

from hatefilter.records.results import ResultField


@dataclass(frozen=True)
class ReadOptions:
    """What the user may say about an input, in place of detection."""

    text_fields: tuple[str, ...] = ()
    records_path: str | None = None
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None


@dataclass(frozen=True)
class WriteOptions:
    fields: tuple[ResultField, ...]  # they follow a record's own, and replace any of their names
    suffix: str = ""
    converts: bool = False  # some input may be in another format than the output
    raw_cells: bool = False
    # An earlier scan's results, to be dropped. Only those after its `outdated_after` field are
    # taken for that: one of these names elsewhere is the record's own.
    outdated: frozenset[str] = frozenset()
    outdated_after: str = ""

    def dropped_among(self, names: Iterable[str]) -> set[str]:
        """Which of a record's names, given in their order, make way for the results."""
        dropped, is_after = {field.name for field in self.fields}, False
        for name in names:
            is_after = is_after or name == self.outdated_after
            if is_after and name in self.outdated:
                dropped.add(name)
        return dropped
