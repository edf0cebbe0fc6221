"""The keys that some JSON lines have, as a typed decoder for lines with one text and no replies."""

from collections import defaultdict
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import msgspec

from hatefilter.records import names
from hatefilter.records.prose import NO_PROSE, is_prose
from hatefilter.records.shapes import OUTERMOST, Field, Reading
from hatefilter.records.threads import marks_among

MOST_KEYS = 256
_CACHED_DECODERS = 16
_NO_STRING: Any = int | float | bool | None
_SCALAR: Any = str | _NO_STRING
_NO_RECORDS: Any = _SCALAR | list[_SCALAR] | dict[str, _SCALAR | list[_SCALAR]]
_LABEL: Any = Annotated[str, msgspec.Meta(pattern=NO_PROSE)] | _NO_STRING
_BLANK: Any = Annotated[str, msgspec.Meta(max_length=0)] | bool | None | tuple[()]


class Schema(NamedTuple):
    text_key: str = ""
    keys: tuple[str, ...] = ()  # as they came: the decoder is quickest in that order
    required: frozenset[str] = frozenset()  # the keys that every line had
    kinds: frozenset[tuple[str, type]] = frozenset()  # each key, with each type that it held
    inner: frozenset[tuple[str, str]] = frozenset()  # each key, with each key of its object

    def widened(self, record: dict[str, Any]) -> "Schema":
        fields = OUTERMOST.shape(tuple(record)).fields
        inner = self.inner | {
            (key, inner_key)
            for field, (key, value) in zip(fields, record.items(), strict=True)
            if type(value) is dict and not field.is_left_out
            for inner_key, member in value.items()
            if type(member) is not dict and not is_prose(inner_key)
        }
        # Past the bound they are data, which must not crowd out the record's own keys.
        if len(inner) > MOST_KEYS:
            inner = self.inner
        return Schema(
            self.text_key,
            tuple(dict.fromkeys((*self.keys, *record))),
            frozenset(record).intersection(self.required or record),
            self.kinds | {(key, type(value)) for key, value in record.items()},
            inner,
        )


class Decoding(NamedTuple):
    decoder: msgspec.json.Decoder[Any]  # it gives objects with a `text`
    # Their attributes that may yet hold prose: a whole column is tested faster than each value.
    unchecked: list[str]
    unparsed: list[str]  # those that are left out and kept as bytes, however deep they nest
    labels: list[str]  # those, among both, in which only a sentence counts
    has_post: bool  # which counts beside a blank text


@lru_cache(_CACHED_DECODERS)  # the files of one folder mostly share a shape
def decoding_of(schema: Schema, is_asked_for: bool) -> Decoding | None:
    """`is_asked_for`: the user named the text, so that prose elsewhere does not count."""
    # More keys bring more of the platforms' rules, so any line's rules lie between these.
    fewest, most = OUTERMOST.rules(schema.required), OUTERMOST.rules(schema.keys)
    readings = {rules.field(schema.text_key).reading for rules in (fewest, most)}
    has_post = not is_asked_for and any(most.field(key).is_post for key in schema.keys)
    if not is_asked_for and (most.fallbacks or readings != {Reading.ALWAYS}):
        return None
    if has_post and marks_among(schema.keys).may_open:  # each line must say whose the post is
        return None
    kinds_by_key = defaultdict(set)
    for key, kind_held in schema.kinds:
        kinds_by_key[key].add(kind_held)
    fields: list[Any] = []
    unchecked, unparsed, labels = [], [], []
    for key in schema.keys:
        attribute, surely, possibly = f"other_{len(fields)}", fewest.field(key), most.field(key)
        held = kinds_by_key[key] - {type(None)}
        is_scalar = held.isdisjoint((list, dict))
        is_label = surely.is_label and not (possibly.is_worded or is_asked_for)
        labels += [attribute] * is_label
        kind: Any
        if key == schema.text_key:
            attribute, kind = "text", str
        elif surely.is_left_out and not (is_scalar or possibly.is_worded):
            kind = msgspec.Raw
            unparsed.append(attribute)
        elif is_asked_for:
            kind = _SCALAR if is_scalar else _NO_RECORDS
        elif is_label and held == {str}:
            kind = str | None
            unchecked.append(attribute)
        elif (kind := _settled_by_name(surely, possibly)) is not None:
            pass
        elif held == {str}:
            kind = str | None
            unchecked.append(attribute)
        elif is_scalar:
            kind = _LABEL if str in held else _NO_STRING
        else:
            inner_keys = sorted(inner for each, inner in schema.inner if each == key)
            kind = _LABEL | list[_LABEL] | _object_without_text(surely, possibly, inner_keys)
        fields.append((attribute, kind, _field(key, is_required=key in schema.required)))
    return Decoding(msgspec.json.Decoder(_object(fields)), unchecked, unparsed, labels, has_post)


def _settled_by_name(surely: Field, possibly: Field) -> Any:
    """The values that add no text and hold no record; None if that is all but prose."""
    if surely.is_label:
        return _BLANK | int | float if possibly.is_worded else _LABEL
    if surely.is_left_out or surely.is_context:
        return _SCALAR
    if possibly.name in names.TEXT_NAMES:  # a number would be read as its digits
        return _BLANK
    if possibly.inner.outer is not Reading.IF_PROSE or possibly.joins:
        return _BLANK | int | float
    return None


def _object_without_text(surely: Field, possibly: Field, keys: list[str]) -> Any:
    """It may hold no object, which could make it a collection keyed by id."""
    fewest, most = surely.inner.rules(()), possibly.inner.rules(keys)
    kinds = (_settled_by_name(fewest.field(key), most.field(key)) for key in keys)
    return _object(
        [
            (f"other_{at}", kind or _LABEL | list[_LABEL], field)
            for at, (kind, field) in enumerate(zip(kinds, map(_field, keys), strict=True))
        ]
    )


def _field(key: str, is_required: bool = False) -> Any:
    """A missing key stays missing when the object is encoded again."""
    return msgspec.field(name=key, default=msgspec.NODEFAULT if is_required else msgspec.UNSET)


def _object(fields: list[Any]) -> Any:
    return msgspec.defstruct("Object", fields, forbid_unknown_fields=True, kw_only=True, gc=False)
