"""What a reader and a writer are told."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from hatefilter.records.results import ResultField


@dataclass(frozen=True)
class ReadOptions:
    """What the user may say about an input, in place of detection."""

    text_fields: tuple[str, ...] = ()
    records_path: str | None = None
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    no_header: bool = False


@dataclass(frozen=True)
class WriteOptions:
    fields: tuple[ResultField, ...]  # they follow a record's own, and replace any of their names
    suffix: str = ""
    converts: bool = False  # some input may be in another format than the output
    input_format: str = ""  # that of the first input
    raw_cells: bool = False
    bom: bool = False
    own_fields: tuple[str, ...] = ()  # which of a record's fields to keep; by default all
    # The runs of names that a scan can write. Only such a run is dropped as an earlier scan's:
    # one of these names anywhere else is the record's own.
    outdated: frozenset[tuple[str, ...]] = frozenset()

    def dropped_among(self, names: Iterable[str]) -> set[str]:
        """Which of a record's names, given in their order, make way for the results."""
        found, dropped = tuple(names), {field.name for field in self.fields}
        opening = self.fields[0].name  # every scan's first field
        if opening in found:
            start = found.index(opening)
            for end in range(start + 1, min(len(found), start + self._longest_run) + 1):
                if found[start:end] in self.outdated:
                    # No scan writes a name twice, so one of a pair is the record's own.
                    dropped.update(name for name in found[start:end] if found.count(name) == 1)
        return dropped

    @cached_property
    def _longest_run(self) -> int:
        return max(map(len, self.outdated), default=0)
