"""What a record is known by: a hash of its id and its text, or else of all of it."""

import json
from collections.abc import Sequence
from difflib import get_close_matches
from hashlib import blake2b
from typing import Any

import msgspec

from hatefilter.errors import UsageError
from hatefilter.formats.fields import fields_of
from hatefilter.formats.json.raw import may_repeat_keys, parse_fully
from hatefilter.records.batch import Record
from hatefilter.records.paths import follow, without_brackets
from hatefilter.records.platforms import id_of
from hatefilter.records.repeats import Repeating
from hatefilter.records.table import Table
from hatefilter.scan.seen.store import KEY_BYTES

_SUGGESTIONS = 3
_encode_quickly = msgspec.json.Encoder(order="sorted").encode


class KeyMaker:
    """For one input. Stored files depend on the bytes that are hashed here."""

    def __init__(self, source: str, salt: bytes, id_field: str | None) -> None:
        self._source, self._id_field = source, id_field
        self._empty_hash = blake2b(digest_size=KEY_BYTES, salt=salt)
        self._has_met_id_field = id_field is None
        self._other_fields: list[str] = []

    def of(self, records: Sequence[Record], table: Table | None) -> list[bytes]:
        keys = []
        for record in records:
            fields = fields_of(table, record)
            if not self._has_met_id_field and record.texts is not None:
                self._look_for_id_field(fields)
            # Field names, their order and the id's type differ between formats, and do not count.
            # Where no text was found, an id alone would hide every edit.
            if record.texts is not None and (id_ := id_of(fields, self._id_field)):
                texts = sorted([text for _, text in record.texts])
                known_by = _encode([id_, *texts])
            elif table is None and _repeats_a_key(record.data, fields):
                known_by = record.data  # `fields` has only the last value of each key
            else:
                known_by = _encode(fields)
            key = self._empty_hash.copy()
            key.update(known_by)
            keys.append(key.digest())
        return keys

    def check_id_field(self) -> None:
        """A misspelt name would have every changed count of likes pass for a new comment."""
        if self._id_field is not None and self._other_fields and not self._has_met_id_field:
            nearest = get_close_matches(self._id_field, self._other_fields, _SUGGESTIONS, cutoff=0)
            raise UsageError(
                f"{self._source}: --id-field names {self._id_field!r}, which holds no id there. "
                f"The nearest names are {', '.join(map(repr, nearest))}."
            )

    def _look_for_id_field(self, fields: dict[str, Any]) -> None:
        name = self._id_field or ""
        found = [value for _, value in follow(fields, without_brackets(name))]
        self._has_met_id_field = any(type(value) not in (dict, list) for value in found)
        self._other_fields = self._other_fields or _names_in(fields)


def _names_in(fields: dict[str, Any]) -> list[str]:
    return [
        name
        for key, value in fields.items()
        for name in ([f"{key}.{inner}" for inner in value] if type(value) is dict else [key])
    ]


def _repeats_a_key(raw: bytes, fields: dict[str, Any]) -> bool:
    unvisited = [parse_fully(raw)] if may_repeat_keys(raw, fields) else []
    while unvisited:
        value = unvisited.pop()
        if isinstance(value, Repeating):
            return True
        if isinstance(value, dict | list):
            unvisited.extend(value.values() if isinstance(value, dict) else value)
    return False


def _encode(value: object) -> bytes:
    try:
        return _encode_quickly(value)
    except UnicodeEncodeError:  # a lone surrogate
        return json.dumps(value, sort_keys=True).encode()
