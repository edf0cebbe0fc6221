"""`report --labels`: the share of hate among the scanned records, from the marks of audits."""

import json
import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np

from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Record
from hatefilter.review.audit.draws import WEIGHT, Draw, Fingerprint, survey_of, text_key, unfinished
from hatefilter.review.audit.survey import TELLING_MARKS, Survey
from hatefilter.review.figures import MOST_VALUES
from hatefilter.review.labels import label_of
from hatefilter.review.reading import MISSING, RecordSource, value_at
from hatefilter.review.tally import Tally
from hatefilter.terminal import warn
from hatefilter.text.sequences import Mask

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

    def add_label(self, source: RecordSource, record: Record, values: dict[str, Any]) -> None:
        value = value_at(values, self._field)
        if value is MISSING or WEIGHT.name not in values:
            return
        label = label_of(value, self._field, f"{source.name}: line {record.line}", self._positive)
        if (label is not None or value is None) and (draw := Draw.of(record, values, source.name)):
            if label is None:  # withdrawn on the page
                self._marks.pop(draw, None)
                return
            self._marks[draw] = label
            self._copies[draw.fingerprint[:2]] = {}
            self._numbers[draw.fingerprint.text].add(draw.fingerprint.number)

    def add_scanned(self, source: RecordSource, records: list[Record]) -> None:
        if not self._marks:
            return
        if not self._files or self._files[-1][1] != source.name:
            self._files.append((self._place + 1, source.name))
        for place, record in enumerate(records, self._place + 1):
            if numbers := self._numbers.get(text_key(record)):
                fingerprint = Fingerprint.of(record, fields_of(source.table, record))
                copies = self._copies.get(fingerprint[:2])
                if copies is not None and (
                    len(copies) < _MOST_COPIES or fingerprint.number in numbers
                ):
                    copies[place] = fingerprint.number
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

        scored = "FROM records WHERE points >= 0"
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
            "unscored": tally.one("count(*) FROM records WHERE points < 0"),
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
                "WHERE points >= 0 AND place IN (SELECT value FROM json_each(?))",
                json.dumps(places),
            )
        }

        def row_of(fingerprint: Fingerprint) -> Any:
            copies = self._copies[fingerprint[:2]]
            found = [place for place in copies if place in counted]
            found.sort(key=lambda place: copies[place] != fingerprint.number)
            return counted[found[0]] if found else None

        return [row_of(draw.fingerprint) for draw in draws]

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
            "place, day FROM wordings WHERE points >= 0 AND rowid > ? AND rowid <= ?",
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


class Cell(NamedTuple):
    """Records of which a sample is taken to cover all or none."""

    folder: str
    file: int
    day: str | None
    stretch: int


def overlap_factors(
    samples: Sequence[str],
    cells: Sequence[Cell | None],
    weights: Sequence[float],
    sizes: Mapping[Cell, int],
) -> list[float]:
    """For each mark, so that records which two samples cover count once. One without a cell gets 0.

    This is Hartley's multiple-frame estimator: where frames overlap, each sample gets a part of the
    weight, here in proportion to its rate of marks. Which records a frame held is told by where its
    marks lie, and by the sum of their weights.
    """
    marked: dict[str, list[Cell]] = defaultdict(list)
    frames: dict[str, float] = defaultdict(float)
    for sample, cell, weight in zip(samples, cells, weights, strict=True):
        if cell:
            marked[sample].append(cell)
            frames[sample] += weight
    rates = {sample: len(marked[sample]) / frame for sample, frame in frames.items()}
    pooled: dict[Cell, float] = defaultdict(float)
    for sample, rate in rates.items():
        for cell, part in _cover(set(marked[sample]), frames[sample], sizes).items():
            pooled[cell] += rate * part
    return [
        rates[sample] / pooled[cell] if cell else 0.0
        for sample, cell in zip(samples, cells, strict=True)
    ]


def _cover(marked: set[Cell], frame: float, sizes: Mapping[Cell, int]) -> dict[Cell, float]:
    """What the marked cells leave of the frame lies in small ones nearby, which got no mark."""
    folders, days = {cell.folder for cell in marked}, {cell.day or "" for cell in marked}
    first, last = min(days), max(days)
    nearby = [
        cell
        for cell in sizes
        if cell not in marked and cell.folder in folders and first <= (cell.day or "") <= last
    ]
    rest = max(frame - sum(sizes[cell] for cell in marked), 0)
    part = min(rest / max(sum(sizes[cell] for cell in nearby), 1), 1.0)
    return dict.fromkeys(nearby, part) | dict.fromkeys(marked, 1.0)
