"""The one place where a score meets its threshold."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from hatefilter.records.results import ResultField
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts import fields
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.points import SCALE, UNSCORED, Points

Mask: TypeAlias = NDArray[np.bool_]
# Where several flag, the first is the reason: the gravest first, and the vaguest last. Block rules
# come before them all, since their flags stand at any threshold.
REASONS = (HATE, "threat", "sexual", "insult", "obscene", "toxic")
# By points, and so with None for UNSCORED. Taking from it makes no new object for each record.
_PRINTED_SCORES = np.array([*(np.arange(SCALE + 1) / SCALE).tolist(), None], object)


@dataclass(frozen=True)
class Verdicts:
    """Each array and list has an entry for each record."""

    points: dict[str, Points]  # for hate, and for each scored harm
    flagged_for: dict[str, Mask]  # by reason, in order: block rules that matched, hate, harms
    flagged: Mask
    unscored: Mask
    foreign: Mask  # with a text that is not English, flagged or not
    values: dict[ResultField, list[Any]]  # plain Python values
    rule_hits: dict[str, Mask]  # for each rule that matched any record, by its name
    exempt: Mask  # never flagged, by an allow rule on a field

    @property
    def clean(self) -> Mask:
        return ~self.flagged & ~self.unscored

    @property
    def rule_counts(self) -> dict[str, int]:
        return {name: int(hits.sum()) for name, hits in self.rule_hits.items()}

    @property
    def reasons(self) -> dict[int, str]:
        """For each flagged row."""
        return _first_reasons(self.flagged_for)

    def at_any_threshold(self, points: Points, output: str) -> Points:
        """Points of hate or a harm, moved to either end where no threshold changes the verdict.

        A harm is measured alone, and hate together with all else that flags.
        """
        others = [flags for reason, flags in self.flagged_for.items() if reason != HATE]
        if output == HATE and others:
            points = np.where(np.logical_or.reduce(others), SCALE, points)
        return np.where(self.exempt, UNSCORED, points)

    def as_dicts(self) -> list[dict[str, Any]]:
        """Each record's result fields, as its JSON has them."""
        columns = map(msgspec.to_builtins, self.values.values())
        return [
            {
                field.name: value
                for field, value in zip(self.values, row, strict=True)
                if value is not None or not field.omits_null
            }
            for row in zip(*columns, strict=True)
        ]

    def where(self, keep: Mask) -> "Verdicts":
        kept = keep.tolist()
        return Verdicts(
            {output: points[keep] for output, points in self.points.items()},
            {reason: flags[keep] for reason, flags in self.flagged_for.items()},
            self.flagged[keep],
            self.unscored[keep],
            self.foreign[keep],
            {field: list(compress(column, kept)) for field, column in self.values.items()},
            {name: hits[keep] for name, hits in self.rule_hits.items()},
            self.exempt[keep],
        )


def reaches(points: Points, threshold: float) -> Mask:
    return points / SCALE >= threshold


def decide(
    points: Mapping[str, Points],
    options: ScoringOptions,
    foreign: Mask | None = None,
    rule_hits: Mapping[str, Mask] | None = None,
) -> Verdicts:
    """Turn scores and rules' hits into flags and fields. The options must be settled."""
    thresholds, hits = options.thresholds, dict(rule_hits or {})
    unscored = points[HATE] == UNSCORED
    flagged_for, exempt = {}, np.zeros_like(unscored)
    for rule in options.rules:
        if rule.name in hits and rule.blocks:
            flagged_for[rule.reason] = hits[rule.name]
        elif rule.name in hits and rule.field is not None:
            exempt |= hits[rule.name]
    for reason in sorted(thresholds, key=REASONS.index):
        flagged_for[reason] = reaches(points[reason], thresholds[reason])
    flagged_for = {reason: flags & ~exempt for reason, flags in flagged_for.items()}
    flagged = np.logical_or.reduce(list(flagged_for.values()))
    foreign = np.zeros_like(flagged) if foreign is None else foreign
    # A flag stands whatever the language, or foreign padding would be a way to escape it.
    unscored |= foreign & ~flagged
    points = {output: np.where(unscored, UNSCORED, each) for output, each in points.items()}
    flags = flagged.tolist()
    for row in np.flatnonzero(unscored & ~flagged).tolist():
        flags[row] = None
    values = {fields.SCORE: _PRINTED_SCORES[points[HATE]].tolist(), fields.FLAG: flags}
    if options.gives_reasons:
        values[fields.REASON] = list(map(_first_reasons(flagged_for).get, range(len(flags))))
    for harm in options.scored_harms:
        values[fields.HARM_SCORES[harm]] = _PRINTED_SCORES[points[harm]].tolist()
    return Verdicts(points, flagged_for, flagged, unscored, foreign, values, hits, exempt)


def _first_reasons(flagged_for: Mapping[str, Mask]) -> dict[int, str]:
    return {
        row: reason
        for reason, flags in reversed(list(flagged_for.items()))
        for row in np.flatnonzero(flags).tolist()
    }
