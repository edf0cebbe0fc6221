"""Follow a dotted path that the user gave."""

from collections.abc import Iterator, Mapping
from typing import Any

Path = tuple[str | int, ...]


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
