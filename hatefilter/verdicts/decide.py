"""The one place where a score meets its threshold."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatefilter.records.results import ResultField
from hatefilter.verdicts import fields
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.steps import STEPS, UNSCORED, Steps


@dataclass(frozen=True)
class Verdicts:
    """Each array and list has an entry for each record."""

    steps: Steps
    flagged: NDArray[np.bool_]
    unscored: NDArray[np.bool_]
    values: dict[ResultField, list[Any]]  # plain Python values

    @property
    def clean(self) -> NDArray[np.bool_]:
        return ~self.flagged & ~self.unscored

    def where(self, keep: NDArray[np.bool_]) -> "Verdicts":
        kept = keep.tolist()
        values = {field: list(compress(column, kept)) for field, column in self.values.items()}
        return Verdicts(self.steps[keep], self.flagged[keep], self.unscored[keep], values)


def decide(steps: Steps, options: ScoringOptions) -> Verdicts:
    """Turn scores into flags and result fields. The options must be settled."""
    scores, unscored = steps / STEPS, steps == UNSCORED
    flagged = scores >= options.settled_threshold
    values = {
        fields.SCORE: _null_where(unscored, scores),
        fields.FLAG: _null_where(unscored, flagged),
    }
    return Verdicts(steps, flagged, unscored, values)


def _null_where(is_null: NDArray[np.bool_], values: NDArray[Any]) -> list[Any]:
    column = values.astype(object)
    column[is_null] = None
    return list(column.tolist())
