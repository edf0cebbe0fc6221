"""Stop scoring between two calls of a model, once nobody waits for the result."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

Result = TypeVar("Result")
_is_abandoned: ContextVar[Callable[[], bool] | None] = ContextVar("is_abandoned", default=None)


class AbandonedError(Exception):
    pass


def unless_abandoned(is_abandoned: Callable[[], bool], work: Callable[[], Result]) -> Result:
    before = _is_abandoned.set(is_abandoned)
    try:
        return work()
    finally:
        _is_abandoned.reset(before)


def stop_if_abandoned() -> None:
    if (is_abandoned := _is_abandoned.get()) and is_abandoned():
        raise AbandonedError
