"""A batch's texts end to end, and the way from them back to their records."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from hatefilter.records.batch import Record
from hatefilter.records.names import Standing, standing
from hatefilter.records.text import text_of
from hatefilter.scoring.explain import Span
from hatefilter.verdicts.points import UNSCORED, Points


def bare_records(texts: Iterable[str | None]) -> list[Record]:
    """A record for each text; None, a blank text and `[deleted]` get one that stays unscored."""
    return [
        Record(number, number, None, [("text", text)] if text else [])
        for number, text in enumerate(map(text_of, texts), 1)
    ]


class BatchTexts:
    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records
        try:  # where each record has one text, as in most exports, one pass will do
            self.all = [text for record in records for ((_, text),) in (record.texts or [],)]
            self._counts = np.ones(len(records), np.int64)
        except ValueError:
            self.all = [text for record in records for _, text in record.texts or ()]
            self._counts = np.array([len(record.texts or ()) for record in records], np.int64)
        self._ends = np.cumsum(self._counts)
        self._firsts = self._ends - self._counts

    def reworded(self, texts: list[str]) -> "BatchTexts":
        """With these in the place of `all`."""
        other = copy(self)
        other.all = texts
        return other

    @property
    def have_company(self) -> NDArray[np.bool_]:
        """For each text, whether its record has another."""
        return np.repeat(self._counts > 1, self._counts)

    def highest(self, text_points: Points) -> Points:
        """For each record, the highest among its texts."""
        points, has_text = np.full(len(self._counts), UNSCORED), self._counts > 0
        points[has_text] = np.maximum.reduceat(text_points, self._firsts[has_text])
        return points

    def of_record(self, row: int) -> Iterator[tuple[int, tuple[str, str]]]:
        """Each text's place in `all`, with its field and itself."""
        fields = enumerate(self._records[row].texts or (), self._firsts[row])
        return ((at, (field, self.all[at])) for at, (field, _) in fields)

    def rows_of(self, places: Sequence[int]) -> list[int]:
        """The records of the texts at these places in `all`."""
        return list(self._ends.searchsorted(places, side="right").tolist())

    def in_field(self, row: int, field: str, spans: list[Span]) -> list[Span]:
        """Spans name their field, unless it is the comment and the record has no other text."""
        is_plain = self._counts[row] == 1 and standing(field) <= Standing.NAMED
        return spans if is_plain else [replace(span, field=field) for span in spans]
