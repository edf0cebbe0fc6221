"""The one place where a score meets its threshold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from hatefilter.records.results import ResultField
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts import fields
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.steps import STEPS, UNSCORED, Steps

Mask: TypeAlias = NDArray[np.bool_]
# Where several flag, the first is the reason: the gravest first, and the vaguest last.
REASONS = (HATE, "threat", "sexual", "insult", "obscene", "toxic")


@dataclass(frozen=True)
class Verdicts:
    """Each array and list has an entry for each record."""

    steps: dict[str, Steps]  # for hate, and for each scored harm
    flagged_for: dict[str, Mask]  # for hate, and for each harm that flags, in the order of REASONS
    flagged: Mask
    unscored: Mask
    foreign: Mask  # surely in another language; all false unless the options read languages
    values: dict[ResultField, list[Any]]  # plain Python values
    rule_hits: dict[str, Mask] = field(default_factory=dict)  # for every rule, by its name

    @property
    def clean(self) -> Mask:
        return ~self.flagged & ~self.unscored

    @property
    def rule_counts(self) -> dict[str, int]:
        return {name: int(hits.sum()) for name, hits in self.rule_hits.items()}

    def reason(self, row: int) -> str | None:
        return next((reason for reason, flags in self.flagged_for.items() if flags[row]), None)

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
            {output: steps[keep] for output, steps in self.steps.items()},
            {reason: flags[keep] for reason, flags in self.flagged_for.items()},
            self.flagged[keep],
            self.unscored[keep],
            self.foreign[keep],
            {field: list(compress(column, kept)) for field, column in self.values.items()},
            {name: hits[keep] for name, hits in self.rule_hits.items()},
        )


def reaches(steps: Steps, threshold: float) -> Mask:
    return steps / STEPS >= threshold


def decide(
    steps: Mapping[str, Steps], options: ScoringOptions, foreign: Mask | None = None
) -> Verdicts:
    """Turn the scores of hate and the harms into flags and fields. The options must be settled."""
    thresholds = options.thresholds
    flagged_for = {
        reason: reaches(steps[reason], thresholds[reason])
        for reason in sorted(thresholds, key=REASONS.index)
    }
    flagged = np.logical_or.reduce(list(flagged_for.values()))
    unscored = steps[HATE] == UNSCORED
    foreign = np.zeros_like(flagged) if foreign is None else foreign
    if options.english_only:
        # A flag stands whatever the language, or foreign padding would be a way to escape it.
        unscored |= foreign & ~flagged
        steps = {output: np.where(unscored, UNSCORED, each) for output, each in steps.items()}
    values = {
        fields.SCORE: _null_where(unscored, steps[HATE] / STEPS),
        fields.FLAG: _null_where(unscored, flagged),
    }
    if options.flag_on:
        reasons = np.select(list(flagged_for.values()), list(flagged_for), "")
        values[fields.REASON] = _null_where(~flagged, reasons)
    for harm in options.scored_harms:
        values[fields.HARM_SCORES[harm]] = _null_where(unscored, steps[harm] / STEPS)
    return Verdicts(dict(steps), flagged_for, flagged, unscored, foreign, values)


def _null_where(is_null: Mask, values: NDArray[Any]) -> list[Any]:
    column = values.astype(object)
    column[is_null] = None
    return list(column.tolist())
