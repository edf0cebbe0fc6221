"""What a field's name says about it, on any platform."""

import re
from enum import IntEnum, auto
from functools import lru_cache

# Ranks: the lowest is the surest. 0 to 5 are these names themselves.
TEXT_NAMES = ("text", "body", "content", "message", "comment", "post")
CONTAINING, CONTAINING_POST = len(TEXT_NAMES), len(TEXT_NAMES) + 1
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
_ID = re.compile(r"-[\w-]+|(?=\D*+\d)\S+")
_CACHED_NAMES = 8192
LONGEST_NAME = 200


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Even one word under these is someone's writing, but they may also hold an id or a link.
WORDED = _names(
    """post title subject caption description summary contentwarning question answer reply
    remark review feedback"""
)
# An object under a text name may hold the text under one of these: {"content": {"rendered": …}}.
WRAPPED_TEXT = _names("rendered raw plain html markdown value simpletext")
# Arrays of pieces that join up into one text.
SEGMENTS = _names("runs segments fragments takeoutsegments")
REPLIES = _names("replies children comments")
# A post's record has these too, for the number or the list of its comments.
TALLIES = _names("comment reply")
# In a JSON document these hold records even when they are empty or the first have no text.
PAGES = REPLIES | _names("messages items data posts results records rows tweets statuses entries")
DIALOGUES = _names("conversation conversations dialog dialogue turns utterances history")
# An object with one of these keys marks a stretch of another text, as SQuAD's answers do.
OFFSETS = _names("answer_start start_offset start_char char_start")

_SAID = _names("reply remark review feedback answer caption cooked")
_ALSO_TEXT = _names("tweet msg")
_TEXT_ENDINGS = tuple(name for name in TEXT_NAMES if name not in WORDED)
_RENDERINGS = WRAPPED_TEXT | _names("display original")
_NOT_TEXT = _names(
    """id ids uuid guid key hash date time timestamp created updated edited published at
    url urls uri link links permalink href path type kind format lang language status state
    count counts num number total length size score likes karma votes rating offset seconds
    name username email ip by flair color colour hint sort title parent alt entities categories
    is has can"""
)
_PEOPLE = _names(
    "author authors user users account commenter owner sender from profile creator member members"
)
_TITLES = _names("title subject heading topic thread")
_SURROUNDINGS = _names(
    """headline article story page context parent
    prev previous preceding next succ following before after above below"""
)
_ASIDES = _TITLES | _SURROUNDINGS | {"name"}
_WRITERS = _PEOPLE | _names("name username poster by handle login uid email ip reviewer customer")


class Standing(IntEnum):
    """How surely a field holds a record's main text. The first is the surest."""

    TEXT = auto()  # `body`
    NAMED = auto()  # `comment_text`, `snippet.text`, `review`
    UNKNOWN = auto()
    ASIDE = auto()  # `title`, `next_comment`


@lru_cache(_CACHED_NAMES)
def standing(path: str) -> Standing:
    """`path` is dotted."""
    words, last = _words(path), path.rpartition(".")[2]
    if len(words) == 1 and words[0] in _TEXT_ENDINGS:
        return Standing.TEXT
    if not _ASIDES.isdisjoint(words):
        return Standing.ASIDE
    is_named = is_text(last) or simplify(last) in _SAID | WRAPPED_TEXT
    return Standing.NAMED if is_named else Standing.UNKNOWN


@lru_cache(_CACHED_NAMES)
def is_surroundings(path: str) -> bool:
    """As `prev` or `article_title`: the name says that the words are someone else's."""
    return not _SURROUNDINGS.isdisjoint(_words(path))


@lru_cache(_CACHED_NAMES)
def is_title(path: str) -> bool:
    return not (_TITLES.isdisjoint(_words(path)) or is_surroundings(path))


@lru_cache(_CACHED_NAMES)
def may_name_writer(name: str) -> bool:
    words = [word for word in _words(name) if word not in ("id", "name")] or _words(name)
    return len(words) == 1 and words[0] in _WRITERS


def simplify(name: str) -> str:
    """The name without case, spaces or underscores."""
    return "".join(_words(name))


def snake_case(name: str) -> str:
    return "_".join(_words(name))


def rank(name: str) -> int | None:
    """How surely a field of this name is the comment; None if the name does not say so."""
    return _rank(name) if len(name) <= LONGEST_NAME else None


def is_text(name: str) -> bool:
    """As `body`, `commentText` and `body_html` are, but not `comment_topic` or `comments`."""
    words = [word for word in _words(name) if word not in _RENDERINGS and word != "context"]
    last = words[-1] if words else ""
    return rank(name) is not None and (last.endswith(_TEXT_ENDINGS) or last in _ALSO_TEXT)


def is_id(key: str) -> bool:
    """Whether a key looks like data, and not like a field's name."""
    return _ID.fullmatch(key) is not None


def _words(name: str) -> tuple[str, ...]:
    return _split(name[:LONGEST_NAME])


@lru_cache(_CACHED_NAMES)
def _split(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(_CACHED_NAMES)
def _rank(name: str) -> int | None:
    words = _words(name)
    if len(words) == 1 and words[0] in TEXT_NAMES:
        return TEXT_NAMES.index(words[0])
    if not words or words[-1] in _PEOPLE or not _NOT_TEXT.isdisjoint(words):
        return None
    stems = [word.removesuffix("s") for word in words if word != "context"]
    if any(stem.endswith(TEXT_NAMES) or stem in _ALSO_TEXT for stem in stems):
        return CONTAINING_POST if "post" in stems else CONTAINING
    return None
