"""Dotted paths into a record: follow one that the user gave, or list those that it has."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import chain, islice
from typing import Any

Path = tuple[str | int, ...]
Pairs = list[tuple[str, Any]]
# A longer name may be a comment, as in a table without a header, and messages never quote those.
_QUOTABLE = re.compile(r"[\w.:#@$-]{1,80}(?: [\w.#-]{1,30})?")
_MOST_LISTED = 12
_SAMPLE_RECORDS = 20
_MOST_VALUES = 2000


def follow(value: Any, dotted: str, trail: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each value at `dotted`, stepping through arrays. A literal dotted key wins over a path."""
    if isinstance(value, list):
        head, _, rest = dotted.partition(".")
        if head.isdecimal() and int(head) < len(value):
            chosen, step = value[int(head)], (*trail, int(head))
            yield from follow(chosen, rest, step) if rest else [(step, chosen)]
            return
        for index, element in enumerate(value):
            yield from follow(element, dotted, (*trail, index))
    elif isinstance(value, dict):
        if (key := matching_key(value, dotted)) is not None:
            yield from (((*trail, key), inner) for inner in _under(value, key))
            return
        for dot in (at for at, letter in enumerate(dotted) if letter == "."):
            if (key := matching_key(value, dotted[:dot])) is not None:
                for inner in _under(value, key):
                    yield from follow(inner, dotted[dot + 1 :], (*trail, key))


def matching_key(fields: Mapping[str, Any], name: str) -> str | None:
    """`name` itself, or else a key that differs only in case or outer spaces."""
    if name in fields:
        return name
    wanted = name.strip().casefold()
    return next((key for key in fields if key.strip().casefold() == wanted), None)


def without_brackets(dotted: str) -> str:
    """Paths are often written as `chats.list[].messages[]`."""
    return dotted.replace("[]", "").strip(".")


def _under(fields: dict[str, Any], key: str) -> list[Any]:
    if type(fields) is dict:
        return [fields[key]]
    return [value for name, value in fields.items() if name == key]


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


def field_names(records: Iterable[dict[str, Any]]) -> list[str]:
    """The dotted names in the first few records, as `--text-field` takes them."""
    found = chain.from_iterable(_names(record, "") for record in islice(records, _SAMPLE_RECORDS))
    return list(dict.fromkeys(islice(found, _MOST_VALUES)))


def listing(names: Iterable[str], asked_for: Sequence[str] = ()) -> str:
    """Those most like a name in `asked_for` come first."""

    def likeness(name: str) -> float:
        spellings = {name.casefold(), name.casefold().rpartition(".")[2]}
        pairs = ((asked.casefold(), spelling) for asked in asked_for for spelling in spellings)
        return max((SequenceMatcher(None, *pair).ratio() for pair in pairs), default=0)

    shown = sorted(filter(_QUOTABLE.fullmatch, map(str.strip, names)), key=likeness, reverse=True)
    more = ", ..." if len(shown) > _MOST_LISTED else ""
    return ", ".join(map(repr, shown[:_MOST_LISTED])) + more


def _names(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            if _QUOTABLE.fullmatch(dotted := f"{name}.{key}" if name else key):
                yield from _names(inner, dotted)
    elif isinstance(value, list):
        for element in value:
            yield from _names(element, name)
    else:
        yield name
