"""Go through inputs for their fields, as `scan` would read them."""

import hashlib
import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, TypeVar

from hatefilter.errors import InputError, NoTextFieldError, UsageError
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.source import Source
from hatefilter.formats.tables.columns import spellings
from hatefilter.records.batch import Batch, Part, Record
from hatefilter.records.names import Standing, standing
from hatefilter.records.paths import follow
from hatefilter.records.platforms import About, AboutFields, about
from hatefilter.scan.batching import through_batches
from hatefilter.scan.inputs import Input, list_inputs
from hatefilter.scan.observer import RejectNamer
from hatefilter.scan.summary import InputReport, TextSearch

Done = TypeVar("Done")
RecordSource = Source | Part  # gives its records their name and table
Consumer = Callable[[RecordSource, list[Record]], None]
MISSING = object()
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@\t\r])", re.MULTILINE)


class InputReader:
    def __init__(self, names: Sequence[str], options: ReadOptions) -> None:
        self._inputs = _in_order_of_saving(list_inputs(names))
        self._options = options
        self.rejects = RejectNamer()
        self.description = ", ".join(names)

    def each(
        self,
        work: Callable[[RecordSource, list[Record]], Done],
        threads: int = 1,
        is_slow: bool = False,
    ) -> Iterator[Done]:
        """`work`'s result for each batch of records, in order."""
        for item in self._inputs:
            report = InputReport(path=item.path)
            try:
                if source := item.open(self._options, report):
                    yield from self._through(source, work, threads, is_slow, report)
            except InputError as error:
                kind = UsageError if isinstance(error, NoTextFieldError) else InputError
                raise kind(f"{item.path}: {error}") from error

    def feed(self, *consumers: Consumer) -> None:
        """Gives each batch to all of them, in one pass."""

        def give(source: RecordSource, records: list[Record]) -> None:
            for consume in consumers:
                consume(source, records)

        deque(self.each(give), maxlen=0)

    def _through(
        self,
        source: Source,
        work: Callable[[RecordSource, list[Record]], Done],
        threads: int,
        is_slow: bool,
        report: InputReport,
    ) -> Iterator[Done]:
        def work_on(batch: Batch) -> tuple[Batch, Done]:
            return batch, work(batch.part or source, batch.records)

        search = TextSearch()
        for batch, done in through_batches(source, work_on, threads, is_slow):
            self.rejects.name(batch.rejects)
            report.read += len(batch.records) + len(batch.rejects)
            report.malformed += len(batch.rejects)
            search.add(TextSearch.of(batch, (batch.part or source).table))
            yield done
        report.check_usable(search, self._options.text_fields)


def _in_order_of_saving(inputs: list[Input]) -> list[Input]:
    """A browser saves `labels.jsonl` and then `labels (1).jsonl`, which sorts before it."""

    def by_stem(item: Input) -> list[str]:
        stem = os.path.splitext(item.relative.name)[0]
        return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", stem)]

    runs = groupby(inputs, lambda item: item.from_folder and os.path.dirname(item.path))
    return [item for folder, run in runs for item in (sorted(run, key=by_stem) if folder else run)]


def value_at(fields: dict[str, Any], name: str) -> Any:
    """By column or dotted path; MISSING where the record has no such field."""
    return (
        fields[name]
        if name in fields
        else next((value for _, value in follow(fields, name)), MISSING)
    )


def group_of(value: object) -> str:
    """A `--by` value as the name of its group."""
    return "(none)" if value is MISSING or value in (None, "") else str(value)[:200]


def unguarded(text: str) -> str:
    """Without the ' that a scan puts before a CSV cell that looks like a formula."""
    return _FORMULA_GUARD.sub("", text) if text.startswith("'") or "\n'" in text else text


def plain_text(text: str) -> str:
    """A spreadsheet may change line ends and trim cells."""
    return " ".join(unguarded(text).split())


def short_hash(text: str, size: int) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=size).hexdigest()


def about_record(fields: dict[str, Any], chosen: AboutFields) -> About:
    """The same for a record's JSON and its CSV."""
    id_, author, time, link = about(fields, chosen)
    return About(id_ and unguarded(id_), author and unguarded(author), time, link)


def fields_in(record: Record) -> list[tuple[str, int]]:
    """The field and the length of each text in `text_in`; none where the comment is all."""
    texts = record.texts or []
    if len({field for field, _ in texts}) == 1 and standing(texts[0][0]) <= Standing.NAMED:
        return []
    fields = {text: field for field, text in texts}
    return [(field, len(text)) for text, field in fields.items()]


def written_text(record: Record) -> str:
    """As `text_in`, without the second reading that a table's cell gets for its backslashes."""
    if "\\" not in (joined := text_in(record)):
        return joined
    texts = [text for _, text in record.texts or ()]
    unescaped = {each for text in texts for each in spellings(text)[1:]}
    return "\n".join(dict.fromkeys(text for text in texts if text not in unescaped))


def text_in(record: Record) -> str:
    """All that was scored, with a text that two fields repeat given once."""
    texts = record.texts or ()
    return texts[0][1] if len(texts) == 1 else "\n".join(dict.fromkeys(text for _, text in texts))
