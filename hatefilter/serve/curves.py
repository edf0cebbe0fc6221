"""Bring a model's scores to the scale on which Perspective's callers have set their cut-offs."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import accumulate

from hatefilter.scoring.bundle import Config
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.verdicts.points import SCALE

CUT_OFFS = {"sensitive": 0.5, "balanced": 0.7, "strict": 0.9}


class Curve:
    """Straight lines from 0 to 1, through rising pairs of a threshold and its cut-off.

    It rounds down, so a score reaches a cut-off just when it reaches that threshold. Of equal
    thresholds, the last counts.
    """

    def __init__(self, *points: tuple[float, float]) -> None:
        # A damaged or edited bundle's thresholds may fall.
        falling = accumulate((_first_step(threshold) for threshold, _ in reversed(points)), min)
        self._from = [0, *reversed([*falling]), SCALE]
        self._to = [0, *(_first_step(cut_off) for _, cut_off in points), SCALE]

    def __call__(self, score: float) -> float:
        step = round(score * SCALE)
        if not 0 < step < SCALE:
            return float(step > 0)
        end = bisect_right(self._from, step)
        start, low = self._from[end - 1], self._to[end - 1]
        return (low + (self._to[end] - low) * (step - start) // (self._from[end] - start)) / SCALE


def _first_step(threshold: float) -> int:
    return math.ceil(round(threshold * SCALE, 6))


def curves_of(config: Config, recheck: bool) -> dict[str, Curve]:
    """For each output that has modes."""
    by_output = {
        HATE: config.hate_modes(recheck),
        **{harm: config.harm_modes(harm) for harm in HARMS},
    }
    return {
        output: Curve(
            *((modes[mode].threshold, CUT_OFFS[mode]) for mode in CUT_OFFS if mode in modes)
        )
        for output, modes in by_output.items()
        if modes
    }


def curved(scores: Mapping[str, float], curves: Mapping[str, Curve]) -> dict[str, float]:
    """One text's scores, by output. A score without a curve stays as it is."""
    values = {
        output: curves[output](score) if output in curves else score
        for output, score in scores.items()
    }
    if "toxic" in values:
        # Hate and every harm count as toxic, and most callers ask for that alone.
        values["toxic"] = max(values.values())
    return values


def perspective_scores(
    config: Config, scores: Mapping[str, Iterable[float]], recheck: bool = False
) -> dict[str, list[float]]:
    """What Perspective's route serves for these columns of scores, by output."""
    curves = curves_of(config, recheck)
    rows = [
        curved(dict(zip(scores, map(float, row), strict=True)), curves)
        for row in zip(*scores.values(), strict=True)
    ]
    return {output: [row[output] for row in rows] for output in scores}
