"""Results as text, and JSON's numbers as floats."""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

from hatefilter.formats.json.raw import to_json
from hatefilter.records.results import SCORE_DECIMALS, Kind

Printed = TypeVar("Printed")


def as_json(kind: Kind, value: Any) -> bytes:
    """A score keeps its trailing zeros."""
    if kind is Kind.SCORE and value is not None:
        return b"%.*f" % (SCORE_DECIMALS, value)
    return to_json(value)


def as_text(kind: Kind, value: Any) -> str:
    if value is None:
        return ""
    return str(value) if kind is Kind.TEXT else as_json(kind, value).decode()


def remembering(kind: Kind, printer: Callable[[Any], Printed]) -> Callable[[Any], Printed]:
    """Scores and flags have few values, so each is printed only once."""
    return cache(printer) if kind in (Kind.SCORE, Kind.FLAG) else printer


EXACT_IN_A_FLOAT = 15  # digits


def fits_a_float(number: bytes) -> bool:
    """Whether the nearest float, printed with as many digits or with the fewest, is the same."""
    if len(number) <= EXACT_IN_A_FLOAT and b"e" not in number.lower():
        return True
    nearest = float(number)
    if not nearest or math.isinf(nearest):
        return not number.lower().partition(b"e")[0].strip(b"-0.")
    exact = Decimal(number.decode())
    digits = len(exact.as_tuple().digits)
    return exact in (Decimal(repr(nearest)), Decimal(f"{nearest:.{digits}g}"))
