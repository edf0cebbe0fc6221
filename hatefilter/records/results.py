"""Records with what a scan adds to each, in terms that any writer knows."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from hatefilter.records.batch import Batch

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
    batch: Batch
    values: Mapping[ResultField, Any]  # a list or a polars Series, with a value for each record
    read: Batch | None = None  # all that was read, where `batch` is only some of it

    def column(self, field: ResultField) -> list[Any]:
        values = self.values[field]
        return values if isinstance(values, list) else list(values.to_list())
