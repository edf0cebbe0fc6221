"""Who wrote a comment, where and when: what tells it from another with its id and its text.

Only what stays the same from one export to the next may count. Stored files depend on it.
"""

import re
from collections.abc import Container
from typing import Any

from hatefilter.records import names
from hatefilter.records.platforms import About, Keys, cached_by_keys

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
_may_change = re.compile(r"(?:hate|harm)_.*|(?:.*_)?(?:status|state)").fullmatch
# Unlike a count, a time or a switch.
_is_label = re.compile(r"(?!(?:true|false|yes|no|null|none|nan)$)[#@/]?[^\W\d]", re.I).match
_is_absolute = re.compile(r"\d{4}|\d[:/]\d").search
_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)").match
_UNIQUE_ID_LENGTH = 16


def circumstances(
    fields: dict[str, Any], known: About, texts: Container[str] | None
) -> list[str | None]:
    """Without a time, any label counts too, but for the `texts`. None leaves labels out."""
    id_, author, written_time, _ = known
    time = written_time and steady_time(known)
    if time and (parts := _ISO_TIME(time)):  # as each format spells it
        time = parts[1] + parts[2]
    has_places, steady_keys = _shape(tuple(fields))
    found = places_in(fields) if has_places else set()
    if texts is not None and not time and not _is_unique(id_):
        for key in steady_keys:
            value = fields[key]
            if type(value) is str and value != author and value not in texts and _is_label(value):
                found.add(value.strip())
        found -= {id_, author, written_time}
    return [author, time, *sorted(found)]


def steady_time(known: About) -> str | None:
    """Exporters that see only "2 days ago" work out another each time, but have long ids."""
    is_steady = known.time and not _is_unique(known.id) and _is_absolute(known.time)
    return known.time if is_steady else None


def places_in(fields: dict[str, Any]) -> set[str]:
    """The channel, thread or the like. Nested or flattened, it gives the same."""
    found = set()
    for key, is_place in _keys_of_places(tuple(fields)):
        if type(value := fields[key]) is dict:
            found |= places_in({f"{key}.{name}": inner for name, inner in value.items()})
        elif is_place and type(value) in (str, int) and (text := str(value).strip()):
            found.add(text)
    return found


def _is_unique(id_: str | None) -> bool:
    return len(id_ or "") >= _UNIQUE_ID_LENGTH


@cached_by_keys
def _keys_of_places(keys: Keys) -> list[tuple[str, bool]]:
    """Each with whether it names a place, or may only hold one."""
    simple = {key: names.simplify(key) for key in keys if len(key) <= names.LONGEST_NAME}
    return [
        (key, bool(_is_place(name)))
        for key, name in simple.items()
        if _is_place(name) or _is_holder(name)
    ]


@cached_by_keys
def _shape(keys: Keys) -> tuple[bool, list[str]]:
    """Whether any may name a place, and those whose values stay."""
    steady = [key for key in keys if not _may_change(names.snake_case(key))]
    return bool(_keys_of_places(keys)), steady
