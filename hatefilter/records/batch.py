"""Records as the readers hand them on: by column, in plain lists."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress, repeat
from math import ceil
from operator import eq
from typing import Any, NamedTuple

import msgspec

from hatefilter.records.finder import Texts
from hatefilter.records.table import Table
from hatefilter.streams.encoding import decode

# Enough records to fill the model's batches, and few enough bytes to keep memory flat.
BATCH_RECORDS = 16_384
BATCH_BYTES = 3 * 1024 * 1024
_LEAST_RECORD_BYTES = 64


class Record(msgspec.Struct, gc=False):
    """One row of a batch."""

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


class Chat(NamedTuple):
    """What a reader knows of a message's chat, from the object around it or its file's name."""

    label: str | None  # a log on stdin has none
    is_id: bool = False  # as against a name, which another chat may have too
    is_log: bool = False  # its records are `time`, `author` and `text`


@dataclass(frozen=True, eq=False)
class Part:
    name: str  # the input's name, then the member's or the sheet's
    table: Table | None = None
    # The records as their format has typed them, for that format's writer. A long sheet or file
    # is then a run of parts with one name.
    typed_rows: object = None


@dataclass(eq=False)
class ByColumn(Sequence[Any]):
    """Records' data that stay in their reader's columns until someone asks for a row."""

    columns: Any
    to_rows: Callable[[Any], list[Any]]
    places: Sequence[int]  # of these records, among the columns' rows
    row_bytes: int
    _rows: list[Any] = field(default_factory=list)  # shared with all that are taken from this

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, at: Any) -> Any:
        return self._all()[self.places[at]]

    def __iter__(self) -> Iterator[Any]:
        return map(self._all().__getitem__, self.places)

    def _all(self) -> list[Any]:
        if not self._rows:
            self._rows[:] = self.to_rows(self.columns)
        return self._rows


@dataclass(kw_only=True)
class Batch:
    # For each record, as in `Record`.
    numbers: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    data: list[Any] | ByColumn = field(default_factory=list)
    # For each text: itself, its field and the row of its record, in the records' order.
    texts: list[str] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    # By record number: those that have not even a blank text field, and `Record.with_context`.
    fieldless: set[int] = field(default_factory=set)
    with_context: dict[int, Texts] = field(default_factory=dict)
    chats: dict[int, Chat] = field(default_factory=dict)  # by number too, where its reader knows

    rejects: list[Reject] = field(default_factory=list)
    # Set in an input of several parts, as an archive's members or a workbook's sheets.
    part: Part | None = None
    passed_over: int = 0  # parts that hold no comments
    is_settled: bool = False  # its records' context is taken out

    @classmethod
    def of(cls, records: Iterable[Record], **rest: Any) -> "Batch":
        batch = cls(**rest)
        for record in records:
            batch.append(record.number, record.line, record.data, record.texts)
            if record.with_context:
                batch.with_context[record.number] = record.with_context
        return batch

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        """Their records end to end, to be judged in one call. They may be of several inputs."""
        if len(batches) == 1:
            return batches[0]
        whole = cls()
        for batch in batches:
            whole.owners += map(len(whole).__add__, batch.owners)
            whole.texts += batch.texts
            whole.fields += batch.fields
            whole.numbers += batch.numbers
            whole.lines += batch.lines
        whole.data = [None] * len(whole)
        return whole

    def __len__(self) -> int:
        return len(self.numbers)

    def __bool__(self) -> bool:
        return True

    @cached_property
    def records(self) -> list[Record]:
        """A view by row, for work that needs more of a record than its texts."""
        texts: list[Any] = [None if number in self.fieldless else [] for number in self.numbers]
        for owner, pair in zip(self.owners, zip(self.fields, self.texts, strict=True), strict=True):
            texts[owner].append(pair)
        contexts = map(self.with_context.get, self.numbers)
        return list(map(Record, self.numbers, self.lines, self.data, texts, contexts))

    @property
    def has_text_field(self) -> bool:
        return not self.fieldless.issuperset(self.numbers)

    @property
    def text_fields(self) -> set[str]:
        return set(self.fields)

    @property
    def has_several_texts(self) -> bool:
        """In some record."""
        return any(map(eq, self.owners, self.owners[1:]))

    @property
    def size(self) -> int:
        """Roughly its bytes in memory."""
        data = self.data
        if isinstance(data, ByColumn):
            own = data.row_bytes * len(data)
        else:
            are_cells = data and type(data[0]) is list
            own = sum(map(len, chain.from_iterable(data) if are_cells else filter(None, data)))
        own = own or sum(map(len, self.texts))  # as in `only_texts`
        rejected = sum(len(reject.raw) for reject in self.rejects)
        return own + rejected + _LEAST_RECORD_BYTES * (len(self) + len(self.rejects))

    def take(self, rows: slice | Iterable[int]) -> "Batch":
        """These records, in ascending order, without the rejects and what was passed over."""
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            places: Sequence[int] = range(start, stop)
            texts: Sequence[int] = range(*(bisect_left(self.owners, at) for at in (start, stop)))
            owners = list(map((-start).__add__, _at(self.owners, texts)))
        else:
            new_rows = {int(row): at for at, row in enumerate(rows)}
            places = list(new_rows)
            texts = [at for at, owner in enumerate(self.owners) if owner in new_rows]
            owners = [new_rows[self.owners[at]] for at in texts]
        data = self.data
        return replace(
            self,
            numbers=_at(self.numbers, places),
            lines=_at(self.lines, places),
            data=(
                replace(data, places=_at(data.places, places))
                if isinstance(data, ByColumn)
                else _at(data, places)
            ),
            texts=_at(self.texts, texts),
            fields=_at(self.fields, texts),
            owners=owners,
            rejects=[],
            passed_over=0,
        )

    def only_texts(self) -> "Batch":
        """All that a judge needs, unless a rule names a field. It is cheap to pickle."""
        data = [None] * len(self)
        return replace(self, data=data, with_context={}, chats={}, rejects=[], part=None)

    def append(self, number: int, line: int, data: Any, texts: Texts) -> None:
        assert isinstance(self.data, list)
        self._add_texts(len(self.numbers), texts)
        if texts is None:
            self.fieldless.add(number)
        self.numbers.append(number)
        self.lines.append(line)
        self.data.append(data)

    def extend(
        self, number: int, lines: Iterable[int], data: list[Any] | ByColumn, found: "TextColumn"
    ) -> None:
        """`number` is that of the first. Data by column must be all that the batch holds."""
        first, start = len(self), 0
        for end in [*sorted(found.others), len(data)]:
            texts = found.texts[start:end]
            rows = range(first + start, first + end)
            self.owners += rows if all(texts) else compress(rows, texts)
            self.texts += filter(None, texts)
            self.fields += repeat(found.field, len(self.texts) - len(self.fields))
            self._add_texts(first + end, found.others.get(end))
            start = end + 1
        self.fieldless.update(number + at for at, texts in found.others.items() if texts is None)
        self.numbers += range(number, number + len(data))
        self.lines += lines
        if isinstance(data, list) and isinstance(self.data, list):
            self.data += data
        else:
            self.data = data

    def _add_texts(self, row: int, texts: Texts) -> None:
        for name, text in texts or ():
            self.fields.append(name)
            self.texts.append(text)
            self.owners.append(row)


class TextColumn(msgspec.Struct):
    """The texts of some records, most of which have just one, in the same field."""

    field: str
    texts: list[str | None]  # None if it is blank
    others: Mapping[int, Texts] = {}  # by row: what the full rules found instead


def _at(column: Any, places: Sequence[int]) -> Any:
    if isinstance(places, range):
        return column[places.start : places.stop]
    return list(map(column.__getitem__, places))


class Collector:
    """Numbers what a reader finds, and delivers it in batches."""

    def __init__(self, source: str, deliver: Callable[[Batch], None], count: int = 0) -> None:
        """`count` records came before."""
        self.source, self.count = source, count
        self.pass_on = deliver  # for a reader of several parts, which makes its own batches
        self.chat: Chat | None = None  # of the records that come next, unless `add` is told
        self._batch = Batch()
        self._bytes = 0

    def add(self, line: int, data: Any, texts: Texts, chat: Chat | None = None) -> None:
        self.count += 1
        if chat := chat or self.chat:
            self._batch.chats[self.count] = chat
        self._batch.append(self.count, line, data, texts)
        if len(self._batch.numbers) >= BATCH_RECORDS:
            self.flush()

    def add_all(self, lines: Iterable[int], data: list[Any] | ByColumn, found: TextColumn) -> None:
        """As `add` for each of them, without a Python call for each."""
        if is_alone := isinstance(data, ByColumn):
            self.flush()
        self._batch.extend(self.count + 1, lines, data, found)
        self.count += len(data)
        if is_alone or len(self._batch) >= BATCH_RECORDS:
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

    def flush(self) -> None:
        batch, self._batch, self._bytes = self._batch, Batch(), 0
        if len(batch) > BATCH_RECORDS:
            step = ceil(len(batch) / ceil(len(batch) / BATCH_RECORDS))
            for start in range(0, len(batch), step):
                some = batch.take(slice(start, start + step))
                self.pass_on(some if start else replace(some, rejects=batch.rejects))
        elif len(batch) or batch.rejects:
            self.pass_on(batch)


def gathered(read: Callable[[Collector], object], source: str = "", count: int = 0) -> Batch:
    """All that `read` finds, as one batch. `count` records came before."""
    found: list[Batch] = []
    collector = Collector(source, found.append, count)
    read(collector)
    collector.flush()
    if len(found) == 1:
        return found[0]
    rejects = [reject for batch in found for reject in batch.rejects]
    return Batch.of(chain.from_iterable(batch.records for batch in found), rejects=rejects)
