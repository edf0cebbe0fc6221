"""A batch of records with what the scan adds to each."""

from dataclasses import dataclass
from typing import Any

from hatefilter.records.batch import Record
from hatefilter.verdicts import fields

# Scores travel as whole ten-thousandths, so that the flag always agrees with the printed score.
STEPS = 10_000
UNSCORED = -1


@dataclass(frozen=True)
class ResultColumns:
    threshold: float
    source: bool = False
    spans: bool = False

    @property
    def names(self) -> list[str]:
        return [
            fields.SCORE,
            fields.FLAG,
            *[fields.SOURCE] * self.source,
            *[fields.SPANS] * self.spans,
        ]

    def score_and_flag(self, null: str) -> list[tuple[str, str]]:
        """As printed, for every step; the last entry, at index UNSCORED, is for no score."""
        scores = [step / STEPS for step in range(STEPS + 1)]
        return [
            *((f"{score:.4f}", "true" if score >= self.threshold else "false") for score in scores),
            (null, null),
        ]


@dataclass(frozen=True)
class Results:
    source: str
    records: list[Record]
    steps: list[int]
    spans: dict[int, list[Any]]  # by record number

    def origin(self, record: Record) -> str:
        return f"{self.source}:{record.number}"
