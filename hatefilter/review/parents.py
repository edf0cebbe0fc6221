"""The comment that a record answers: held in the record, named by it, or just above it."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from hatefilter.formats.json.raw import parse, to_json
from hatefilter.records import names
from hatefilter.records.finder import find_texts
from hatefilter.records.platforms import Keys, about, cached_by_keys
from hatefilter.records.prose import is_prose
from hatefilter.review.reading import unguarded

QUOTED_CHARACTERS = 1000
_LONGEST_ID = 200
_DEEPEST = 5
# Whole names in lower case, without underscores or dots, so that a flattened column fits too.
_HOLDERS = (
    "attributes|comment|commit|content|data|message|mrelatesto|node|post|record|reply|snippet"
)
_KIND = "(?:comment|message|msg|note|post|status|tweet)?"
_RELATION = "parent|(?:m?in)?(?:reply|replied|replying|response)to|referenced?"
_ANSWERED = rf"(?:{_HOLDERS}|wp)*(?:{_RELATION}){_KIND}"
_is_holder = re.compile(_HOLDERS).fullmatch
_names_parent = re.compile(
    rf"{_ANSWERED}(?:(?:dsq|event)?id(?:str)?|cid|uri|number)?|replyid|threadts"
).fullmatch
_quotes_parent = re.compile(rf"{_ANSWERED}(?:text|selftext|body|content)?").fullmatch
_names_its_author = re.compile(
    rf"{_ANSWERED}(?:author|user|from)?(?:(?:user|screen)?name)?"
).fullmatch
_ID_NAMES = ("id", "idstr", "dsqid", "messageid", "eventid", "uri")
# What replies call a comment, where that is not its id: on Slack and on Discourse.
_OTHER_NAMES = ("ts", "post_number")
# Of the comments that share an id, so many are looked at on each side of a reply.
_MOST_NAMESAKES = 50


class Quote(NamedTuple):
    """Words that a card shows beside its own."""

    text: str
    author: str | None
    source: str | None = None
    is_guess: bool = False


class Parent(NamedTuple):
    """What a record tells of the comment that it answers."""

    name: str | None = None
    quote: Quote | None = None


def excerpt(text: str) -> str:
    return text if len(text) <= QUOTED_CHARACTERS else f"{text[:QUOTED_CHARACTERS]}…"


def names_of(values: dict[str, Any], id_: str) -> set[str]:
    """All that a reply may call this record."""
    found = [id_, *(values[key] for key in _OTHER_NAMES if key in values)]
    if "selftext" in values:
        found.append(f"t3_{id_}")
    return set(filter(None, map(_name, found)))


def parent_of(values: dict[str, Any], id_: str | None) -> Parent:
    name = text = author = None
    for key, value in _about_parent(values):
        if isinstance(value, dict):
            ids = {names.simplify(inner): each for inner, each in value.items()}
            name = name or next(filter(None, (_name(ids.get(each)) for each in _ID_NAMES)), None)
            if not text and (texts := find_texts(value)):
                text = min(texts, key=lambda pair: names.standing(pair[0]))[1]
                author = about(value).author
        elif _names_parent(key) and (found := _name(value)):
            name = name or (found if found != id_ else None)
        elif isinstance(value, str) and _quotes_parent(key):
            # Under `reply_to` there may be a person, and under `reference` a source.
            is_said = key.endswith(names.TEXT_NAMES) or (is_prose(value) and key != "reference")
            text = text or (unguarded(value).strip() if is_said else None)
        elif isinstance(value, str) and _names_its_author(key):
            author = author or unguarded(value).strip()
    if not name and id_ and id_.startswith("Ug") and "." in id_:  # YouTube's "parent.reply"
        name = id_.partition(".")[0]
    if name and name.startswith("at://") and "did" in values:  # Jetstream's ids are the last part
        name = name.rpartition("/")[2]
    quote = Quote(excerpt(text), author and author[:_LONGEST_ID]) if text else None
    return Parent(name, quote)


def whereabouts(places: set[str], parent: Parent) -> list[str]:
    """The channel, thread and the like, without what is one comment's alone."""
    return [
        place[:_LONGEST_ID]
        for place in places
        if "/" not in place and _spelled_alike(place) != parent.name
    ]


def had_replies(values: dict[str, Any]) -> bool:
    """A scan puts nested replies after their parent, and leaves their collection empty."""
    return any(_is_emptied(values[key]) for key in _keys_of_replies(tuple(values)))


def _is_emptied(value: object) -> bool:
    if isinstance(value, dict):
        return not value or any(map(_is_emptied, value.values()))
    return value in ([], "[]")


def _about_parent(values: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    for key, simple, is_holder in _keys_of_parent(tuple(values)):
        value = values[key]
        if simple == "referencedtweets":
            for each in value if isinstance(value, list) else ():
                if isinstance(each, dict) and each.get("type") == "replied_to":
                    yield "parent", each
        elif is_holder:
            # A comment inside another has a parent of its own.
            is_wrapped = isinstance(value, dict) and not (_has_text(values) and _has_text(value))
            if is_wrapped and depth < _DEEPEST:
                yield from _about_parent(value, depth + 1)
        elif not isinstance(value, dict) or _quotes_parent(simple):
            yield simple, value


def _has_text(values: dict[str, Any]) -> bool:
    return any(type(values.get(key)) is str for key in names.TEXT_NAMES)


def _name(value: object) -> str | None:
    """None for prose, which a field such as `parent_comment` may hold instead."""
    if type(value) not in (str, int, float):
        return None
    text = unguarded(str(value).strip())
    is_id = len(text) <= _LONGEST_ID and len(text.split()) == 1
    return _spelled_alike(text) if is_id else None


def _spelled_alike(id_: str) -> str:
    """Without Reddit's prefix, or what pandas adds in a column with gaps."""
    return id_.removeprefix("t1_").removesuffix(".0")


@cached_by_keys
def _keys_of_parent(keys: Keys) -> list[tuple[str, str, bool]]:
    """Each with its simple form, and whether it may only hold such keys."""
    tests = (_is_holder, _names_parent, _quotes_parent, _names_its_author)
    return [
        (key, simple, bool(_is_holder(simple)))
        for key, simple in zip(keys, map(names.simplify, keys), strict=True)
        if simple == "referencedtweets" or any(test(simple) for test in tests)
    ]


@cached_by_keys
def _keys_of_replies(keys: Keys) -> list[str]:
    return [key for key in keys if not names.REPLIES.isdisjoint(names.snake_case(key).split("_"))]


class Quotable(NamedTuple):
    place: int
    source: str
    author: str | None
    text: str
    whereabouts: list[str]
    names: Iterable[str]


class Quotes:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute(
            "CREATE TABLE quotes (place INTEGER PRIMARY KEY, source, author, text, whereabouts)"
        )
        database.execute("CREATE TABLE names (name, place)")

    def add(self, comments: list[Quotable]) -> None:
        self._database.executemany(
            "INSERT INTO quotes VALUES (?, ?, ?, ?, ?)",
            ((*each[:4], to_json(each.whereabouts)) for each in comments),
        )
        self._database.executemany(
            "INSERT INTO names VALUES (?, ?)",
            ((name, each.place) for each in comments for name in each.names),
        )

    def at(self, place: int) -> Quote | None:
        query = "SELECT text, author, source FROM quotes WHERE place = ? AND text != ''"
        return next((Quote(*row) for row in self._database.execute(query, (place,))), None)

    def named(self, name: str, place: int, source: str, whereabouts: list[str]) -> Quote | None:
        """The parent of the reply at `place`. Ids may start anew in each channel or file."""
        self._database.execute("CREATE INDEX IF NOT EXISTS by_name ON names (name, place)")
        here, found = set(whereabouts), []
        for side in ("< ? ORDER BY place DESC", "> ? ORDER BY place"):
            for text, author, its_source, its_whereabouts in self._database.execute(
                "SELECT text, author, source, whereabouts FROM names JOIN quotes USING (place) "
                f"WHERE name = ? AND place {side} LIMIT ?",
                (name, place, _MOST_NAMESAKES),
            ):
                there = set(parse(its_whereabouts))
                if here <= there or there <= here:
                    found.append(Quote(text, author, its_source))
        if beside := [quote for quote in found if quote.source == source]:
            found = beside[:1]
        is_clear = len({quote.author or quote.text for quote in found}) == 1
        return found[0] if is_clear and found[0].text else None
