"""A shortcut for JSON lines that look like those before: one typed decode finds the text."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias

import msgspec

from hatefilter.formats.json.raw import parse
from hatefilter.records import names
from hatefilter.records.finder import Texts, plain_key_among, ranks_among
from hatefilter.records.text import text_of

MOST_KEYS = 256
MOST_LEVELS = 3
_CACHED_DECODERS = 16

KeyPath: TypeAlias = tuple[str, ...]
Field: TypeAlias = tuple[str, Any, Any]

_SCALAR: Any = str | int | float | bool | None
_FLAT: Any = _SCALAR | list[_SCALAR] | dict[str, _SCALAR]
_SHALLOW: Any = _SCALAR | list[_FLAT] | dict[str, _FLAT]
_EMPTY_ARRAY = tuple[()]


class Template:
    """It takes only lines in which the finder's rules have one answer and no replies can lie.

    Those have text under the expected key, no unknown key, no nested key that may hold text,
    and no filled array where the finder would look. Any other line is left to the full rules.
    """

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields
        self._paths: set[KeyPath] = set()
        self._text_key = ""
        self._decoder: msgspec.json.Decoder[Any] | None = None

    def texts_in(self, lines: list[bytes]) -> list[Texts]:
        """None for each line that does not fit. The first such line may widen the template."""
        found = self._match(lines)
        if None in found and self._learn(lines[found.index(None)]):
            return self._match(lines)
        return found

    def _match(self, lines: list[bytes]) -> list[Texts]:
        if not self._decoder:
            return [None] * len(lines)
        decode, key = self._decoder.decode, self._text_key
        found: list[Texts] = []
        for line in lines:
            try:
                text = text_of(decode(line).text)
            except ValueError:
                text = None
            found.append([(key, text)] if text else None)
        return found

    def _learn(self, line: bytes) -> bool:
        with suppress(ValueError):  # a malformed line, or a key that msgspec refuses
            paths = self._paths | _paths_in(parse(line))
            if len(self._paths) < len(paths) <= MOST_KEYS and (key := self._text_key_in(paths)):
                self._decoder = _decoder(key, frozenset(paths))
                self._paths, self._text_key = paths, key
                return True
        return False

    def _text_key_in(self, paths: set[KeyPath]) -> str | None:
        """It is also the answer for any fewer keys, so long as it is among them."""
        keys = _first_keys(paths)
        if not self._fields:
            return plain_key_among(keys)
        return self._fields[0] if len(self._fields) == 1 and self._fields[0] in keys else None


@lru_cache(_CACHED_DECODERS)  # the files of one folder mostly share a shape
def _decoder(text_key: str, paths: frozenset[KeyPath]) -> msgspec.json.Decoder[Any]:
    text = ("text", str, msgspec.field(name=text_key))
    others = {path for path in paths if path[0] != text_key}
    return msgspec.json.Decoder(_object([text, *_fields(others)]))


def _paths_in(value: Any, above: KeyPath = ()) -> set[KeyPath]:
    paths: set[KeyPath] = set()
    if isinstance(value, dict) and len(above) < MOST_LEVELS:
        for key, inner in value.items():
            paths.add((*above, key))
            if names.is_open(key):
                paths |= _paths_in(inner, (*above, key))
    return paths


def _first_keys(paths: set[KeyPath]) -> tuple[str, ...]:
    return tuple(sorted({path[0] for path in paths}))


def _fields(paths: set[KeyPath]) -> list[Field]:
    fields = []
    for number, key in enumerate(_first_keys(paths)):
        kind = _SHALLOW
        if names.is_open(key):
            inner = {path[1:] for path in paths if path[0] == key and path[1:]}
            may_hold_text = ranks_among([key, *_first_keys(inner)])
            kind = _SCALAR | _EMPTY_ARRAY | _object([] if may_hold_text else _fields(inner))
        fields.append((f"other_{number}", kind, msgspec.field(name=key, default=None)))
    return fields


def _object(fields: list[Field]) -> Any:
    return msgspec.defstruct("Object", fields, forbid_unknown_fields=True, gc=False)
