"""A record's id, author, time and link, wherever its platform keeps them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple
from urllib.parse import quote

from hatefilter.records import names
from hatefilter.records.known import Keys, cached_by_keys, platforms_with
from hatefilter.records.paths import follow, without_brackets

_PLACEHOLDER = re.compile(r"\{(.+?)\}")
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_REDDIT_KIND = re.compile(r"^t[1-6]_")
_DEEPEST_WRAPPED = 4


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


def id_of(record: dict[str, Any], field: str | None = None) -> str | None:
    """The id that `about` gives, for less work. `field` overrules detection."""
    if field:
        return _named(record, field)
    return _first(record, _places(tuple(record)).id) or about(record).id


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
