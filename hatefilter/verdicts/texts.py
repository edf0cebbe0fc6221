"""A batch's texts end to end, and the way from them back to their records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from hatefilter.records.batch import Record
from hatefilter.records.text import text_of
from hatefilter.scoring.explain import Span
from hatefilter.verdicts.steps import UNSCORED, Steps

Texts: TypeAlias = Sequence[tuple[str, str]]


def bare_records(texts: Iterable[str | None]) -> list[Record]:
    """A record for each text; None, a blank text and `[deleted]` get one that stays unscored."""
    return [
        Record(number, number, None, [("text", text)] if text else [])
        for number, text in enumerate(map(text_of, texts), 1)
    ]


class BatchTexts:
    def __init__(self, by_record: list[Texts]) -> None:
        self.by_record = by_record
        self.all = [text for texts in by_record for _, text in texts]
        self._counts = np.fromiter(map(len, by_record), np.int64, len(by_record))
        self._ends = np.cumsum(self._counts)
        self._firsts = self._ends - self._counts

    @classmethod
    def of(cls, records: Sequence[Record]) -> "BatchTexts":
        return cls([record.texts or () for record in records])

    def with_changed(self, changes: Mapping[int, str]) -> "BatchTexts":
        """`changes` go by the places in `all`."""
        if not changes:
            return self
        by_record = list(self.by_record)
        for row in set(self.rows_of(list(changes))):
            by_record[row] = [
                (field, changes.get(at, text)) for at, (field, text) in self.of_record(row)
            ]
        return BatchTexts(by_record)

    def highest(self, text_steps: Steps) -> Steps:
        """For each record, the highest among its texts."""
        steps, has_text = np.full(len(self._counts), UNSCORED), self._counts > 0
        steps[has_text] = np.maximum.reduceat(text_steps, self._firsts[has_text])
        return steps

    def of_record(self, row: int) -> Iterator[tuple[int, tuple[str, str]]]:
        """Each text's place in `all`, with its field and itself."""
        return enumerate(self.by_record[row], self._firsts[row])

    def rows_of(self, places: Sequence[int]) -> list[int]:
        """The records of the texts at these places in `all`."""
        return list(self._ends.searchsorted(places, side="right").tolist())

    def in_field(self, row: int, field: str, spans: list[Span]) -> list[Span]:
        """Where a record has several texts, its spans name theirs."""
        has_several = len(self.by_record[row]) > 1
        return [replace(span, field=field) for span in spans] if has_several else spans
