"""Who wrote a comment, where and when: what tells it from another with its id and its text.

Only what stays the same from one export to the next may count. Stored files depend on it.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from hatefilter.records import names
from hatefilter.records.platforms import AboutFields, Keys, about, as_name, cached_by_keys

Identity = tuple[str, list[str | None]] | None  # the id and the circumstances, if there is an id
_HOLDERS = "attributes|comment|context|data|message|meta|metadata|node|snippet|source"
_PLACES = """app article blog board category channel chat community conversation course discussion
    domain episode forum game group guild issue parent permalink platform post product project repo
    repository room section server site space story stream submission subreddit thread topic url
    link video website workspace"""
_OF_A_PLACE = "id|name|slug|url"
# Without a suffix, `page` may be a page of the export, and `source` its file.
_is_place = re.compile(
    rf"(?:{_HOLDERS})*(?:(?:{'|'.join(_PLACES.split())})(?:{_OF_A_PLACE})?|page(?:{_OF_A_PLACE}))"
).fullmatch
_is_holder = re.compile(rf"(?:{_HOLDERS}){{1,3}}").fullmatch
# Telethon's is an object, which a table holds flattened or printed. Its number is in them all.
_is_peer = re.compile(rf"(?:{_HOLDERS})*peerid(?:(?:channel|chat|user)id)?").fullmatch
_NUMBER = re.compile(r"(?<![\d.])-?\d+")
_MADE = "created|posted|published|sent|submitted|written"
_is_by = re.compile(rf"(?:{_MADE})by").fullmatch
_is_when = re.compile(
    rf"(?:date|time)(?:{_MADE})"
    rf"|(?:{_MADE}|comment|message|post|review|submission|submit)(?:at|on|date|time|datetime)"
).fullmatch
_may_change = re.compile(r"(?:hate|harm)_.*|(?:.*_)?(?:status|state)").fullmatch
# Unlike a count, a time or a switch.
_is_label = re.compile(r"(?!(?:true|false|yes|no|null|none|nan)$)[#@/]?[^\W\d]", re.I).match
_is_absolute = re.compile(r"\d{4}|\d[:/]\d").search
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)").match
_UNIQUE_ID_LENGTH = 16


class _Shape(NamedTuple):
    """What follows from a record's keys alone."""

    about_keys: list[str | None] | None  # where `about` first looks for id, author and time
    has_places: bool
    steady_keys: list[str]
    # A site's own names for an author and a time, which count where `about` finds none.
    author_keys: list[str]
    time_keys: list[str]


@cache
def identifier(id_field: str | None) -> Callable[[dict[str, Any], list[str]], Identity]:
    """Without a time or an `id_field`, any label counts too, but for the record's texts."""
    chosen = AboutFields(id=id_field)
    shape_of = cached_by_keys(partial(_shape, chosen))

    def identify(fields: dict[str, Any], texts: list[str]) -> Identity:
        about_keys, has_places, steady_keys, author_keys, time_keys = shape_of(tuple(fields))
        id_, author, written_time = _if_flat(fields, about_keys) or about(fields, chosen)[:3]
        if not id_:
            return None
        time = written_time and _time_to_store(id_, written_time)
        found = places_in(fields) if has_places else set()
        if author_keys and not author:
            found.update(_values(fields, author_keys))
        if time_keys and not written_time:
            times = (_time_to_store(id_, each) for each in _values(fields, time_keys))
            found.update(filter(None, times))
        if not (id_field or time or _is_unique(id_)):
            for key in steady_keys:
                value = fields[key]
                if (
                    type(value) is str
                    and value != author
                    and value not in texts
                    and _is_label(value)
                ):
                    found.add(value.strip())
            if found:
                found -= {id_, author, written_time}
        return id_, ([author, time, *sorted(found)] if found else [author, time])

    return identify


def _if_flat(fields: dict[str, Any], keys: list[str | None] | None) -> list[str | None] | None:
    """A shortcut for `about`. None where that might look further, or within an object."""
    if keys is None or dict in map(type, fields.values()):
        return None
    found: list[str | None] = []
    for key in keys:
        if key is None:
            found.append(None)
        elif text := as_name(fields[key]):
            found.append(text)
        else:
            return None
    return found


def _values(fields: dict[str, Any], keys: list[str]) -> list[str]:
    return [text for key in keys if (text := as_name(fields[key]))]


def _time_to_store(id_: str, written: str) -> str | None:
    """The same, however a format spells it."""
    time = steady_time(id_, written)
    return parts[1] + parts[2] if time and (parts := _ISO_TIME(time)) else time


def steady_time(id_: str | None, time: str | None) -> str | None:
    """Exporters that see only "2 days ago" work out another each time, but have long ids."""
    return time if time and not _is_unique(id_) and _is_absolute(time) else None


def places_in(fields: dict[str, Any]) -> set[str]:
    """The channel, thread or the like. Nested or flattened, it gives the same."""
    found = set()
    for key, is_place in _keys_of_places(tuple(fields)):
        if type(value := fields[key]) is dict:
            found |= places_in({f"{key}.{name}": inner for name, inner in value.items()})
        elif is_place and (text := as_name(value)):
            found.update(_NUMBER.findall(text) if "peer" in key else [text])
    return found


def _is_unique(id_: str | None) -> bool:
    return len(id_ or "") >= _UNIQUE_ID_LENGTH


@cached_by_keys
def _keys_of_places(keys: Keys) -> list[tuple[str, bool]]:
    """Each with whether it names a place, or may only hold one."""
    simple = {key: names.simplify(key) for key in keys if len(key) <= names.LONGEST_NAME}
    return [
        (key, not _is_holder(name))
        for key, name in simple.items()
        if _is_place(name) or _is_peer(name) or _is_holder(name)
    ]


def _shape(chosen: AboutFields, keys: Keys) -> _Shape:
    """Of a record whose values are their own positions, `about` shows which keys it reads."""
    numbered = about({key: at for at, key in enumerate(keys)}, chosen)
    about_keys = [at and keys[int(at)] for at in numbered[:3]]
    # A dotted key is nested in other formats, and would not count there.
    simple = {key: names.simplify(key) for key in keys if "." not in key}
    return _Shape(
        about_keys if numbered.id or not chosen.id else None,  # a path may lead into a list
        bool(_keys_of_places(keys)),
        [key for key in keys if not _may_change(names.snake_case(key))],
        [key for key, name in simple.items() if names.may_name_writer(key) or _is_by(name)],
        [key for key, name in simple.items() if _is_when(name)],
    )
