"""Boil any number of scanned records down to what the review page shows."""

import heapq
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hatefilter.errors import UsageError
from hatefilter.formats.source import Source
from hatefilter.records.batch import Record
from hatefilter.review.reading import MISSING, fields_of, group_of, value_at
from hatefilter.verdicts import fields
from hatefilter.verdicts.decide import decide
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.steps import STEPS, UNSCORED

SHOWN_GROUPS = 25
# The page keeps this much of a comment. A longer one is cut around its weightiest word.
SHOWN_CHARACTERS = 2000
# Memory holds this much of each; what lies past it is no longer searched for that word.
HELD_CHARACTERS = 100_000


@dataclass(order=True)
class Row:
    step: int
    earliness: int  # of equal scores, the earlier record stays
    flag: bool = field(compare=False)
    text: str = field(compare=False)
    source: str = field(compare=False)
    group: str = field(compare=False)


class Digest:
    def __init__(self, by: str | None, top: int, near_miss: ScoringOptions) -> None:
        """Rows that were not flagged are listed only if `near_miss` would flag them."""
        self._by, self._top, self._near_miss = by, top, near_miss
        self._heap: list[Row] = []
        self._has_group = False
        # On disk, so that millions of authors fit in bounded memory.
        self._groups = sqlite3.connect("", check_same_thread=False)
        self._groups.execute(
            "CREATE TABLE groups (name BLOB PRIMARY KEY, scored, flagged) WITHOUT ROWID"
        )
        self.histogram = np.zeros(STEPS + 1, np.int64)
        self.read = self.flagged = 0
        self.lowest_flagged, self.highest_clean = STEPS + 1, -1

    def add(self, source: Source, records: list[Record]) -> None:
        parsed = [fields_of(source, record) for record in records]
        steps = [
            _step_of(values, source, record) for values, record in zip(parsed, records, strict=True)
        ]
        again = decide(np.array(steps, np.int64), self._near_miss)
        counted = []
        for record, values, step, is_near in zip(
            records, parsed, steps, again.flagged.tolist(), strict=True
        ):
            self.read += 1
            if step == UNSCORED:
                continue
            flag = str(values.get(fields.FLAG.name)).strip().lower() == "true"
            if flag:
                self.flagged += 1
                self.lowest_flagged = min(self.lowest_flagged, step)
            else:
                self.highest_clean = max(self.highest_clean, step)
            group = ""
            if self._by:
                value = value_at(values, self._by)
                self._has_group |= value is not MISSING
                group = group_of(value)
                counted.append((group.encode("utf-8", "replace"), flag))
            has_room = len(self._heap) < self._top
            if (flag or is_near) and (has_room or step > self._heap[0].step):
                text = "\n".join(dict.fromkeys(text for _, text in record.texts or ()))[
                    :HELD_CHARACTERS
                ]
                origin = str(values.get(fields.SOURCE.name) or f"{source.name}:{record.number}")
                keep: Callable[[list[Row], Row], object] = (
                    heapq.heappush if has_room else heapq.heappushpop
                )
                keep(self._heap, Row(step, -self.read, flag, text, origin[:300], group))
        np.add.at(self.histogram, again.steps[~again.unscored], 1)
        self._groups.executemany(
            "INSERT INTO groups VALUES (?, 1, ?) ON CONFLICT DO UPDATE "
            "SET scored = scored + 1, flagged = flagged + excluded.flagged",
            counted,
        )

    def rows(self) -> list[Row]:
        return sorted(self._heap, reverse=True)

    def groups(self) -> tuple[list[dict[str, Any]], int]:
        """Those with the most flags, and how many there are in all."""
        if self._by and self.histogram.any() and not self._has_group:
            raise UsageError(f"no record has the field {self._by!r}. Check the name given to --by.")
        top = self._groups.execute(
            "SELECT * FROM groups ORDER BY flagged DESC, scored DESC, name LIMIT ?", [SHOWN_GROUPS]
        )
        shown = [
            {"name": name.decode(), "scored": scored, "flagged": flagged}
            for name, scored, flagged in top
        ]
        return shown, self._groups.execute("SELECT count(*) FROM groups").fetchone()[0]


def _step_of(values: dict[str, Any], source: Source, record: Record) -> int:
    score = values.get(fields.SCORE.name, MISSING)
    if score is None or score == "":
        return UNSCORED
    try:
        if 0 <= (number := float(str(score).replace(",", "."))) <= 1:
            return round(number * STEPS)
    except ValueError:
        pass
    raise UsageError(
        f"{source.name}: line {record.line} has no valid {fields.SCORE.name}. "
        "Run `hatefilter scan` first, and give its output."
    )
