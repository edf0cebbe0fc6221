"""Records as the readers hand them on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

import msgspec

from hatefilter.records.finder import Texts
from hatefilter.records.table import Table
from hatefilter.streams.encoding import decode

# Enough records to fill the model's batches, and few enough bytes to keep memory flat.
BATCH_RECORDS = 16_384
BATCH_BYTES = 3 * 1024 * 1024


class Record(msgspec.Struct, gc=False):
    number: int  # from 1 within its input; malformed records count too
    line: int
    data: Any  # a JSON object's bytes, on one line, or a table row's cells
    texts: Texts
    # Set where the records around it showed some texts to be context: those, with `texts`.
    with_context: Texts = None


class Reject(msgspec.Struct):
    source: str
    line: int
    reason: str
    raw: str


@dataclass(frozen=True, eq=False)
class Part:
    name: str  # the input's name, then the member's or the sheet's
    table: Table | None = None
    # The records as their format has typed them, for that format's writer. A long sheet or file
    # is then a run of parts with one name.
    typed_rows: object = None


@dataclass
class Batch:
    records: list[Record] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    # Set in an input of several parts, as an archive's members or a workbook's sheets.
    part: Part | None = None
    passed_over: int = 0  # parts that hold no comments
    is_settled: bool = field(default=False, kw_only=True)  # its records' context is taken out

    @property
    def has_text_field(self) -> bool:
        return any(record.texts is not None for record in self.records)

    @property
    def text_fields(self) -> set[str]:
        return {name for record in self.records for name, _ in record.texts or ()}


class Collector:
    """Numbers what a reader finds, and delivers it in batches."""

    def __init__(self, source: str, deliver: Callable[[Batch], None]) -> None:
        self.source = source
        self._deliver = deliver
        self._batch = Batch()
        self._bytes = 0
        self.count = 0

    def add(self, line: int, data: Any, texts: Texts) -> None:
        self.count += 1
        records = self._batch.records
        records.append(Record(self.count, line, data, texts))
        if len(records) >= BATCH_RECORDS:
            self.flush()

    def add_all(self, lines: Iterable[int], data: list[Any], texts: list[Texts]) -> None:
        """As `add` for each of them, without a Python call for each."""
        records = map(Record, count(self.count + 1), lines, data, texts)
        self.count += len(data)
        while fitting := list(islice(records, BATCH_RECORDS - len(self._batch.records))):
            self._batch.records += fitting
            if len(self._batch.records) >= BATCH_RECORDS:
                self.flush()

    def reject(self, line: int, reason: str, raw: bytes | str) -> None:
        self.count += 1
        text = raw if isinstance(raw, str) else decode(raw)
        self._batch.rejects.append(Reject(self.source, line, reason, text))
        if len(self._batch.rejects) >= BATCH_RECORDS:
            self.flush()

    def after_block(self, block: bytes) -> None:
        self._bytes += len(block)
        if not block or self._bytes >= BATCH_BYTES:
            self.flush()

    def pass_on(self, batch: Batch) -> None:
        """For a reader of several parts, which makes its own batches."""
        self._deliver(batch)

    def flush(self) -> None:
        batch, self._batch, self._bytes = self._batch, Batch(), 0
        if batch.records or batch.rejects:
            self._deliver(batch)


def gathered(read: Callable[[Collector], object], source: str = "", count: int = 0) -> Batch:
    """All that `read` finds, as one batch. `count` records came before."""
    found = Batch()

    def gather(batch: Batch) -> None:
        found.records += batch.records
        found.rejects += batch.rejects

    collector = Collector(source, gather)
    collector.count = count
    read(collector)
    collector.flush()
    return found
