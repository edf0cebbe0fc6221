"""Find all that a record's author wrote, and the comments by others that the record holds.

Every string is in one place or the other, unless platforms.toml leaves it out or it is neither
prose nor under a text name. Each value is visited once, however deep the replies go.
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hatefilter.records.layer import CONTEXT, Held, Layer, below
from hatefilter.records.paths import follow, without_brackets
from hatefilter.records.text import text_of

# (field, text) pairs. Empty: the text field is there but blank. None: there is no such field.
Texts = list[tuple[str, str]] | None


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
