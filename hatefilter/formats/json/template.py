"""A shortcut for JSON lines that look like those before: one typed decode finds the text."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import compress
from operator import attrgetter
from typing import Any

from hatefilter.formats.json.raw import may_repeat_keys, parse
from hatefilter.formats.json.schema import MOST_KEYS, Decoding, Schema, decoding_of
from hatefilter.records import limits
from hatefilter.records.finder import Texts
from hatefilter.records.prose import is_sentence, prose_among, sentences_in
from hatefilter.records.shapes import OUTERMOST, Reading
from hatefilter.records.text import texts_of

_LINES_LEARNT_AT_ONCE = 8
_LONGEST_PAUSE = 16
_DEEP_BYTES = 2 * limits.NESTING
_opens_with_a_string = re.compile(rb'(?:\[\s*)?"').match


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

    def texts_in(self, lines: list[bytes]) -> list[Texts]:
        """None for each line that does not fit. The first such lines may widen the template."""
        found = self._match(lines)
        if None not in found or not self._is_time_to_learn():
            return found
        misfits = [line for line, texts in zip(lines, found, strict=True) if texts is None]
        if not self._learn(misfits[:_LINES_LEARNT_AT_ONCE]):
            return found
        again = self._match(misfits)
        if again.count(None) < len(again):
            self._pause = self._next_pause = 0
        in_turn = iter(again)
        return [next(in_turn) if texts is None else texts for texts in found]

    def _is_time_to_learn(self) -> bool:
        """Some lines never fit, so each lesson that does not help puts off the next."""
        if self._pause:
            self._pause -= 1
            return False
        self._pause = self._next_pause
        self._next_pause = min(2 * self._next_pause + 1, _LONGEST_PAUSE)
        return True

    def _match(self, lines: list[bytes]) -> list[Texts]:
        if not self._decoding:
            return [None] * len(lines)
        decoded = _decode_all(self._decoding.decoder.decode, lines)
        fitting = list(filter(None, decoded))
        for name in self._decoding.unchecked:
            value_in, is_label = attrgetter(name), name in self._decoding.labels
            prose = prose_among(list(filter(None, map(value_in, fitting))))
            if prose := set(filter(is_sentence, prose)) if is_label else prose:
                decoded = [
                    each if each and value_in(each) not in prose else None for each in decoded
                ]
                fitting = list(filter(None, decoded))
        for name in self._decoding.unparsed:
            value_in, is_label = attrgetter(name), name in self._decoding.labels
            values = list(filter(None, map(value_in, fitting)))
            if max(map(len, values), default=0) >= _DEEP_BYTES or (
                is_label and any(map(_opens_with_a_string, values))
            ):
                decoded = [
                    None if each and _needs_parsing(value_in(each), is_label) else each
                    for each in decoded
                ]
                fitting = list(filter(None, decoded))
        if may_repeat_keys(b"".join(compress(lines, decoded)), fitting):
            pairs = zip(lines, decoded, strict=True)
            decoded = [None if may_repeat_keys(line, each) else each for line, each in pairs]
            fitting = list(filter(None, decoded))
        key, texts = self._schema.text_key, texts_of(map(attrgetter("text"), fitting))
        has_post = self._decoding.has_post
        found: list[Texts] = [[(key, text)] if text else None if has_post else [] for text in texts]
        if len(found) == len(lines):
            return found
        in_turn = iter(found)
        return [next(in_turn) if each else None for each in decoded]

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
        texts = (key for key, field in fields if field.reading is Reading.ALWAYS)
        return next((key for key in texts if type(record[key]) is str and record[key]), "")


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
