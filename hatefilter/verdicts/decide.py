"""The one place where a score meets its threshold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import polars as pl

from hatefilter.records.results import Kind, ResultField
from hatefilter.scoring.outputs import HATE
from hatefilter.text.sequences import Mask as Mask
from hatefilter.text.sequences import Rows
from hatefilter.verdicts import fields
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.points import SCALE, UNSCORED, Points

# Where several flag, the first is the reason: the gravest first, and the vaguest last. Block rules
# come before them all, since their flags stand at any threshold.
REASONS = (HATE, "threat", "sexual", "insult", "obscene", "toxic")


@dataclass(frozen=True)
class Verdicts:
    """Each array and column has an entry for each record."""

    points: dict[str, Points]  # for hate, and for each scored harm; a language may lack a harm
    flagged_for: dict[str, Mask]  # by reason, in order: block rules that matched, hate, harms
    flagged: Mask
    unscored: Mask
    foreign: Mask  # with a text in a language that was not read, flagged or not
    values: dict[ResultField, pl.Series]  # a list field's holds Python objects
    rule_hits: dict[str, Mask]  # for each rule that matched any record, by its name
    exempt: Mask  # never flagged, by an allow rule on a field

    def __getstate__(self) -> dict[str, Any]:
        """polars cannot pickle Python objects."""
        values = {
            field: column.to_list() if field.kind is Kind.LIST else column
            for field, column in self.values.items()
        }
        return vars(self) | {"values": values}

    def __setstate__(self, state: dict[str, Any]) -> None:
        values = {
            field: pl.Series(field.name, column, pl.Object) if field.kind is Kind.LIST else column
            for field, column in state["values"].items()
        }
        vars(self).update(state, values=values)

    @property
    def clean(self) -> Mask:
        return ~self.flagged & ~self.unscored

    @property
    def reasons(self) -> dict[int, str]:
        """For each flagged row."""
        rows = np.flatnonzero(self.flagged)
        return dict(zip(rows.tolist(), _first_reasons(self.flagged_for)[rows], strict=True))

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
        columns = (msgspec.to_builtins(column.to_list()) for column in self.values.values())
        return [
            {
                field.name: value
                for field, value in zip(self.values, row, strict=True)
                if value is not None or not field.omits_null
            }
            for row in zip(*columns, strict=True)
        ]

    def take(self, rows: slice | Mask | Rows | list[int]) -> "Verdicts":
        places = rows if isinstance(rows, slice) else np.arange(len(self.flagged))[rows]
        return Verdicts(
            {output: points[rows] for output, points in self.points.items()},
            {reason: flags[rows] for reason, flags in self.flagged_for.items()},
            self.flagged[rows],
            self.unscored[rows],
            self.foreign[rows],
            {field: column[places] for field, column in self.values.items()},
            {name: hits[rows] for name, hits in self.rule_hits.items()},
            self.exempt[rows],
        )


def reaches(points: Points, threshold: float) -> Mask:
    return points / SCALE >= threshold


def decide(
    points: Mapping[str, Points],
    options: ScoringOptions,
    foreign: Mask | None = None,
    rule_hits: Mapping[str, Mask] | None = None,
    lacking: Mapping[str, Mask] | None = None,
) -> Verdicts:
    """Turn scores and rules' hits into flags and fields. The options must be settled.

    `lacking` marks, by harm, the records with a language that does not offer it.
    """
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
    for harm, lacks in (lacking or {}).items():
        lacks = lacks & ~flagged_for.get(harm, np.zeros_like(lacks))
        points[harm][lacks] = UNSCORED
        if harm in thresholds:  # what could not be checked for it is not clean
            unscored |= lacks & ~flagged
    flags = pl.Series(flagged)
    if len(unknown := np.flatnonzero(unscored & ~flagged)):
        flags.scatter(unknown, None)
    values = {fields.SCORE: _scores(points[HATE], unscored), fields.FLAG: flags}
    if options.gives_reasons:
        values[fields.REASON] = _first_reasons(flagged_for)
    for harm in options.scored_harms:
        values[fields.HARM_SCORES[harm]] = _scores(points[harm], unscored)
    return Verdicts(points, flagged_for, flagged, unscored, foreign, values, hits, exempt)


def _scores(points: Points, unscored: Mask) -> pl.Series:
    scores = np.where(unscored | (points == UNSCORED), np.nan, points / SCALE)
    return pl.Series(scores, nan_to_null=True)


def _first_reasons(flagged_for: Mapping[str, Mask]) -> pl.Series:
    masks = list(flagged_for.values())
    firsts = np.argmax([*masks, np.ones_like(masks[0])], axis=0)
    return pl.Series([*flagged_for, None]).gather(firsts)
