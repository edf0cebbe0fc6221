"""Boil any number of scanned records down to what the review page shows."""

import sqlite3
from collections import Counter
from typing import Any

import numpy as np

from hatefilter.errors import UsageError
from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Record
from hatefilter.review.reading import MISSING, Holder, group_of, value_at
from hatefilter.review.scanned import Scanned
from hatefilter.review.shortlist import Row, Shortlist
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts import fields
from hatefilter.verdicts.decide import reaches
from hatefilter.verdicts.steps import STEPS, UNSCORED

SHOWN_GROUPS = 25
MOST_LANGUAGES = 200
# The page keeps this much of a comment. A longer one is cut around its weightiest word.
SHOWN_CHARACTERS = 2000
# Memory holds this much of each; what lies past it is no longer searched for that word.
HELD_CHARACTERS = 100_000


class Digest:
    def __init__(self, by: str | None, top: int, near_miss: float) -> None:
        """Rows that were not flagged are listed only from a score of `near_miss` up."""
        self._by, self._near_miss = by, near_miss
        self.shortlist = Shortlist(top)
        self._has_group = False
        # On disk, so that millions of authors fit in bounded memory.
        self._groups = sqlite3.connect("", check_same_thread=False)
        self._groups.execute(
            "CREATE TABLE groups (name BLOB PRIMARY KEY, scored, flagged) WITHOUT ROWID"
        )
        self.histogram = np.zeros(STEPS + 1, np.int64)
        self.harm_histogram = np.zeros(STEPS + 1, np.int64)  # hate scores of what a harm flagged
        self.read = 0
        self.reasons: Counter[str] = Counter()
        self.targets: Counter[str] = Counter()
        self.languages: Counter[str] = Counter()
        self.flags_by_language: Counter[str] = Counter()
        self.lowest_flagged: dict[str, int] = {}  # by reason, in that reason's own score
        self.highest_without_hate = UNSCORED

    def add(self, source: Holder, records: list[Record]) -> None:
        parsed = [fields_of(source.table, record) for record in records]
        results = [
            Scanned.of(values, source.name, record.line)
            for values, record in zip(parsed, records, strict=True)
        ]
        steps = np.array([scanned.step for scanned in results], np.int64)
        near = reaches(steps, self._near_miss).tolist()
        counted = []
        for record, values, scanned, is_near in zip(records, parsed, results, near, strict=True):
            self.read += 1
            self._count_language(scanned)
            if scanned.step == UNSCORED:
                continue
            reason = scanned.reason
            step = scanned.harm_steps.get(reason or HATE, scanned.step)
            self._count_flag(scanned, step)
            group = ""
            if self._by:
                value = value_at(values, self._by)
                self._has_group |= value is not MISSING
                group = group_of(value)
                counted.append((group.encode("utf-8", "replace"), reason is not None))
            if (reason or is_near) and self.shortlist.wants(reason, step):
                text = "\n".join(dict.fromkeys(text for _, text in record.texts or ()))
                origin = str(values.get(fields.SOURCE.name) or f"{source.name}:{record.number}")
                self.shortlist.add(
                    Row(step, -self.read, scanned, text[:HELD_CHARACTERS], origin[:300], group)
                )
        np.add.at(self.histogram, steps[steps != UNSCORED], 1)
        self._groups.executemany(
            "INSERT INTO groups VALUES (?, 1, ?) ON CONFLICT DO UPDATE "
            "SET scored = scored + 1, flagged = flagged + excluded.flagged",
            counted,
        )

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

    def _count_flag(self, scanned: Scanned, step: int) -> None:
        if scanned.reason != HATE:
            self.highest_without_hate = max(self.highest_without_hate, scanned.step)
        if reason := scanned.reason:
            self.reasons[reason] += 1
            self.targets.update(scanned.targets)
            self.lowest_flagged[reason] = min(self.lowest_flagged.get(reason, step), step)
            self.harm_histogram[scanned.step] += reason != HATE

    def _count_language(self, scanned: Scanned) -> None:
        language = scanned.language
        if language and (language in self.languages or len(self.languages) < MOST_LANGUAGES):
            self.languages[language] += 1
            self.flags_by_language[language] += scanned.reason is not None
