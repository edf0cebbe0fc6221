"""A batch's texts end to end, and the way from them back to their records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from msgspec.structs import replace

from hatefilter.records import names
from hatefilter.records.batch import Batch
from hatefilter.records.prose import is_name
from hatefilter.records.shapes import is_label
from hatefilter.records.text import text_of
from hatefilter.scoring.explain import Span
from hatefilter.series import series_of
from hatefilter.text.sequences import Mask, Rows
from hatefilter.verdicts.points import UNSCORED, Points

_FOR_NAMES = ("time", "date", "city", "town", "place", "location", "country")


@dataclass(frozen=True)
class BatchTexts:
    values: pl.Series
    fields: Sequence[str]  # of each text
    owners: Rows  # each text's record, ascending; a record may have none, or several
    count: int  # of records

    @classmethod
    def of_batch(cls, batch: Batch) -> Self:
        return cls(
            series_of(batch.texts), batch.fields, np.array(batch.owners, np.intp), len(batch)
        )

    @classmethod
    def of_strings(cls, strings: Iterable[str | None]) -> Self:
        """A record for each; None, a blank text and `[deleted]` get one that stays unscored."""
        found = list(map(text_of, strings))
        values, owners = list(filter(None, found)), np.flatnonzero(list(map(bool, found)))
        return cls(series_of(values), ["text"] * len(values), owners, len(found))

    def highest(self, text_points: Points) -> Points:
        """For each record, the highest among its texts."""
        points = np.full(self.count, UNSCORED)
        firsts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        points[self.owners[firsts]] = np.maximum.reduceat(text_points, firsts)
        return points

    def any(self, of_texts: Mask) -> Mask:
        """For each record, whether it holds for one of its texts."""
        return np.bincount(self.owners[of_texts], minlength=self.count) > 0

    def places_of(self, row: int) -> range:
        """Where a record's texts are."""
        return range(*self.owners.searchsorted([row, row + 1]))

    def in_field(self, place: int, spans: list[Span]) -> list[Span]:
        """Spans name their field, unless it is the comment and the record has no other text."""
        field, is_alone = self.fields[place], len(self.places_of(self.owners[place])) == 1
        if is_alone and names.standing(field) <= names.Standing.NAMED:
            return spans
        return [replace(span, field=field) for span in spans]

    def without_names(self, are_foreign: Mask) -> Mask:
        """A name or a time beside a comment is in no language."""
        kept, have_company = are_foreign.copy(), np.bincount(self.owners)[self.owners] > 1
        for row in set(self.owners[are_foreign & have_company].tolist()):
            places = self.places_of(row)
            labels = [at for at in places if _is_name(self.fields[at], self.values[at])]
            if len(labels) < len(places):
                kept[labels] = False
        return kept


def _is_name(field: str, text: str) -> bool:
    key = field.rpartition(".")[2]
    is_for_one = is_label(key) or names.may_name_writer(key) or names.simplify(key) in _FOR_NAMES
    return names.standing(field) > names.Standing.NAMED and is_name(text, is_for_one)
