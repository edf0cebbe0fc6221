"""An object's own texts, down to the collections in it that may be other people's comments."""

from typing import Any, NamedTuple

from hatefilter.records import names
from hatefilter.records.borrowed import own_elements, without_fallback
from hatefilter.records.prose import is_prose, may_hold_prose, sentences_in
from hatefilter.records.shapes import RECORD, TURN, Field, Reading
from hatefilter.records.text import is_segmented, text_of
from hatefilter.records.threads import opens
from hatefilter.records.turns import are_turns

# What a value lies within, as bits.
PART, THREAD, CONTEXT = 1, 2, 4
_LONGEST_PATH = 300
_WITHOUT_TEXT = frozenset({int, float, bool, type(None)})
_KEYED_BY_ANY_NAME = names.REPLIES | {"messages", "posts"}


class Held(NamedTuple):
    """An array of objects, or an object of them keyed by id."""

    members: list[Any] | dict[str, Any]
    field: Field
    path: str
    within: int


class Layer:
    __slots__ = (
        "has_body",
        "held",
        "is_envelope",
        "is_named",
        "is_sure",
        "labels",
        "number",
        "texts",
        "value",
    )

    def __init__(self, value: Any, field: Field = RECORD) -> None:
        """`value` is a record, or a member of a collection under `field`."""
        self.value = value
        self.texts: list[tuple[str, str]] = []
        self.labels: list[tuple[str, str]] = []  # these count only beside `texts`
        self.held: list[Held] = []
        self.number: tuple[str, str] | None = None  # the text, if there is no other
        self.is_named = False  # it has a field for a comment's text, if only a blank one
        self.is_sure = False  # and that is no `message`, which an API's envelope has too
        self.has_body = False  # some text is more than what a page calls itself
        self.is_envelope = False
        if isinstance(value, dict) and not _is_keyed(value, RECORD):
            self._object(value, field, "", 0)
        else:
            self._value(value, field, "", 0)

    def _object(self, value: dict[str, Any], outer: Field, path: str, within: int) -> None:
        shape = outer.inner.shape(tuple(value))
        if shape.comments and (
            not any(_is_comment(key, value[key]) for key in shape.comments) or opens(value)
        ):
            shape = outer.inner.post_shape(tuple(value))
        self.is_envelope |= shape.is_envelope
        for fallback in shape.fallbacks:
            value = without_fallback(value, fallback)
        if within & PART:  # a poll may keep its votes by answer
            for key in shape.prose_keys:
                self._add(key, outer, path, within)
        for field, inner in zip(shape.fields, value.values(), strict=True):
            kind = type(inner)
            if kind is str and not (field.is_worded or may_hold_prose(inner)):
                continue
            if field.is_label and kind in (str, list) and not within & CONTEXT:
                said = filter(None, map(text_of, sentences_in(inner)))
                self.labels += ((below(path, field.key), text) for text in said)
            if kind is str:
                if field.takes(inner):
                    self._add(inner, field, below(path, field.key), within)
            elif field.is_left_out:
                pass
            elif kind is list and inner and (field.skip_if or field.is_preview):
                self._value(
                    own_elements(inner, field, value), field, below(path, field.key), within
                )
            elif field.is_named or kind not in _WITHOUT_TEXT:
                self._value(inner, field, below(path, field.key), within)

    def _value(self, value: Any, field: Field, path: str, within: int) -> None:
        if field.is_part:
            within |= PART
        elif field.name in names.REPLIES:
            within |= THREAD
        if isinstance(value, dict):
            if not field.is_part and _is_keyed(value, field):
                self.held.append(Held(value, field, path, within))
            else:
                self._object(value, field, path, within | CONTEXT * field.is_context)
        elif isinstance(value, list):
            self._array(value, field, path, within)
        elif isinstance(value, str):
            if field.takes(value):
                self._add(value, field, path, within)
        elif not field.is_named or field.is_context or within & CONTEXT:
            pass
        elif value is None:
            self._add("", field, path, within)
        elif field.name in names.TEXT_NAMES and (digits := text_of(value)):
            self.number, self.is_named = (path, digits), True

    def _array(self, elements: list[Any], field: Field, path: str, within: int) -> None:
        if are_turns(elements, field.name):
            for turn in elements:
                self._value(turn, TURN, path, within | PART | CONTEXT * field.is_context)
        elif field.joins and not field.is_context and is_segmented(elements):
            if not within & CONTEXT:
                self.is_named = self.is_sure = True
            self._add(text_of(elements) or "", field, path, within)
            for piece in elements:
                if isinstance(piece, dict):
                    is_joined = isinstance(piece.get("text"), str)
                    rest = piece | {"text": None} if is_joined else piece
                    self._object(rest, field, path, within | PART)
        elif not field.is_part and (
            any(isinstance(element, dict | list) for element in elements)
            or (not elements and field.name in names.PAGES)
        ):
            self.held.append(Held(elements, field, path, within))
        else:
            for element in elements:
                if isinstance(element, str | dict | list):
                    self._value(element, field, path, within)

    def _add(self, value: str, field: Field, path: str, within: int) -> None:
        if within & CONTEXT:
            return
        if field.is_named:
            self.is_named = True
            self.is_sure |= field.reading is Reading.ALWAYS and field.name != "message"
        if text := text_of(value):
            self.texts.append((path, text))
            if not (self.has_body or field.is_heading):
                self.has_body = field.is_named or is_prose(text)


def below(path: str, inner: str) -> str:
    """Cut short, or long keys would be copied for every text that lies under them."""
    return f"{path}.{inner}"[:_LONGEST_PATH] if path and inner else path or inner


def _is_comment(key: str, value: Any) -> bool:
    """As against a blank, or the number or the list of a post's comments."""
    if isinstance(value, str):
        return bool(value.strip())
    if isinstance(value, dict) or names.simplify(key) not in names.TALLIES:
        return bool(value)
    return isinstance(value, list) and is_segmented(value)


def _is_keyed(value: dict[str, Any], field: Field) -> bool:
    for member in value.values():
        if not isinstance(member, dict):
            return False
    if field.name in _KEYED_BY_ANY_NAME and len(value) > 1:
        return True
    return 2 * sum(map(names.is_id, value)) >= len(value) > 0
