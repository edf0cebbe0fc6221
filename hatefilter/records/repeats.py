"""Objects that have a key more than once. Parsers differ on which value wins, so all count."""

from typing import Any

Pairs = list[tuple[str, Any]]


class Repeating(dict[str, Any]):
    """A lookup gives the last value; going through it gives them all, in order."""

    def __init__(self, pairs: Pairs) -> None:
        super().__init__(pairs)
        self._pairs = pairs

    def __iter__(self) -> Any:
        return (key for key, _ in self._pairs)

    def values(self) -> Any:
        return [value for _, value in self._pairs]

    def items(self) -> Any:
        return self._pairs


def object_of(pairs: Pairs) -> dict[str, Any]:
    """For a JSON parser's `object_pairs_hook`."""
    plain = dict(pairs)
    return plain if len(plain) == len(pairs) else Repeating(pairs)
