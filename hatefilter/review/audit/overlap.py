"""Pool samples whose frames overlap, so that records which two of them cover count once.

This is the multiple-frame estimator of Hartley: where frames overlap, each sample gets a part of
the weight, here in proportion to its rate of marks. Which records a frame held is told by where
its marks lie, and by the sum of their weights.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple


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
    """For each mark. One without a cell is on no record here."""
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
