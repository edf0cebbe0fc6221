"""Tell replies, and a page's comments, from the parts of a record."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import partial
from typing import Any

from hatefilter.records import names
from hatefilter.records.finder import (
    CONTEXT,
    PART,
    THREAD,
    Held,
    Layer,
    Unfolded,
    named_texts,
    unfold,
)
from hatefilter.records.paths import without_brackets
from hatefilter.records.platforms import about


class Place(Enum):
    LINE = auto()  # one of several top-level values: a record, or a page of them
    DOCUMENT = auto()  # the only top-level value
    ELEMENT = auto()  # in an array of records
    REPLY = auto()  # in a collection within another record


class Splitter:
    def __init__(self, fields: Sequence[str]) -> None:
        """`fields` overrule detection."""
        self._fields = fields
        self._paths = [f"{without_brackets(field)}." for field in fields]

    def split(self, layer: Layer, place: Place) -> Unfolded:
        own = named_texts(layer.value, self._fields) if self._fields else None
        is_page = own is None if self._fields else not layer.is_named
        found = unfold(layer, partial(self._are_comments, layer, is_page))
        is_bare = is_page and (bool(self._fields) or not layer.has_body)
        if place is Place.DOCUMENT and is_bare and not found.records:
            found = unfold(layer, self._are_all_there_is)
        return found._replace(texts=own) if self._fields else found

    def is_record(self, layer: Layer, found: Unfolded, place: Place) -> bool:
        """As against a page, of which only the comments come out."""
        if not found.records:
            return True
        if found.records[0][0].members is layer.value:
            return False
        if found.texts and not layer.is_envelope and _is_titled_post(layer, found, place):
            return True
        return self._has_own_text(layer, found) or any(
            held.is_lone or _is_in_thread(held, place) for held, _ in found.records
        )

    def has_own_text(self, page: dict[str, Any]) -> bool:
        layer = Layer(page)
        return self._has_own_text(layer, self.split(layer, Place.ELEMENT))

    def has_text_field(self, value: Any) -> bool:
        return isinstance(value, dict) and self._is_named(Layer(value))

    def holds_comments(self, value: Any) -> bool:
        if isinstance(value, list):
            return any(self.is_comment(each) or self.holds_comments(each) for each in value)
        return isinstance(value, dict) and bool(self.split(Layer(value), Place.ELEMENT).records)

    def is_comment(self, value: Any) -> bool:
        """For a value whose surroundings are not known."""
        if not isinstance(value, dict):
            return False
        layer = Layer(value)
        return self._is_named(layer) or (layer.has_body and _has_identity(layer))

    def _has_own_text(self, layer: Layer, found: Unfolded) -> bool:
        if self._fields:
            return found.texts is not None
        is_posted = found.has_body or bool(found.texts and about(layer.value).author)
        return layer.is_named or (is_posted and not layer.is_envelope)

    def _are_comments(self, owner: Layer, is_page: bool, held: Held, members: list[Layer]) -> bool:
        return not self._is_asked_for(held) and any(
            self._is_comment_in(owner, is_page, held, member)
            for member in members
            if isinstance(member.value, dict) and names.OFFSETS.isdisjoint(member.value)
        )

    def _is_comment_in(self, owner: Layer, is_page: bool, held: Held, member: Layer) -> bool:
        is_named = self._is_named(member)
        if not (is_named or (member.has_body and not owner.is_envelope)):
            return False
        if held.within & PART:
            return is_named and about(member.value).author is not None
        if held.within & (THREAD | CONTEXT):
            return bool(held.within & THREAD)
        if held.field.name in names.PAGES and (is_page or not owner.is_sure):
            return True
        has_identity = isinstance(held.members, dict) or _has_identity(member)
        if is_page:
            return is_named or has_identity
        if not is_named:
            return about(member.value).author is not None
        return has_identity or member.value.keys() <= owner.value.keys()

    def _are_all_there_is(self, held: Held, members: list[Layer]) -> bool:
        """In a document with no text of its own, and no array that plainly holds comments."""
        has_text = any(each.texts for each in members if isinstance(each.value, dict))
        return not (self._is_asked_for(held) or held.within & PART) and (
            held.field.name in names.PAGES or has_text
        )

    def _is_named(self, layer: Layer) -> bool:
        return layer.is_named or named_texts(layer.value, self._fields) is not None

    def _is_asked_for(self, held: Held) -> bool:
        """A collection that a `--text-field` leads through is part of its record."""
        return any(path.startswith(f"{held.path}.") for path in self._paths)


def _has_identity(layer: Layer) -> bool:
    id_, author, time, _ = about(layer.value)
    return bool(id_ or author or time)


def _is_titled_post(layer: Layer, found: Unfolded, place: Place) -> bool:
    """Whether an object with only a title is someone's post, and the title no page's heading."""
    has_replies = any(held.within & THREAD for held, _ in found.records)
    return place is Place.REPLY or (place is Place.LINE and has_replies and _has_identity(layer))


def _is_in_thread(held: Held, place: Place) -> bool:
    """Whether an object without text is still a parent, such as a deleted comment, and no page."""
    if place in (Place.ELEMENT, Place.REPLY):
        return bool(held.within & THREAD)
    outermost = names.simplify(held.path.partition(".")[0])
    return place is Place.LINE and outermost in ("replies", "children")
