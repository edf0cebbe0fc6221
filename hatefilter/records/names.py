"""The one table of known field names, and what a name says about its field."""

import re
from functools import lru_cache


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Ranks: the lowest wins. 0 to 5 are these names themselves.
TEXT_NAMES = ("text", "body", "content", "message", "comment", "post")
CONTAINING, CONTAINING_POST, IN_SEGMENTS, NUMBER = range(len(TEXT_NAMES), len(TEXT_NAMES) + 4)

# Scored as well as the best field: always, or when the second name is there too.
COMPANIONS = _names("selftext spoilertext contentwarning fulltext")
COMPANION_BESIDE = {"title": "selftext"}
# An object under a text name may hold the text under one of these: {"content": {"rendered": …}}.
WRAPPED_TEXT = _names("rendered raw plain html markdown value simpletext")
# Arrays of pieces that join up into one text.
SEGMENTS = _names("runs segments fragments takeoutsegments")
REPLIES = _names("replies children comments")
# In a JSON document these hold records even when they are empty or the first have no text.
PAGES = REPLIES | _names("messages items data posts results records rows tweets statuses entries")
# Twitter cuts a retweet short; the whole text is in an element of this array.
RETWEETS = "referenced_tweets"

_ALSO_TEXT = _names("tweet msg")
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
# Other people's words and a record's trimmings: nothing below these is the record's text.
_CLOSED = _PEOPLE | _names(
    """parent root quoted quote referenced includes included entities facets mentions reactions
    attachments embed embeds card media preview flair richtext awardings badges emotes
    blocks options poll headers errors warnings"""
)
# What an earlier scan added, where spans and file names could pass for prose.
_EARLIER_RESULTS = _names(
    """hate_score hate_flag hate_source hate_spans hate_reason hate_target hate_language
    harm_toxic harm_insult harm_threat harm_obscene harm_sexual harm_spans"""
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
_CACHED_NAMES = 8192
_LONGEST_NAME = 200


def simplify(name: str) -> str:
    """The name without case, spaces or underscores."""
    return "".join(_words(name))


def rank(name: str) -> int | None:
    """How surely a field of this name is the comment; None if it is not."""
    return _rank(name) if len(name) <= _LONGEST_NAME else None


def is_closed(name: str) -> bool:
    return len(name) > _LONGEST_NAME or _is_closed(name)


def is_open(name: str) -> bool:
    """Whether the record's text may lie below this name."""
    return name == RETWEETS or not is_closed(name)


def _words(name: str) -> tuple[str, ...]:
    return _split(name[:_LONGEST_NAME])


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


@lru_cache(_CACHED_NAMES)
def _is_closed(name: str) -> bool:
    words = _words(name)
    if name in _EARLIER_RESULTS or "replyto" in "".join(words):
        return True
    # "user_comments" are comments, where "user" and "comment_author" are profiles.
    closing = _CLOSED - _PEOPLE if words and _rank(words[-1]) is not None else _CLOSED
    return not closing.isdisjoint(words)
