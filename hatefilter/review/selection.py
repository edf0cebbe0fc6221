"""Which of the labels given to `eval` or `calibrate` count, and for how many records each."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from hatefilter.errors import UsageError
from hatefilter.review.audit.draws import Draw, survey_of, unfinished
from hatefilter.review.audit.survey import Mask, Survey
from hatefilter.review.labels import Labelled

AUDIT, RANDOM, FLAGS = "audit", "random", "flags"


class Provenance(NamedTuple):
    """How a record came to be labelled."""

    source: str
    draw: Draw | None
    key: object
    is_from_queue: bool
    was_flagged: bool
    is_withdrawn: bool

    @classmethod
    def of(cls, source: str, row: Labelled) -> "Provenance":
        return cls(source, row.draw, row.key, row.is_from_queue, row.was_flagged, row.is_withdrawn)


class Selection(NamedTuple):
    basis: str
    counted: Mask
    survey: Survey | None  # of those counted


def latest(rows: Sequence[Provenance]) -> Mask:
    """Of a mark that two downloads hold, the later, unless that withdraws it."""
    last = {row.key: at for at, row in enumerate(rows)}
    return np.array(
        [
            not row.key or (last[row.key] == at and not row.is_withdrawn)
            for at, row in enumerate(rows)
        ],
        bool,
    )


def select(rows: Sequence[Provenance], is_latest: Mask, is_scored: Mask) -> Selection:
    """An audit, or else a plain sample, or else flags. Pooled, they would stand for nothing."""
    left_out = unfinished([row.draw for row in compress(rows, is_latest) if row.draw])
    is_drawn = np.array([row.draw is not None for row in rows], bool)
    audited = is_latest & [bool(row.draw and row.draw.sample not in left_out) for row in rows]
    if (audited & is_scored).any():
        survey = survey_of([row.draw for row in compress(rows, audited) if row.draw])
        kept = is_scored[audited]
        # The figures are wanted for the comments to come, of which none is read.
        survey = Survey(survey.weights[kept], survey.strata[kept], np.ones(kept.sum()))
        return Selection(AUDIT, audited & is_scored, survey)
    usable = is_latest & is_scored & ~is_drawn
    if not usable.any():
        raise UsageError("too few records are marked to measure anything. Mark more.")
    with_unflagged = {row.source for row in rows if not row.was_flagged}
    is_random = usable & [not row.is_from_queue and row.source in with_unflagged for row in rows]
    return Selection(RANDOM, is_random, None) if is_random.any() else Selection(FLAGS, usable, None)
