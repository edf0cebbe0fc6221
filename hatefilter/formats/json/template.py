"""A shortcut for JSON lines that look like those before: one typed decode finds the text."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress, islice
from operator import attrgetter
from typing import Annotated, Any, TypeAlias

import msgspec

from hatefilter.formats.json.raw import may_repeat_keys, parse
from hatefilter.records import names
from hatefilter.records.finder import Texts
from hatefilter.records.prose import NO_PROSE, is_prose
from hatefilter.records.shapes import OUTERMOST, Field, Reading
from hatefilter.records.text import texts_of

MOST_KEYS = 256
_LINES_LEARNT_AT_ONCE = 8
_CACHED_DECODERS = 16

# A key, or a key and one of its object's keys.
KeyPath: TypeAlias = tuple[str, ...]
Decoder: TypeAlias = msgspec.json.Decoder[Any]

_NO_STRING: Any = int | float | bool | None
_SCALAR: Any = str | _NO_STRING
_FLAT: Any = _SCALAR | list[_SCALAR] | dict[str, _SCALAR]
_SHALLOW: Any = _SCALAR | list[_FLAT] | dict[str, _FLAT]
_NO_RECORDS: Any = _SCALAR | list[_SCALAR] | dict[str, _SCALAR | list[_SCALAR]]
_LABEL: Any = Annotated[str, msgspec.Meta(pattern=NO_PROSE)] | _NO_STRING
_BLANK: Any = Annotated[str, msgspec.Meta(max_length=0)] | bool | None | tuple[()]
_text_in = attrgetter("text")


class Template:
    """It takes only lines in which the finder's rules have one answer and no replies can lie.

    Those have a string under the expected key, no unknown or repeated key, and nothing else to
    score. Any other line is left to the full rules.
    """

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields
        self._paths: frozenset[KeyPath] = frozenset()
        self._required: frozenset[str] = frozenset()
        self._text_key = ""
        self._decoder: Decoder | None = None

    def texts_in(self, lines: list[bytes]) -> list[Texts]:
        """None for each line that does not fit. The first such lines may widen the template."""
        found = self._match(lines)
        if None in found:
            misfits = (line for line, texts in zip(lines, found, strict=True) if texts is None)
            if self._learn(list(islice(misfits, _LINES_LEARNT_AT_ONCE))):
                return self._match(lines)
        return found

    def _match(self, lines: list[bytes]) -> list[Texts]:
        if not self._decoder:
            return [None] * len(lines)
        decoded = _decode_all(self._decoder, lines)
        fitting = list(filter(None, decoded))
        if may_repeat_keys(b"".join(compress(lines, decoded)), fitting):
            pairs = zip(lines, decoded, strict=True)
            decoded = [None if may_repeat_keys(line, each) else each for line, each in pairs]
            fitting = list(filter(None, decoded))
        key = self._text_key
        found: list[Texts] = [
            [(key, text)] if text else [] for text in texts_of(map(_text_in, fitting))
        ]
        if len(found) == len(lines):
            return found
        in_turn = iter(found)
        return [next(in_turn) if each else None for each in decoded]

    def _learn(self, lines: list[bytes]) -> bool:
        key, paths, required = self._text_key, self._paths, self._required
        for line in lines:
            with suppress(ValueError):
                if type(record := parse(line)) is dict and len(record) <= MOST_KEYS:
                    key = key or self._text_key_in(record)
                    if key and type(record.get(key)) is str:
                        required = frozenset(record).intersection(required or record)
                        paths |= _paths_in(record)
        if (paths, required) == (self._paths, self._required) or len(paths) > MOST_KEYS:
            return False
        with suppress(ValueError):  # a key that msgspec refuses
            if decoder := _decoder(key, paths, required, bool(self._fields)):
                self._decoder, self._text_key = decoder, key
                self._paths, self._required = paths, required
                return True
        return False

    def _text_key_in(self, record: dict[str, Any]) -> str:
        if self._fields:
            return self._fields[0] if len(self._fields) == 1 else ""
        fields = zip(record, OUTERMOST.shape(tuple(record)).fields, strict=True)
        texts = (key for key, field in fields if field.reading is Reading.ALWAYS)
        return next((key for key in texts if type(record[key]) is str and record[key]), "")


def _decode_all(decoder: Decoder, lines: list[bytes]) -> list[Any]:
    """None for a line that does not fit. Python runs only for those."""
    decoded: list[Any] = []
    attempts = map(decoder.decode, lines)
    while len(decoded) < len(lines):
        try:
            decoded.extend(attempts)
        except ValueError:
            decoded.append(None)
    return decoded


def _paths_in(record: dict[str, Any]) -> set[KeyPath]:
    paths: set[KeyPath] = {(key,) for key in record}
    for field, (key, value) in zip(
        OUTERMOST.shape(tuple(record)).fields, record.items(), strict=True
    ):
        if type(value) is dict and not field.is_left_out:
            paths.update((key, inner) for inner in value if not is_prose(inner))
    return paths


@lru_cache(_CACHED_DECODERS)  # the files of one folder mostly share a shape
def _decoder(
    text_key: str, paths: frozenset[KeyPath], required: frozenset[str], is_asked_for: bool
) -> Decoder | None:
    """More keys bring more of the platforms' rules, so a line's lie between two known sets."""
    keys = sorted({path[0] for path in paths})
    fewest, most = OUTERMOST.rules(required), OUTERMOST.rules(keys)
    is_read = {rules.field(text_key).reading for rules in (fewest, most)} == {Reading.ALWAYS}
    if not is_asked_for and (most.fallbacks or not is_read):
        return None
    kinds = {}
    for key in keys:
        if key == text_key:
            continue
        if is_asked_for:
            kinds[key] = _NO_RECORDS
        else:
            inner = sorted(path[1] for path in paths if path[0] == key and path[1:])
            kinds[key] = _nothing_to_score(fewest.field(key), most.field(key), inner)
    text = ("text", str, msgspec.field(name=text_key))
    return msgspec.json.Decoder(_object(kinds, required, text))


def _nothing_to_score(surely: Field, possibly: Field, inner_keys: list[str] | None) -> Any:
    """The values of a field that add no text and hold no record."""
    if surely.is_left_out:
        return _SHALLOW
    if surely.is_context:
        return _SCALAR
    if possibly.name in names.TEXT_NAMES:  # a number would be read as its digits
        return _BLANK
    if possibly.inner.outer is not Reading.IF_PROSE or possibly.joins:
        return _BLANK | int | float
    if inner_keys is None:
        return _LABEL | list[_LABEL]
    fewest, most = surely.inner.rules(()), possibly.inner.rules(inner_keys)
    kinds = {key: _nothing_to_score(fewest.field(key), most.field(key), None) for key in inner_keys}
    return _LABEL | list[_LABEL] | _object(kinds, frozenset())


def _object(kinds: dict[str, Any], required: frozenset[str], *known: Any) -> Any:
    """A missing key stays missing when the object is encoded again."""
    fields = [
        (f"other_{number}", kind, msgspec.field(name=key))
        if key in required
        else (f"other_{number}", kind, msgspec.field(name=key, default=msgspec.UNSET))
        for number, (key, kind) in enumerate(kinds.items())
    ]
    return msgspec.defstruct(
        "Object", [*known, *fields], forbid_unknown_fields=True, kw_only=True, gc=False
    )
