"""What a reader and a writer are told."""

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
