"""The rows of platforms.toml, and which of them hold for an object."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from typing import TypeVar

import msgspec

from hatefilter.records import names

Made = TypeVar("Made")
Keys = tuple[str, ...]
_CACHED_SHAPES = 1024
# Objects with more or longer keys than this use them as data, and would only fill the cache.
_MOST_CACHED_LETTERS = 16_384


class Fallback(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    proof: Keys
    patterns: dict[str, str]


class Platform(msgspec.Struct, eq=False, forbid_unknown_fields=True):
    """platforms.toml explains the fields."""

    name: str
    marks: tuple[Keys, ...] = ((),)
    leave_out: Keys = ()
    context: Keys = ()
    post: Keys = ()
    labels: Keys = ()
    own: Keys = ()
    text: Keys = ()
    short: Keys = ()
    parts: Keys = ()
    segments: Keys = ()
    previews: Keys = ()
    headings: Keys = ()
    skip_if: dict[str, dict[str, Keys]] = {}
    fallback: Fallback | None = None
    is_envelope: bool = False
    id: Keys = ()
    author: Keys = ()
    time: Keys = ()
    link: Keys = ()
    wrappers: Keys = ()


def platforms_with(keys: Iterable[str]) -> list[Platform]:
    """A dotted key also counts as the key that it was flattened from."""
    present = {names.simplify(name) for key in keys for name in (key, key.partition(".")[0])}
    rows = {at: row for mark, at, row in _marks() if mark <= present}
    return list(rows.values())


def cached_by_keys(make: Callable[[Keys], Made]) -> Callable[[Keys], Made]:
    """Records of one input share a few shapes, so what follows from the keys is worked out once."""
    made: dict[Keys, Made] = {}

    def cached(keys: Keys) -> Made:
        if (found := made.get(keys)) is None:
            found = make(keys)
            if sum(map(len, keys)) <= _MOST_CACHED_LETTERS:
                if len(made) >= _CACHED_SHAPES:
                    made.clear()
                made[keys] = found
        return found

    return cached


@cache
def _marks() -> list[tuple[frozenset[str], int, Platform]]:
    table = files(__package__).joinpath("platforms.toml").read_bytes()
    rows = msgspec.toml.decode(table, type=dict[str, list[Platform]])["platform"]
    return [
        (frozenset(map(names.simplify, mark)), at, row)
        for at, row in enumerate(rows)
        for mark in row.marks
    ]
