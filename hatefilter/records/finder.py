"""Find all that a record's author wrote, and the comments by others that the record holds.

Every string is in one place or the other, unless platforms.toml leaves it out or it is neither
prose nor under a text name. Each value is visited once, however deep the replies go.
"""

import re
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hatefilter.records import names
from hatefilter.records.paths import follow, without_brackets
from hatefilter.records.platforms import Fallback, about
from hatefilter.records.prose import is_code, is_prose, may_hold_prose, sentence_of, sentences_in
from hatefilter.records.shapes import RECORD, TURN, Field, ScoreWhen
from hatefilter.records.text import is_segmented, text_of
from hatefilter.records.threads import opens, precedes

# What a value lies within, as bits.
PART, THREAD, CONTEXT = 1, 2, 4
_LONGEST_PATH = 300
_WITHOUT_TEXT = frozenset({int, float, bool, type(None)})
_LONE = tuple("reply response answer firstcomment lastcomment latestcomment topcomment".split())
_KEYED_BY_ANY_NAME = names.REPLIES | {"messages", "posts"}
# (field, text) pairs. Empty: the text field is there but blank. None: there is no such field.
Texts = list[tuple[str, str]] | None
_links_in = re.compile(r"https?://[^\s<>]+").findall
_SPEAKERS = ("role", "from", "speaker", "sender", "author")
_MODELS = frozenset("assistant gpt chatbot model ai".split())
_ROLES = _MODELS.union(
    "system developer user human prompter bot tool function function_call observation".split()
)
# A message that names its conversation lies among those of others.
_OF_A_ROW = frozenset("chatid conversationid sessionid threadid".split())


class Held(NamedTuple):
    """An array of objects, an object of them keyed by id, or a lone reply."""

    members: list[Any] | dict[str, Any]
    field: Field
    path: str
    within: int
    is_lone: bool = False


class Layer:
    """One object's own texts, and the collections in it, which are not looked into."""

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
            elif kind is dict and field.name.endswith(_LONE) and not within & (PART | CONTEXT):
                self._reply(inner, value, field, below(path, field.key), within)
            elif field.is_named or kind not in _WITHOUT_TEXT:
                if kind is list and inner and (field.skip_if or field.is_preview):
                    inner = own_elements(inner, field, value)
                self._value(inner, field, below(path, field.key), within)

    def _reply(
        self, reply: dict[str, Any], owner: dict[str, Any], field: Field, path: str, within: int
    ) -> None:
        """Under `reply`, some sites keep the answer, and others the comment that is answered.

        Elsewhere an earlier time proves nothing, since an edit may have renewed the record's.
        """
        its, own = about(reply), about(owner)
        is_anothers = its.author and own.author and its.author != own.author
        is_a_turn = str(its.author).lower() in _MODELS and not (its.id or its.time)
        may_be_parent = field.name == "reply" or "parent" in field.name
        if not is_anothers or is_a_turn or field.is_context or field.is_part:
            self._value(reply, field, path, within)
        elif not (may_be_parent and precedes(its.time, own.time)):
            self.held.append(Held([reply], field, path, THREAD, is_lone=True))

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
        elif field.is_tokens:
            words = [each for each in elements if isinstance(each, str)]
            if not all(map(is_code, words)):
                self._add(" ".join(words), field, path, within)
            if any(isinstance(each, dict | list) for each in elements):  # perhaps signed comments
                self.held.append(Held(elements, field, path, within))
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
            for element in (*elements, sentence_of(elements)):
                if isinstance(element, str | dict | list):
                    self._value(element, field, path, within)

    def _add(self, value: str, field: Field, path: str, within: int) -> None:
        if within & CONTEXT:
            return
        if field.is_named:
            self.is_named = True
            self.is_sure |= field.reading is ScoreWhen.ALWAYS and field.name != "message"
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


class Unfolded(NamedTuple):
    texts: Texts
    has_body: bool  # some text is more than what a page calls itself
    # The collections that leave the record, each with a layer for each of its members.
    records: list[tuple[Held, list[Layer]]]


def find_texts(record: dict[str, Any], fields: Sequence[str] = ()) -> Texts:
    """For a record that stays whole, so that its replies count for it. `fields`: only these."""
    if fields:
        return named_texts(record, fields)
    return unfold(Layer(record), lambda held, members: False).texts


def named_texts(record: dict[str, Any], fields: Sequence[str]) -> Texts:
    found = [
        (field, value)
        for field in fields
        for _, value in follow(record, field if field in record else without_brackets(field))
        if not isinstance(value, dict)
    ]
    return [(field, text) for field, value in found if (text := text_of(value))] if found else None


def unfold(layer: Layer, are_records: Callable[[Held, list[Layer]], bool]) -> Unfolded:
    """Each collection in `layer` is either records of their own, or more of this one's text."""
    texts, is_named, has_body = list(layer.texts), layer.is_named, layer.has_body
    labels, records = list(layer.labels), []
    waiting = deque(layer.held)
    while waiting:
        held = waiting.popleft()
        values = held.members.values() if isinstance(held.members, dict) else held.members
        members = [Layer(value, held.field) for value in values]
        if are_records(held, members):
            records.append((held, members))
            continue
        for member in members:
            waiting += (
                inner._replace(path=below(held.path, inner.path), within=held.within | inner.within)
                for inner in member.held
            )
            if not held.within & CONTEXT:
                texts += ((below(held.path, path), text) for path, text in member.texts)
                labels += ((below(held.path, path), text) for path, text in member.labels)
                is_named |= member.is_named and isinstance(member.value, dict)
                has_body |= member.has_body
    return Unfolded(_settled(texts, labels, is_named, layer), has_body, records)


def own_texts(layer: Layer, fields: Sequence[str]) -> Texts:
    """For a layer that holds no collection."""
    if fields:
        return named_texts(layer.value, fields)
    return _settled(layer.texts, layer.labels, layer.is_named, layer)


def _settled(
    texts: list[tuple[str, str]], labels: list[tuple[str, str]], is_named: bool, layer: Layer
) -> Texts:
    if texts:
        return texts + labels if labels else texts
    if layer.number:
        return [layer.number, *labels]
    return [] if is_named else None


def without_fallback(message: dict[str, Any], fallback: Fallback) -> dict[str, Any]:
    """A reply without the copy of its parent that it opens with."""
    if type(message) is not dict or not any(follow(message, ".".join(fallback.proof))):
        return message
    return message | {
        key: text[copy.end() :]
        for key, pattern in fallback.patterns.items()
        if type(text := message.get(key)) is str and (copy := re.match(pattern, text))
    }


def own_elements(elements: list[Any], field: Field, owner: dict[str, Any]) -> list[Any]:
    """All but quoted posts and the previews of links."""
    beside = (text for text in owner.values() if field.is_preview and type(text) is str)
    links = {link for text in beside for link in _links_in(text)}
    links |= {link.partition(")")[0] for link in links}  # as in Markdown

    def is_borrowed(element: dict[str, Any]) -> bool:
        if kinds := [key for key in field.skip_if if key in element]:
            return any(element[key] in field.skip_if[key] for key in kinds)
        link = element.get("message_link") or element.get("url")
        return type(link) is str and link in links

    return [each for each in elements if not (type(each) is dict and is_borrowed(each))]


def are_turns(elements: list[Any], name: str) -> bool:
    """`name` is that of the array, simplified."""
    first = elements[0] if elements else None
    if not isinstance(first, dict):
        return False
    is_dialogue = name in names.DIALOGUES
    speaker = next((key for key in _SPEAKERS if key in first), None)
    if speaker is None:
        return is_dialogue and "assistant" in first
    roles = {str(each.get(speaker)).lower() for each in elements if isinstance(each, dict)}
    is_shaped = first.keys() == {"from", "value"} or first.keys() == {"role", "content"}
    if not (is_dialogue or is_shaped or roles <= _ROLES):
        return False
    # A comment has an id, a time or an author beside any role. A model's log has the first two.
    known = about({key: value for key, value in first.items() if key != speaker})
    if known.author or not any(known):
        return not known.author
    is_a_row = not _OF_A_ROW.isdisjoint(map(names.simplify, first))
    is_with_a_model = roles <= _ROLES and not roles.isdisjoint(_MODELS)
    return (is_dialogue or name == "messages") and is_with_a_model and not is_a_row
