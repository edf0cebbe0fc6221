"""Read and cut JSON text without rewriting it, so that every digit and escape stays."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec

from hatefilter.formats.json.cursor import Cursor
from hatefilter.formats.lines import count_of
from hatefilter.records import limits
from hatefilter.records.paths import object_of
from hatefilter.streams.encoding import decode

KEY_FIELD = "_key"
_decode_quickly = msgspec.json.Decoder().decode
_check_quickly = msgspec.json.Decoder(msgspec.Raw).decode
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_LINE_FEED = ord("\n")  # `in` finds a number among bytes several times as fast as a b"\n"
_BACKSLASH = ord("\\")
_has_escaped_colon = re.compile(rb"\\u003[aA]").search
_LONGEST_INTEGER = 100
# It takes what msgspec refuses: NaN, lone surrogates, raw control characters, huge numbers.
_tolerant = partial(
    json.JSONDecoder, strict=False, parse_int=lambda digits: int(digits[:_LONGEST_INTEGER])
)
_TOLERANT, _KEEPING_REPEATS = _tolerant(), _tolerant(object_pairs_hook=object_of)
# How JSON that was typed, pasted or printed by a program goes wrong, by what stands at the error.
_CAUSES = {
    r"```": "a Markdown code fence; remove it",
    r"//|/\*|#": "a comment, which JSON does not allow; remove it",
    r"'": "single quotes, as Python prints them; JSON needs double ones",
    r",\s*[\]}]": "a comma with nothing after it; remove it",
}
_split_quickly = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class MalformedError(ValueError):
    """Says what is wrong with one record, without quoting it."""


class Member(NamedTuple):
    """A member of an object, or an element of an array with its index as the key."""

    key: str | int
    start: int
    value_start: int
    end: int


def parse(raw: bytes) -> Any:
    try:
        try:
            value = _decode_quickly(raw)
        except ValueError:
            value = _TOLERANT.decode(decode(raw))
    except RecursionError:
        raise MalformedError(limits.TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise MalformedError(_reason(error)) from None
    if len(raw) > 2 * limits.NESTING and raw.count(b"{") + raw.count(b"[") > limits.NESTING:
        _check_depth(value)
    return value


def parse_fully(raw: bytes) -> Any:
    """As `parse`, but an object keeps each value of a repeated key."""
    value = parse(raw)
    if may_repeat_keys(raw, value):
        try:
            value = _KEEPING_REPEATS.decode(decode(raw))
        except RecursionError:  # within a value that a later one replaced
            raise MalformedError(limits.TOO_DEEP) from None
        _check_depth(value)
    return value


def parse_or_none(raw: bytes) -> Any:
    try:
        return parse_fully(raw)
    except MalformedError:
        return None


def is_value(raw: bytes) -> bool:
    try:
        parse(raw)
    except MalformedError:
        return False
    return True


def may_repeat_keys(raw: bytes, parsed: object) -> bool:
    """Each member that the parser dropped took a colon with it."""
    if _BACKSLASH in raw and _has_escaped_colon(raw):
        return True
    try:
        return count_of(b":", msgspec.json.encode(parsed)) != count_of(b":", raw)
    except UnicodeEncodeError:
        return True


def to_json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # a lone surrogate can only be written as an escape
        return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def members(raw: bytes) -> Iterator[Member]:
    """Where the parts of a valid object or array lie."""
    cursor = Cursor.in_parsed(raw)
    is_object = cursor.peek() == b"{"
    for index, _ in enumerate(cursor.items()):
        start = cursor.at
        key = parse(raw[start : start + len(cursor.take_key())]) if is_object else index
        value_start = cursor.at
        cursor.skip()
        end = value_start + len(raw[value_start : cursor.at].rstrip())
        yield Member(key, start, value_start, end)


def elements(raw: bytes) -> list[bytes]:
    return [raw[each.value_start : each.end] for each in members(raw)]


def spans(raw: bytes, paths: Collection[Sequence[str | int]]) -> list[tuple[int, int]]:
    """Where the values at `paths` lie, in the order of the text."""
    tails: dict[str | int, list[Sequence[str | int]]] = {}
    for path in paths:
        if not path:
            return [(0, len(raw))]
        tails.setdefault(path[0], []).append(path[1:])
    found = [each for each in members(raw) if each.key in tails] if raw[:1] in b"[{" else []
    return sorted(
        (member.value_start + start, member.value_start + end)
        for member in found
        for start, end in spans(raw[member.value_start : member.end], tails[member.key])
    )


def without_members(raw: bytes, choose: Callable[[list[str]], Collection[str]]) -> bytes:
    """`choose` is given the object's keys, and names those to remove."""
    found = list(members(raw))
    keys = choose([str(member.key) for member in found])
    for member in reversed([member for member in found if member.key in keys]):
        before, after = raw[: member.start], raw[member.end :]
        if before.rstrip().endswith(b","):
            raw = before.rstrip()[:-1] + after
        else:
            raw = before + after.lstrip().removeprefix(b",")
    return raw


def on_one_line(raw: bytes) -> bytes:
    if _LINE_FEED not in raw:
        return raw
    try:
        _check_quickly(raw)
    except ValueError:  # a line break may lie within a string, and there it parts words
        raw = _STRING.sub(lambda text: text[0].replace(b"\r", rb"\r").replace(b"\n", rb"\n"), raw)
    return b"".join(map(bytes.lstrip, raw.splitlines()))


def _reason(error: json.JSONDecodeError) -> str:
    reason, before = f"not valid JSON at character {error.pos + 1}", error.doc[: error.pos].rstrip()
    rest = "," * before.endswith(",") + error.doc[error.pos :]
    for pattern, cause in _CAUSES.items():
        if re.match(pattern, rest) or re.match(pattern, rest.removeprefix(",")):
            return f"{reason}: {cause}"
    return reason


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(limits.NESTING):
        inner = (
            part.values() if isinstance(part, dict) else part
            for part in level
            if isinstance(part, dict | list)
        )
        level = [
            child for children in inner for child in children if isinstance(child, dict | list)
        ]
    if level:
        raise MalformedError(limits.TOO_DEEP)


def with_key(raw: bytes, key: str, own_keys: Iterable[str]) -> bytes:
    """A member of an object keyed by id, with its key as its first field."""
    name, taken = KEY_FIELD, set(own_keys)
    while name in taken:
        name = f"_{name}"
    return b"{%s:%s%s%s" % (to_json(name), to_json(key), b"," if taken else b"", raw[1:])


def pairs(raw: bytes) -> list[tuple[str, bytes]]:
    """A key that is repeated comes as often."""
    with suppress(ValueError):
        found = _split_quickly(raw)
        values = list(map(bytes, found.values()))
        # A repeated key, which a dict loses, leaves quotes unaccounted for.
        if raw.count(b'"') == 2 * len(found) + b"".join(values).count(b'"'):
            return list(zip(found, values, strict=True))
    return [(str(each.key), raw[each.value_start : each.end]) for each in members(raw)]
