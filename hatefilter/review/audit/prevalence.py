"""`report --labels`: the share of hate among the scanned records, from the marks of audits."""

import json
import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Record
from hatefilter.review.audit.design import TELLING_MARKS
from hatefilter.review.audit.draws import WEIGHT, Draw, Origin, survey_of, text_key, unfinished
from hatefilter.review.audit.overlap import Cell, overlap_factors
from hatefilter.review.audit.survey import Mask, Survey
from hatefilter.review.figures import MOST_VALUES
from hatefilter.review.labels import label_of
from hatefilter.review.reading import MISSING, Holder, value_at
from hatefilter.review.tally import Tally
from hatefilter.terminal import warn

ESTIMATOR = "Hájek ratio estimator over a stratified sample, with a Wilson interval"
_MOST_COPIES = 64
_UNDATED_STRETCHES = 32
_ROWS_AT_ONCE = 50_000


class Audits:
    """Give it the labels, then the scanned records, and then ask for the `prevalence`."""

    def __init__(self, label_field: str, positive: Sequence[str]) -> None:
        self._field, self._positive = label_field, positive
        self._marks: dict[Draw, bool] = {}
        # For each marked text and id: the places of the records that have them, with their numbers.
        self._copies: dict[tuple[str, str], dict[int, int]] = {}
        self._numbers: dict[str, set[int]] = defaultdict(set)
        self._files: list[tuple[int, str]] = []  # with the place of each one's first record
        self._place = 0

    def add_labels(self, source: Holder, records: list[Record]) -> None:
        for record in records:
            values = fields_of(source.table, record)
            value = value_at(values, self._field)
            if value is MISSING or WEIGHT.name not in values:
                continue
            label = label_of(
                value, self._field, f"{source.name}: line {record.line}", self._positive
            )
            if (label is not None or value is None) and (
                draw := Draw.of(record, values, source.name)
            ):
                if label is None:  # withdrawn on the page
                    self._marks.pop(draw, None)
                    continue
                self._marks[draw] = label
                self._copies[draw.origin[:2]] = {}
                self._numbers[draw.origin.text].add(draw.origin.number)

    def add_scanned(self, source: Holder, records: list[Record]) -> None:
        if not self._marks:
            return
        if not self._files or self._files[-1][1] != source.name:
            self._files.append((self._place + 1, source.name))
        for place, record in enumerate(records, self._place + 1):
            if numbers := self._numbers.get(text_key(record)):
                origin = Origin.of(record, fields_of(source.table, record))
                copies = self._copies.get(origin[:2])
                if copies is not None and (len(copies) < _MOST_COPIES or origin.number in numbers):
                    copies[place] = origin.number
        self._place += len(records)

    def prevalence(self, tally: Tally, by: Sequence[str]) -> dict[str, Any] | None:
        """None without an audit of these records."""
        left_out = unfinished(list(self._marks))
        draws = [draw for draw in self._marks if draw.sample not in left_out]
        rows = self._rows_of(draws, tally)
        is_here = np.array([row is not None for row in rows], bool)
        if not is_here.any():
            if draws:
                warn("no audit mark is on a scored record of these scans, so nothing is estimated.")
            return None
        hateful = np.array([self._marks[draw] for draw in draws])
        survey = self._pooled(draws, rows, tally)

        def table(sizes: dict[str, int], values: list[str | None]) -> dict[str, Any]:
            column = np.array(values, object)
            return {
                name: _figures(survey, hateful, column == name, size)
                for name, size in sizes.items()
            }

        scored = "FROM records WHERE step >= 0"
        weeks: Counter[str] = Counter()
        for day, count in tally.select(f"day, count(*) {scored} AND day NOT NULL GROUP BY 1"):
            weeks[_week(day)] += count
        tables = {}
        for at, (field, column) in enumerate(zip(by, tally.groups, strict=True), 2):
            values = [row and row[at] for row in rows]
            sizes = tally.select(
                f"{column}, count(*) {scored} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?", MOST_VALUES
            )
            tables[field] = table(dict(sizes), values)
        records = tally.one(f"count(*) {scored}")
        return {
            **_figures(survey, hateful, is_here, records, least=1),
            "covered": min(records, round(float(survey.weights[is_here].sum()))),
            "unscored": tally.one("count(*) FROM records WHERE step < 0"),
            "samples": len({draw.sample for draw, row in zip(draws, rows, strict=True) if row}),
            "marks_left_out": len(self._marks) - int(is_here.sum()),
            "estimator": ESTIMATOR,
            "by": tables,
            "weeks": table(
                dict(sorted(weeks.items())), [row and row[1] and _week(row[1]) for row in rows]
            ),
        }

    def _rows_of(self, draws: Sequence[Draw], tally: Tally) -> list[Any]:
        """The place, day and groups of each mark's record; None if it is not here, or unscored."""
        places = [place for copies in self._copies.values() for place in copies]
        counted = {
            row[0]: row
            for row in tally.select(
                f"{', '.join(['place', 'day', *tally.groups])} FROM wordings "
                "WHERE step >= 0 AND place IN (SELECT value FROM json_each(?))",
                json.dumps(places),
            )
        }

        def row_of(origin: Origin) -> Any:
            copies = self._copies[origin[:2]]
            found = [place for place in copies if place in counted]
            found.sort(key=lambda place: copies[place] != origin.number)
            return counted[found[0]] if found else None

        return [row_of(draw.origin) for draw in draws]

    def _pooled(self, draws: Sequence[Draw], rows: Sequence[Any], tally: Tally) -> Survey:
        survey = survey_of(draws)
        if len({draw.sample for draw in draws}) == 1:
            return survey
        starts = [start for start, _ in self._files]

        def cell(place: int, day: str | None) -> tuple[int, str | None, int]:
            # A file without dates may have grown between two audits.
            stretch = 0 if day else place * _UNDATED_STRETCHES // self._place
            return bisect_right(starts, place) - 1, day, stretch

        def named(file: int, day: str | None, stretch: int) -> Cell:
            return Cell(os.path.dirname(self._files[file][1]), file, day, stretch)

        sizes = Counter(cell(*row) for row in _places_and_days(tally))
        factors = overlap_factors(
            [draw.sample for draw in draws],
            [row and named(*cell(*row[:2])) for row in rows],
            survey.weights.tolist(),
            {named(*each): size for each, size in sizes.items()},
        )
        return replace(survey, weights=survey.weights * factors)


def _places_and_days(tally: Tally) -> Iterator[tuple[int, str | None]]:
    for start in range(0, tally.one("max(rowid) FROM wordings"), _ROWS_AT_ONCE):
        yield from tally.select(
            "place, day FROM wordings WHERE step >= 0 AND rowid > ? AND rowid <= ?",
            start,
            start + _ROWS_AT_ONCE,
        )


def _figures(
    survey: Survey, hateful: Mask, among: Mask, records: int, least: int = TELLING_MARKS
) -> dict[str, Any]:
    marks = int(among.sum())
    is_all_read = marks >= records and not survey.unread[among].any()
    too_few = marks < least and not is_all_read
    share = (None,) * 3 if too_few else survey.share(hateful, among)
    return {
        **dict(zip(("estimate", "low", "high"), share, strict=True)),
        "too_few_marks": too_few,
        "marks": marks,
        "hateful": int((hateful & among).sum()),
        "records": records,
    }


def _week(day: str) -> str:
    """By its Monday."""
    at = date.fromisoformat(day)
    return (at - timedelta(at.weekday())).isoformat()
