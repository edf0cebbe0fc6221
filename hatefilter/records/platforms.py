"""The rows of platforms.toml that hold for a record, and its id, author, time and link."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

import msgspec

from hatefilter.records import names
from hatefilter.records.paths import follow, without_brackets

Made = TypeVar("Made")
Keys = tuple[str, ...]
_CACHED_SHAPES = 1024
# Objects with more or longer keys than this use them as data, and would only fill the cache.
_MOST_CACHED_LETTERS = 16_384
_PLACEHOLDER = re.compile(r"\{(.+?)\}")
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_REDDIT_KIND = re.compile(r"^t[1-6]_")
_DEEPEST_WRAPPED = 4


class Fallback(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    proof: Keys
    patterns: dict[str, str]


class Platform(msgspec.Struct, eq=False, forbid_unknown_fields=True):
    """platforms.toml explains the fields."""

    name: str
    marks: tuple[Keys, ...] = ((),)
    beside: str = ""
    leave_out: Keys = ()
    context: Keys = ()
    post: Keys = ()
    labels: Keys = ()
    own: Keys = ()
    text: Keys = ()
    short: Keys = ()
    parts: Keys = ()
    tokens: Keys = ()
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
    return [
        row
        for row in rows.values()
        if not row.beside or any(map(re.compile(row.beside).fullmatch, present))
    ]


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


@dataclass(frozen=True)
class AboutFields:
    """Dotted paths that the user named. Each overrules detection."""

    id: str | None = None
    author: str | None = None
    time: str | None = None
    link: str | None = None


class About(NamedTuple):
    id: str | None
    author: str | None
    time: str | None  # as written
    link: str | None  # if detected, an http or https address


class _Link(NamedTuple):
    pieces: list[str]  # one more than there are places
    places: list[Keys]


class _Places(NamedTuple):
    id: list[Keys]
    author: list[Keys]
    time: list[Keys]
    link: list[_Link]
    wrappers: list[Keys]


_DETECTED = AboutFields()


def about(record: dict[str, Any], chosen: AboutFields = _DETECTED) -> About:
    """`record` is a JSON object, or a table's row by column."""
    id_ = author = time = link = None
    for layer, places in _layers(record):
        id_ = id_ or _first(layer, places.id)
        author = author or _first(layer, places.author)
        time = time or _first(layer, places.time)
        link = link or _link(layer, places.link)
    return About(
        _named(record, chosen.id) if chosen.id else id_,
        _named(record, chosen.author) if chosen.author else author,
        _named(record, chosen.time) if chosen.time else time,
        _named(record, chosen.link) if chosen.link else link,
    )


def _layers(record: dict[str, Any]) -> Iterator[tuple[dict[str, Any], _Places]]:
    """The record, then what it wraps, as Reddit's `data` or the `tweet` of an X archive."""
    for _ in range(_DEEPEST_WRAPPED + 1):
        places = _places(tuple(record))
        yield record, places
        # Beside a text of the record's own, a `comment` or `message` is the one that it answers.
        if places.wrappers and any(type(record.get(key)) is str for key in names.TEXT_NAMES):
            return
        for wrapper in places.wrappers:
            if isinstance(inner := _at(record, wrapper), dict):
                record = inner
                break
        else:
            return


def _first(record: dict[str, Any], places: list[Keys]) -> str | None:
    for place in places:
        if text := _as_text(_at(record, place)):
            return text
    return None


def _link(record: dict[str, Any], links: list[_Link]) -> str | None:
    for pieces, places in links:
        values = [text for place in places if (text := _as_text(_at(record, place)))]
        if len(values) < len(places):
            continue
        if pieces[0] and not _WEB_ADDRESS.match(values[0]):
            steps = zip(pieces, map(_for_address, pieces, values), strict=False)
            return "".join(map("".join, steps)) + pieces[-1]
        if len(values) == 1 and _WEB_ADDRESS.match(values[0]):
            return values[0]
    return None


def _for_address(before: str, value: str) -> str:
    """Strangers write these values, so none may lead the link to another host or page."""
    if before.endswith(("/", "=")):
        return quote(_REDDIT_KIND.sub("", value), safe=":", errors="replace")
    return "/" + quote(value.lstrip("/"), safe="/%", errors="replace")


def _named(record: dict[str, Any], field: str) -> str | None:
    if field in record:
        return _as_text(record[field])
    return next((_as_text(value) for _, value in follow(record, without_brackets(field))), None)


def _at(value: Any, place: Keys) -> Any:
    for key in place:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def as_name(value: Any) -> str:
    """A string or a whole number, which every format spells alike. Empty for anything else."""
    return str(value).strip() if type(value) in (str, int) else ""


def _as_text(value: Any) -> str | None:
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, date):
        return value.isoformat()
    is_number = type(value) in (int, float) and value == value
    return str(value) if is_number else None


@cached_by_keys
def _places(keys: Keys) -> _Places:
    rows = platforms_with(keys)
    by_name = {names.simplify(key): key for key in reversed(keys)}

    def place_of(path: str) -> Keys | None:
        first, *rest = path.split(".")
        if path in keys:
            return (path,)
        if path.startswith("_"):  # the underscore is all that tells `_key` from any `key`
            return None
        if whole := by_name.get(names.simplify(path)):
            return (whole,)
        key = by_name.get(names.simplify(first))
        return (key, *rest) if key else None

    def found(paths: Iterator[str]) -> list[Keys]:
        return list(dict.fromkeys(filter(None, map(place_of, paths))))

    links = []
    for link in (link for row in rows for link in row.link):
        parts = _PLACEHOLDER.split(link) if "{" in link else ["", link, ""]
        if len(places := found(iter(parts[1::2]))) == len(parts) // 2:
            links.append(_Link(parts[::2], places))
    return _Places(
        found(path for row in rows for path in row.id),
        found(path for row in rows for path in row.author),
        found(path for row in rows for path in row.time),
        links,
        found(path for row in rows for path in row.wrappers),
    )
