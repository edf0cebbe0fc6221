"""Estimate from a sample how many of each input's records are in another language."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatefilter.records.batch import Record
from hatefilter.scan.summary import InputReport
from hatefilter.verdicts.languages import Languages, are_foreign

# The sample holds all of an input's first records. After them it thins out, with each doubling of
# the records' numbers, from one in FIRST_STRIDE to one in LAST_STRIDE.
COUNTED_RECORDS = 1024
FIRST_STRIDE, LAST_STRIDE = 8, 256
SAMPLED_CHARACTERS = 2000
# A call to the detector has a fixed cost, so samples wait for those of later batches and inputs.
WAITING_RECORDS = 1024
# Among many small inputs, each is counted only if one of a few of its records is foreign.
MANY_INPUTS, PROBED_RECORDS = 16, 10
_SCATTER = 2_654_435_761


class _Sampled(NamedTuple):
    source: str
    weight: int
    texts: list[tuple[str, str]]


class LanguageCensus:
    """Safe to share between threads."""

    def __init__(self, languages: Languages) -> None:
        self._languages = languages
        self._lock = threading.Lock()
        self._waiting: list[_Sampled] = []
        self._asked: Counter[str] = Counter()
        self._foreign: Counter[str] = Counter()

    def sample(self, batches: Sequence[tuple[str, Sequence[Record]]]) -> None:
        """Each is given with its input's name."""
        are_suspect = self._probe(batches) if len(batches) >= MANY_INPUTS else [True] * len(batches)
        for (source, records), is_suspect in zip(batches, are_suspect, strict=True):
            if is_suspect:
                self._sample(source, records)
            else:
                with self._lock:
                    self._asked[source] += len(records)

    def _probe(self, batches: Sequence[tuple[str, Sequence[Record]]]) -> list[bool]:
        probes = [records[:: len(records) // PROBED_RECORDS or 1] for _, records in batches]
        texts = [_beginnings(record) for records in probes for record in records]
        foreign = iter(are_foreign(self._languages.of(texts)).tolist())
        return [sum(islice(foreign, len(records))) > 0 for records in probes]

    def _sample(self, source: str, records: Sequence[Record]) -> None:
        """It goes by the records' numbers, so it is the same however an input is batched."""
        weights = sample_weights(np.array([record.number for record in records], np.int64))
        sampled = [
            _Sampled(source, int(weights[row]), texts)
            for row in np.flatnonzero(weights).tolist()
            if (texts := _beginnings(records[row]))
        ]
        with self._lock:
            self._waiting += sampled
            is_due = len(self._waiting) >= WAITING_RECORDS
        if is_due:
            self._count()

    def fill_in(self, reports: Iterable[InputReport]) -> None:
        """Set `other_language` for the inputs that were sampled."""
        self._count()
        with self._lock:
            for report in reports:
                if asked := self._asked[report.path]:
                    report.other_language = round(
                        report.scored * self._foreign[report.path] / asked
                    )

    def _count(self) -> None:
        with self._lock:
            sampled, self._waiting = self._waiting, []
        foreign = are_foreign(self._languages.of([each.texts for each in sampled])).tolist()
        with self._lock:
            for each, is_foreign in zip(sampled, foreign, strict=True):
                self._asked[each.source] += each.weight
                self._foreign[each.source] += each.weight * is_foreign


def _beginnings(record: Record) -> list[tuple[str, str]]:
    return [(field, text[:SAMPLED_CHARACTERS]) for field, text in record.texts or ()]


def sample_weights(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many records each stands for; 0 for those outside the sample."""
    places = numbers - 1
    doublings = np.frexp(places // COUNTED_RECORDS)[1].astype(np.int64)
    strides = np.where(doublings, np.minimum(FIRST_STRIDE // 2 << doublings, LAST_STRIDE), 1)
    # The place taken differs from stride to stride, or a regular pattern could hide from it.
    taken = (places // strides * _SCATTER % 2**32) * strides >> 32
    return np.where(places % strides == taken, strides, 0)
