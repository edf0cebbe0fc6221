"""A shortcut for JSON lines that look like those before: one typed decode finds the text."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress, count, islice
from operator import attrgetter, not_
from typing import Annotated, Any, NamedTuple

import msgspec

from hatefilter.formats.json.raw import may_repeat_keys, parse
from hatefilter.records import limits, names
from hatefilter.records.batch import TextColumn
from hatefilter.records.prose import (
    FUNCTION_WORDS,
    NO_PROSE,
    is_prose,
    is_sentence,
    prose_among,
    sentences_in,
)
from hatefilter.records.shapes import OUTERMOST, Field, ScoreWhen
from hatefilter.records.text import texts_of
from hatefilter.records.threads import marks_among

MOST_KEYS = 256
_CACHED_DECODERS = 16
_NO_STRING: Any = int | float | bool | None
_SCALAR: Any = str | _NO_STRING
_NO_RECORDS: Any = _SCALAR | list[_SCALAR] | dict[str, _SCALAR | list[_SCALAR]]
_LABEL: Any = Annotated[str, msgspec.Meta(pattern=NO_PROSE)] | _NO_STRING
_NO_TOKEN = rf"\A(?!(?:{'|'.join(sorted(FUNCTION_WORDS))})\Z){NO_PROSE}"
_LABELS: Any = _LABEL | list[Annotated[str, msgspec.Meta(pattern=_NO_TOKEN)] | _NO_STRING]
_BLANK: Any = Annotated[str, msgspec.Meta(max_length=0)] | bool | None | tuple[()]
_LINES_LEARNT_AT_ONCE = 8
_LONGEST_PAUSE = 16
_DEEP_BYTES = 2 * limits.NESTING
_opens_with_a_string = re.compile(rb'(?:\[\s*)?"').match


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
    text_key: str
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
    if not is_asked_for and (most.fallbacks or readings != {ScoreWhen.ALWAYS}):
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
            kind = _LABELS | _object_without_text(surely, possibly, inner_keys)
        fields.append((attribute, kind, _field(key, is_required=key in schema.required)))
    decoder = msgspec.json.Decoder(_object(fields))
    return Decoding(schema.text_key, decoder, unchecked, unparsed, labels, has_post)


def _settled_by_name(surely: Field, possibly: Field) -> Any:
    """The values that add no text and hold no record; None if that is all but prose."""
    if surely.is_label:
        return _BLANK | int | float if possibly.is_worded else _LABEL
    if surely.is_left_out or surely.is_context:
        return _SCALAR
    if possibly.name in names.TEXT_NAMES:  # a number would be read as its digits
        return _BLANK
    if possibly.inner.outer is not ScoreWhen.IF_PROSE or possibly.joins:
        return _BLANK | int | float
    return None


def _object_without_text(surely: Field, possibly: Field, keys: list[str]) -> Any:
    """It may hold no object, which could make it a collection keyed by id."""
    fewest, most = surely.inner.rules(()), possibly.inner.rules(keys)
    kinds = (_settled_by_name(fewest.field(key), most.field(key)) for key in keys)
    return _object(
        [
            (f"other_{at}", kind or _LABELS, field)
            for at, (kind, field) in enumerate(zip(kinds, map(_field, keys), strict=True))
        ]
    )


def _field(key: str, is_required: bool = False) -> Any:
    """A missing key stays missing when the object is encoded again."""
    return msgspec.field(name=key, default=msgspec.NODEFAULT if is_required else msgspec.UNSET)


def _object(fields: list[Any]) -> Any:
    return msgspec.defstruct("Object", fields, forbid_unknown_fields=True, kw_only=True, gc=False)


class Template:
    """It takes only lines in which the finder's rules have one answer and no replies can lie.

    Those have a string under the expected key, no unknown or repeated key, and nothing else to
    score. Any other line is left to the full rules.
    """

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields
        self._schema = Schema()
        self._decoding: Decoding | None = None
        self._pause = self._next_pause = 0  # in blocks with lines that do not fit

    def texts_in(self, lines: list[bytes]) -> TextColumn:
        """The lines that do not fit are its `others`. The first of them may widen the template."""
        found = _match(self._decoding, lines)
        if not (found.others and self._is_time_to_learn()):
            return found
        if not self._learn([lines[at] for at in islice(found.others, _LINES_LEARNT_AT_ONCE)]):
            return found
        again = _match(self._decoding, lines)
        if len(again.others) < len(found.others):
            self._pause = self._next_pause = 0
        return again

    def _is_time_to_learn(self) -> bool:
        """Some lines never fit, so each lesson that does not help puts off the next."""
        if self._pause:
            self._pause -= 1
            return False
        self._pause = self._next_pause
        self._next_pause = min(2 * self._next_pause + 1, _LONGEST_PAUSE)
        return True

    def _learn(self, lines: list[bytes]) -> bool:
        schema = self._schema
        for line in lines:
            with suppress(ValueError):
                if type(record := parse(line)) is dict and len(record) <= MOST_KEYS:
                    key = schema.text_key or self._text_key_in(record)
                    if key and type(record.get(key)) is str:
                        schema = schema._replace(text_key=key).widened(record)
        if schema == self._schema or len(schema.keys) > MOST_KEYS:
            return False
        with suppress(ValueError):  # a key that msgspec refuses
            if decoding := decoding_of(schema, bool(self._fields)):
                self._schema, self._decoding = schema, decoding
                return True
        return False

    def _text_key_in(self, record: dict[str, Any]) -> str:
        if self._fields:
            return self._fields[0] if len(self._fields) == 1 else ""
        fields = zip(record, OUTERMOST.shape(tuple(record)).fields, strict=True)
        texts = (key for key, field in fields if field.reading is ScoreWhen.ALWAYS)
        return next((key for key in texts if type(record[key]) is str and record[key]), "")


def no_match(lines: list[bytes]) -> TextColumn:
    return TextColumn("", [], dict.fromkeys(range(len(lines))))


def _match(decoding: Decoding | None, lines: list[bytes]) -> TextColumn:
    if not decoding:
        return no_match(lines)
    decoded = _decode_all(decoding.decoder.decode, lines)
    fitting = list(filter(None, decoded))
    unfit: set[int] = set()  # places in `fitting`
    for name in decoding.unchecked:
        values = list(map(attrgetter(name), fitting))
        prose = prose_among(list(filter(None, values)))
        if prose := set(filter(is_sentence, prose)) if name in decoding.labels else prose:
            unfit.update(at for at, value in enumerate(values) if value in prose)
    for name in decoding.unparsed:
        values, is_label = list(map(attrgetter(name), fitting)), name in decoding.labels
        raws = list(filter(None, values))
        if max(map(len, raws), default=0) >= _DEEP_BYTES or (
            is_label and any(map(_opens_with_a_string, raws))
        ):
            unfit.update(at for at, value in enumerate(values) if _needs_parsing(value, is_label))
    kept = lines if len(fitting) == len(lines) else list(compress(lines, decoded))
    if may_repeat_keys(b"".join(kept), fitting):
        unfit.update(compress(count(), map(may_repeat_keys, kept, fitting)))
    texts = texts_of(map(attrgetter("text"), fitting))
    if decoding.has_post:
        unfit.update(compress(count(), map(not_, texts)))
    if kept is not lines:
        places, in_turn = list(compress(count(), decoded)), iter(texts)
        texts = [each and next(in_turn) for each in decoded]
        unfit = {places[at] for at in unfit}.union(compress(count(), map(not_, decoded)))
    return TextColumn(decoding.text_key, texts, dict.fromkeys(sorted(unfit)))


def _needs_parsing(value: Any, is_label: bool) -> bool:
    raw = bytes(value or b"")
    if raw.count(b"{") + raw.count(b"[") >= limits.NESTING:
        return True
    return bool(is_label and _opens_with_a_string(raw) and sentences_in(parse(raw)))


def _decode_all(decode: Callable[[bytes], Any], lines: list[bytes]) -> list[Any]:
    """None for a line that does not fit. Python runs only for those."""
    decoded: list[Any] = []
    attempts = map(decode, lines)
    while len(decoded) < len(lines):
        try:
            decoded.extend(attempts)
        except (ValueError, RecursionError):
            decoded.append(None)
    return decoded
