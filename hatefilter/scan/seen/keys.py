"""What is stored of a record: a key, a stamp of how it was judged, and the verdict that came out.

The key is a hash of its id, texts and circumstances, or else of all of it.
"""

import json
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec

from hatefilter.errors import UsageError
from hatefilter.formats.json.raw import may_repeat_keys, parse, parse_fully, to_json
from hatefilter.records.batch import Batch, Part
from hatefilter.records.paths import Repeating, follow, without_brackets
from hatefilter.rules.rule import Rule
from hatefilter.scan.seen.chats import Chats
from hatefilter.scan.seen.circumstances import identifier
from hatefilter.scan.seen.store import HALF, KEY_BYTES, Store, variant

STAMP_BYTES = VERDICT_BYTES = 6
NOT_DELIVERED = bytes(VERDICT_BYTES)
_SUGGESTIONS = 3
_encode_quickly = msgspec.json.Encoder(order="sorted").encode


class Stamper:
    """While a record's stamp is the same, so is its verdict, and it need not be scored."""

    def __init__(self, settings: str, rules: Sequence[Rule]) -> None:
        self._settings = settings
        self._paths = sorted({without_brackets(rule.field) for rule in rules if rule.field})
        self._plain = short_hash(settings.encode())

    def of(self, fields: dict[str, Any]) -> bytes:
        """A field that a rule reads, such as a count of reports, may change in a later export."""
        if not self._paths:
            return self._plain
        values = [[value for _, value in follow(fields, path)] for path in self._paths]
        return short_hash(to_json([self._settings, values]))


@cache
def verdict_code(verdict: str) -> bytes:
    """For "clean", "unscored" or a flag's reason. A score alone is no other verdict."""
    return short_hash(verdict.encode())


def short_hash(content: bytes) -> bytes:
    return blake2b(content, digest_size=STAMP_BYTES).digest()


class Keys(NamedTuple):
    """Of each record. Its two keys open alike, and so lie on one page of the file."""

    full: list[bytes]
    of_version_1: list[bytes]  # which knew no circumstances, and no repeats
    stamps: list[bytes]


class KeyMaker:
    """For one input. Stored files depend on the bytes that are hashed here."""

    def __init__(self, source: str, store: Store, id_field: str | None, stamper: Stamper) -> None:
        self._source, self._store, self._id_field = source, store, id_field
        self._identify, self._stamper = identifier(id_field), stamper
        self._empty_hash = blake2b(digest_size=KEY_BYTES, salt=store.salt)
        self._has_met_id_field = id_field is None
        self._other_fields: list[str] = []
        self._begin(source)

    def _begin(self, part_name: str) -> None:
        self._part_name, self._tally = part_name, self._store.new_tally()
        self._chats = Chats(part_name, self._store)

    def of(self, batch: Batch, part: Part) -> Keys:
        parsed = map(part.table.fields_of if part.table else parse, batch.data)
        keys, without_id = Keys([], [], []), []
        for data, fields, texts in zip(batch.data, parsed, _sorted_texts(batch), strict=True):
            if not self._has_met_id_field and texts is not None:
                self._look_for_id_field(fields)
            identity, rest = self._identify(fields, texts or []), b"\n"
            # Field names, their order and the id's type differ between formats, and do not count.
            # Where no text was found, an id alone would hide every edit.
            if texts is not None and identity:
                known_by, rest = _encode([identity[0], *texts]), _encode(identity[1])
            elif part.table is None and _repeats_a_key(data, fields):
                known_by = data  # `fields` has only the last value of each key
            else:
                known_by = _encode(fields)
            if not identity:
                without_id.append(len(keys.full))
            hashed = self._empty_hash.copy()
            hashed.update(known_by)
            keys.of_version_1.append(first := hashed.digest())
            hashed.update(rest)
            keys.full.append(first[:HALF] + hashed.digest()[:HALF])
            keys.stamps.append(self._stamper.of(fields))
        if part.name != self._part_name:
            self._begin(part.name)
        self._chats.tell_apart(keys.full, batch, part, without_id)
        if without_id:
            self._number_repeats(keys.full, without_id)
        return keys

    def _number_repeats(self, keys: list[bytes], rows: list[int]) -> None:
        """Without ids, the same words twice in one export are two comments."""
        met = self._store.count(self._tally, [keys[row] for row in rows])
        for row in rows:
            key = keys[row]
            if before := met.get(key, 0):
                keys[row] = variant(key, b"%d" % before)
            met[key] = before + 1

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


def _sorted_texts(batch: Batch) -> list[list[str] | None]:
    """With their context: what is context depends on the records around, which differ by export."""
    found: list[Any] = [None if number in batch.fieldless else [] for number in batch.numbers]
    for row, text in zip(batch.owners, batch.texts, strict=True):
        found[row].append(text)
    if batch.with_context or batch.has_several_texts:
        for row, number in enumerate(batch.numbers):
            if found[row] is not None:
                pairs = batch.with_context.get(number)
                found[row] = sorted([text for _, text in pairs] if pairs else found[row])
    return found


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
