"""How to read each field of an object. That follows from the keys, and is worked out once."""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import msgspec

from hatefilter.records import names
from hatefilter.records.platforms import Fallback, Keys, Platform, cached_by_keys, platforms_with
from hatefilter.records.prose import is_code, is_prose

_KINDS = """leave_out context post labels own text short parts tokens segments previews
    headings""".split()
_CACHED_FIELDS = 8192
_CACHED_RULES = 256
Pattern = tuple[str, str]  # one of _KINDS, and a pattern of platforms.toml


class ScoreWhen(Enum):
    """Which of a field's strings are scored."""

    ALWAYS = auto()
    UNLESS_CODE = auto()
    IF_PROSE = auto()
    NEVER = auto()


TESTS: dict[ScoreWhen, Callable[[str], bool]] = {
    ScoreWhen.ALWAYS: lambda value: True,
    ScoreWhen.UNLESS_CODE: lambda value: not is_code(value),
    ScoreWhen.IF_PROSE: is_prose,
    ScoreWhen.NEVER: lambda value: False,
}


class Field(msgspec.Struct, frozen=True):
    key: str
    name: str  # simplified
    reading: ScoreWhen
    takes: Callable[[str], bool]
    inner: "Scope"
    is_worded: bool = False  # even a string that is no prose may count
    is_named: bool = False  # as a comment's text; a title or a summary is not
    is_left_out: bool = False  # with all that lies below it
    is_context: bool = False
    is_post: bool = False  # context, but only beside a comment
    is_label: bool = False  # left out or context, but for a sentence in its place
    is_own: bool = False
    is_comment: bool = False  # or a tally of comments
    is_part: bool = False
    is_heading: bool = False
    is_preview: bool = False
    is_tokens: bool = False
    joins: bool = False  # a list here may be one text
    skip_if: dict[str, Keys] = {}


class Shape(NamedTuple):
    fields: tuple[Field, ...]
    fallbacks: tuple[Fallback, ...]
    is_envelope: bool
    prose_keys: Keys
    comments: Keys  # if these hold no comment, the object is a post, and `post_shape` holds


class Scope:
    """What the objects around an object say about it."""

    def __init__(self, patterns: tuple[Pattern, ...], outer: ScoreWhen) -> None:
        """`outer` is the reading of the field that the object lies under."""
        self._patterns, self.outer = patterns, outer
        self.shape = cached_by_keys(lambda keys: self._shape(keys, False))
        self.post_shape = cached_by_keys(lambda keys: self._shape(keys, True))

    def rules(self, keys: Iterable[str]) -> "Rules":
        """For an object that has these keys."""
        return _rules(tuple(platforms_with(keys)), self._patterns, self.outer)

    def _shape(self, keys: Keys, is_post: bool) -> Shape:
        rules, has_text = self.rules(keys), any(map(names.is_text, keys))
        fields = tuple(rules.field(key, has_text, is_post) for key in keys)
        comments = (key for key, field in zip(keys, fields, strict=True) if field.is_comment)
        return Shape(
            fields,
            rules.fallbacks,
            rules.is_envelope,
            tuple(filter(is_prose, keys)),
            tuple(comments) if any(field.is_post for field in fields) else (),
        )


class Rules:
    """The rows of platforms.toml that hold for an object, ready to try on its keys."""

    def __init__(
        self, rows: tuple[Platform, ...], inherited: tuple[Pattern, ...], outer: ScoreWhen
    ) -> None:
        own = ((kind, each) for row in rows for kind in _KINDS for each in getattr(row, kind))
        steps = [(kind, *pattern.partition("/")) for kind, pattern in (*inherited, *own)]
        self._matchers = {
            kind: re.compile("|".join(patterns)).fullmatch
            for kind in _KINDS
            if (patterns := [first for of, first, slash, _ in steps if of == kind and not slash])
        }
        self._deeper = [(first, (kind, rest)) for kind, first, slash, rest in steps if slash]
        self._skip_if = {name: test for row in rows for name, test in row.skip_if.items()}
        self._outer = outer
        self.fallbacks = tuple(row.fallback for row in rows if row.fallback)
        self.is_envelope = any(row.is_envelope for row in rows)

    def field(self, key: str, is_beside_text: bool = False, is_of_post: bool = False) -> Field:
        if len(key) > names.LONGEST_NAME:
            key = key[: names.LONGEST_NAME] + "…"
        return _cached_field(self, key, is_beside_text, is_of_post)

    def _field(self, key: str, is_beside_text: bool, is_of_post: bool) -> Field:
        snake, name = names.snake_case(key), names.simplify(key)
        kinds = {kind for kind, matches in self._matchers.items() if matches(snake)}
        if "post" in kinds:
            kinds = kinds - {"post", "context", "labels"} if is_of_post else kinds | {"context"}
        is_label = "labels" in kinds and kinds.isdisjoint(("leave_out", "short"))
        if is_label and "context" not in kinds:
            kinds.add("leave_out")
        is_worded = "short" in kinds or name in names.WORDED
        if "text" in kinds or names.is_text(key):
            reading = ScoreWhen.ALWAYS
        elif is_worded or (names.rank(key) == names.CONTAINING and not is_beside_text):
            reading = ScoreWhen.UNLESS_CODE
        else:
            reading = self._outer if name in names.WRAPPED_TEXT else ScoreWhen.IF_PROSE
        deeper = tuple(rest for first, rest in self._deeper if re.fullmatch(first, snake))
        is_always = reading is ScoreWhen.ALWAYS
        is_part = bool(kinds & {"parts", "tokens", "previews"})
        own = ScoreWhen.NEVER if kinds & {"leave_out", "context"} else reading
        return Field(
            key,
            name,
            own,
            TESTS[own],
            _scope(deeper, reading),
            is_worded=own in (ScoreWhen.ALWAYS, ScoreWhen.UNLESS_CODE),
            is_named=is_always
            or (reading is ScoreWhen.UNLESS_CODE and names.rank(key) is not None),
            is_left_out="leave_out" in kinds,
            is_context="context" in kinds,
            is_post="post" in kinds and "leave_out" not in kinds,
            is_label=is_label,
            is_own=is_part or "own" in kinds,
            is_comment=own is ScoreWhen.ALWAYS or name in names.TALLIES,
            is_part=is_part,
            is_heading="headings" in kinds and not is_always,
            is_preview="previews" in kinds,
            is_tokens="tokens" in kinds and own is not ScoreWhen.NEVER,
            joins=is_always or bool(kinds & {"segments", "tokens"}) or name in names.SEGMENTS,
            skip_if=self._skip_if.get(snake, {}),
        )


def is_label(key: str) -> bool:
    """On any platform."""
    return OUTERMOST.rules(()).field(key).is_label


_cached_field = lru_cache(_CACHED_FIELDS)(Rules._field)
_rules = lru_cache(_CACHED_RULES)(Rules)
_scope = lru_cache(_CACHED_RULES)(Scope)
OUTERMOST = _scope((), ScoreWhen.IF_PROSE)
RECORD = Field("", "", ScoreWhen.IF_PROSE, is_prose, OUTERMOST)
_IN_A_TURN = _scope((("text", "value|parts|utterance"),), ScoreWhen.IF_PROSE)
TURN = Field("", "", ScoreWhen.IF_PROSE, is_prose, _IN_A_TURN)
