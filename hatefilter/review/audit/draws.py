"""What a drawn record carries, and the weights of those that were marked."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from hatefilter.errors import UsageError
from hatefilter.records.batch import Record
from hatefilter.records.platforms import AboutFields
from hatefilter.records.results import Kind, ResultField
from hatefilter.review.audit.survey import Survey
from hatefilter.review.reading import about_record, plain_text, short_hash, text_in
from hatefilter.terminal import warn

WEIGHT = ResultField("sample_weight", Kind.SCORE)  # a number, printed as scores are
DRAW = ResultField("sample_draw", Kind.TEXT)

_DRAW = re.compile(r"(s\w+)/(\d{1,15})/(\d{1,15})/([1-9]\d{0,14})/(\w+)/(\w+)/(\d{1,15})", re.ASCII)
_KEYED_CHARACTERS = 1000
# Only a very small `--by` value has a stratum of fewer draws, and one skipped comment may empty it.
_SPARED_DRAWS, _SPARED_SHARE = 10, 0.05


class Fingerprint(NamedTuple):
    """Finds the scanned record again, whatever a spreadsheet has done to its copy."""

    text: str
    about: str
    number: int  # within its file, which tells records apart that are otherwise alike

    @classmethod
    def of(cls, record: Record, values: dict[str, Any]) -> "Fingerprint":
        known = about_record(values, AboutFields())
        return cls(text_key(record), short_hash(known.id or repr(known[1:3]), 3), record.number)


class Draw(NamedTuple):
    weight: float
    sample: str
    sample_size: int  # 0 for a label with a weight alone, as is `stratum_size`
    stratum: float
    stratum_size: int
    fingerprint: Fingerprint

    def __str__(self) -> str:
        return "/".join(map(str, (*self[1:-1], *self.fingerprint)))

    @classmethod
    def of(cls, record: Record, values: dict[str, Any], source: str) -> "Draw | None":
        """None for a record without a weight."""
        if not (written := _cell(values, WEIGHT)):
            return None
        weight, where = math.nan, f"{source}: line {record.line}"
        with suppress(ValueError):
            weight = float(written.replace(",", "."))
        if not 0 < weight < math.inf:
            raise UsageError(
                f"{where}: {WEIGHT.name} is not a number above 0. "
                "Leave it as `hatefilter sample` wrote it."
            )
        if not (written := _cell(values, DRAW)):
            return cls(weight, source, 0, weight, 0, Fingerprint.of(record, values))
        if not (match := _DRAW.fullmatch(written)):
            raise UsageError(
                f"{where}: {DRAW.name} was changed. Leave it as `hatefilter sample` wrote it."
            )
        fingerprint = Fingerprint(match[5], match[6], int(match[7]))
        return cls(weight, match[1], int(match[2]), int(match[3]), int(match[4]), fingerprint)


def text_key(record: Record) -> str:
    """With any context, since what counts as that depends on the records around it."""
    texts = record.with_context or record.texts
    text = text_in(Record(0, 0, None, texts))
    return short_hash(plain_text(text[: 2 * _KEYED_CHARACTERS])[:_KEYED_CHARACTERS], 4)


def unfinished(marked: Sequence[Draw]) -> set[str]:
    """The samples with a stratum of which nothing is marked, and so nothing known. It warns."""
    reached: Counter[str] = Counter()
    for draw in {(draw.sample, draw.stratum): draw for draw in marked}.values():
        reached[draw.sample] += round(draw.stratum_size / draw.weight)
    marks, found = Counter(draw.sample for draw in marked), set()
    for sample, size in {draw.sample: draw.sample_size for draw in marked}.items():
        if size - reached[sample] > min(_SPARED_DRAWS, _SPARED_SHARE * size):
            found.add(sample)
            warn(
                f"an audit sample is left out: its {marks[sample]:,} mark(s), of {size:,} drawn, "
                "do not yet reach every range of scores. Mark more, in the order given."
            )
    return found


def survey_of(marked: Sequence[Draw]) -> Survey:
    """The marked records of a stratum stand for its unmarked ones too."""
    numbers: dict[tuple[str, float], int] = {}
    strata = np.array(
        [numbers.setdefault((draw.sample, draw.stratum), len(numbers)) for draw in marked], np.int64
    )
    sizes = np.array([draw.stratum_size for draw in marked], float)
    given = np.array([draw.weight for draw in marked], float)
    weights = np.where(sizes > 0, sizes / np.bincount(strata)[strata], given)
    return Survey(weights, strata, np.maximum(1 - 1 / weights, 0))


def _cell(values: dict[str, Any], field: ResultField) -> str:
    value = values.get(field.name)
    return "" if value is None else str(value).strip()
