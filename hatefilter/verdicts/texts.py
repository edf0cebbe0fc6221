"""A batch's texts end to end, and the way from them back to their records."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hatefilter.records.batch import Record
from hatefilter.records.text import text_of
from hatefilter.verdicts.steps import UNSCORED, Steps


def bare_records(texts: Iterable[str | None]) -> list[Record]:
    """A record for each text; None, a blank text and `[deleted]` get one that stays unscored."""
    return [
        Record(number, number, None, [("text", text)] if text else [])
        for number, text in enumerate(map(text_of, texts), 1)
    ]


class BatchTexts:
    def __init__(self, records: Sequence[Record]) -> None:
        self.by_record = [record.texts or () for record in records]
        self.all = [text for texts in self.by_record for _, text in texts]
        self._counts = np.fromiter(map(len, self.by_record), np.int64, len(records))
        self._firsts = np.cumsum(self._counts) - self._counts

    def highest(self, text_steps: Steps) -> Steps:
        """For each record, the highest among its texts."""
        steps, has_text = np.full(len(self._counts), UNSCORED), self._counts > 0
        steps[has_text] = np.maximum.reduceat(text_steps, self._firsts[has_text])
        return steps

    def of_record(self, row: int) -> Iterator[tuple[int, tuple[str, str]]]:
        """Each text's place in `all`, with its field and itself."""
        return enumerate(self.by_record[row], self._firsts[row])
