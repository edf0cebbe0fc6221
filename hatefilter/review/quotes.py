"""The opening of each comment that a card may have to quote, kept on disk beside the tally."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from hatefilter.formats.json.raw import parse, to_json
from hatefilter.review.parents import Quote

# Of the comments that share an id, so many are looked at on each side of a reply.
_MOST_NAMESAKES = 50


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
