"""Result values as text, for the formats that print them."""

from collections.abc import Callable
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
