"""The few records that the review page lists."""

import heapq
from dataclasses import dataclass, field

from hatefilter.review.scanned import Scanned


@dataclass(order=True)
class Row:
    step: int  # of the harm that it was flagged for, else of hate
    earliness: int  # of equal scores, the earlier record stays
    scanned: Scanned = field(compare=False)
    text: str = field(compare=False)
    source: str = field(compare=False)
    group: str = field(compare=False)


class Shortlist:
    """Reasons share the room evenly, so that a common one cannot crowd out a rare one.

    Near misses, which have no reason, fill what the flags leave.
    """

    def __init__(self, room: int) -> None:
        self._room = room
        self._heaps: dict[str | None, list[Row]] = {}

    def wants(self, reason: str | None, step: int) -> bool:
        heap = self._heaps.get(reason, [])
        return len(heap) < self._room or step > heap[0].step

    def add(self, row: Row) -> None:
        heap = self._heaps.setdefault(row.scanned.reason, [])
        heapq.heappush(heap, row)
        if len(heap) > self._room:
            heapq.heappop(heap)

    def rows(self) -> list[Row]:
        """The highest score first."""
        turns = [
            ((reason is not None, -place), row)
            for reason, heap in self._heaps.items()
            for place, row in enumerate(sorted(heap, reverse=True))
        ]
        return sorted((row for _, row in heapq.nlargest(self._room, turns)), reverse=True)
