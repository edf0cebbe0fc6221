"""Records with what a scan adds to each, in terms that any writer knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from hatefilter.records.batch import Record

SCORE_DECIMALS = 4


class Kind(Enum):
    """The type of a result field's values. Any value may also be None."""

    SCORE = auto()  # a float from 0 to 1, with SCORE_DECIMALS
    FLAG = auto()
    TEXT = auto()
    LIST = auto()  # of strings or structs


@dataclass(frozen=True)
class ResultField:
    name: str
    kind: Kind
    omits_null: bool = False  # in a format whose records need not all have the same fields


@dataclass(frozen=True)
class Results:
    source: str
    records: list[Record]
    values: Mapping[ResultField, list[Any]]  # one for each record
    read: Sequence[Record] = ()  # the whole batch, where `records` may be only some of it
