"""Count each record once, on disk, so that any number of them fit in bounded memory."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from hatefilter.errors import OutputError
from hatefilter.review.parents import Quotes

# What `add` takes for each copy of a record, before its group for each --by field.
COLUMNS = (
    "place",  # from 1, in the order of reading
    "key",
    "export",  # null, unless equal keys within that export are different records
    "points",
    "reason",
    "urgency",  # null, unless the page may list it
    "is_right",
    "unsure_label",  # the label behind is_right, if that may be another comment's
    "targets",
    "language",
    "day",
    "author",
    "circumstances",  # which tell comments with one id and text apart
    "comment",  # the same for each wording of an edited comment; null where that cannot be told
)
# A label may fit only one format's copy. It holds for the others that have its reason.
_SHARE_LABELS = """
    UPDATE copies SET is_right = labelled.is_right FROM (
        SELECT key, circumstances, ifnull(reason, 'hate') AS reason,
            avg(is_right) >= 0.5 AS is_right
        FROM copies WHERE is_right NOT NULL AND export IS NULL GROUP BY 1, 2, 3
    ) AS labelled
    WHERE urgency NOT NULL AND copies.key = labelled.key
        AND copies.circumstances IS labelled.circumstances
        AND ifnull(copies.reason, 'hate') = labelled.reason
"""
# Where copies differ, an undecided flag counts, then any flag, then a score, then the first.
_MERGE = """
    CREATE TABLE wordings AS SELECT
        max(((reason NOT NULL) * (2 + 2 * (is_right IS NULL)) + (points >= 0) << 48) - place),
        place, points, reason, urgency, targets, language, day, author, is_right, comment {groups},
        iif(urgency NOT NULL, lower(hex(key)) || '.' || repeat, NULL) AS name,
        group_concat(place) FILTER (WHERE urgency NOT NULL) AS places
    FROM (
        SELECT *, 1 AS repeat FROM copies WHERE export IS NULL
        UNION ALL
        SELECT *, row_number() OVER (PARTITION BY key, export ORDER BY place)
        FROM copies WHERE export NOT NULL
    )
    GROUP BY key, repeat, circumstances
"""
# Of an edited comment, a confirmed flag counts, then an undecided one, then the highest score.
_EDITS = """
    CREATE TABLE edits (place INTEGER PRIMARY KEY, comment, rank);
    INSERT INTO edits SELECT place, comment, row_number() OVER (
        PARTITION BY comment ORDER BY reason IS NULL, ifnull(is_right, 0.5) DESC, points DESC, place
    )
    FROM wordings WHERE comment IN (
        SELECT comment FROM wordings WHERE comment NOT NULL GROUP BY 1 HAVING count(*) > 1
    );
    CREATE INDEX by_comment ON edits (comment, rank);
    CREATE VIEW records AS SELECT * FROM wordings
    WHERE place NOT IN (SELECT place FROM edits WHERE rank > 1);
"""
# Reasons take turns, so that a common one cannot crowd out a rare one. Near misses come last.
# Browsers hold marks by names that leave the circumstances out, so namesakes are numbered.
_QUEUE = """
    SELECT iif(namesake = 1, name, name || '.' || namesake), place, places, day FROM (
        SELECT *, row_number() OVER (PARTITION BY name ORDER BY place) AS namesake
        FROM wordings WHERE urgency NOT NULL
    )
    WHERE is_right IS NULL
    ORDER BY
        reason IS NULL,
        row_number() OVER (PARTITION BY reason ORDER BY urgency DESC, place),
        urgency DESC
    LIMIT ?
"""


class Waiting(NamedTuple):
    name: str  # the same in every report that holds the record
    place: int
    other_places: list[int]
    day: str | None


class Tally:
    """Add every copy, then `merge`, then ask `records`, or `wordings` to have edits apart."""

    def __init__(self, database: sqlite3.Connection, group_count: int) -> None:
        self._database = database
        self.groups = [f"group_{at}" for at in range(group_count)]
        columns = [*COLUMNS, *self.groups]
        database.execute("PRAGMA journal_mode = OFF")
        database.execute(f"CREATE TABLE copies ({', '.join(columns)})")
        database.execute("CREATE TABLE details (place INTEGER PRIMARY KEY, content)")
        self.quotes = Quotes(database)
        self._insert = f"INSERT INTO copies VALUES ({', '.join('?' * len(columns))})"

    def add(self, copies: Sequence[Sequence[object]], details: Sequence[tuple[int, bytes]]) -> None:
        self._database.executemany(self._insert, copies)
        self._database.executemany("INSERT INTO details VALUES (?, ?)", details)

    def merge(self, settle_day: Callable[[str], str | None], placed_labels: Iterable[int]) -> int:
        """Returns the number of records whose day could not be settled."""
        self._database.execute(
            "UPDATE copies SET is_right = NULL "
            "WHERE unsure_label IN (SELECT value FROM json_each(?))",
            (json.dumps(list(placed_labels)),),
        )
        self._database.execute(_SHARE_LABELS)
        self._database.execute(_MERGE.format(groups="".join(f", {name}" for name in self.groups)))
        self._database.executescript(_EDITS)
        self._database.create_function("settle", 1, settle_day)
        is_open = "day LIKE '% %'"
        unsettled: int = self.one(f"count(*) FROM records WHERE {is_open} AND settle(day) IS NULL")
        self._database.execute(f"UPDATE wordings SET day = settle(day) WHERE {is_open}")
        return unsettled

    def select(self, query: str, *values: object) -> list[Any]:
        return self._database.execute(f"SELECT {query}", values).fetchall()

    def one(self, query: str, *values: object) -> Any:
        return self.select(query, *values)[0][0]

    def queue(self, most: int) -> Iterator[Waiting]:
        """The undecided records, those first that a page should least leave out."""
        for name, place, places, day in self._database.execute(_QUEUE, (most,)):
            yield Waiting(name, place, sorted(set(map(int, places.split(","))) - {place}), day)

    def other_wordings(self, place: int, most: int) -> list[int]:
        rows = self.select(
            "other.place FROM edits JOIN edits AS other USING (comment) "
            "WHERE edits.place = ? AND other.place != edits.place ORDER BY other.rank LIMIT ?",
            place,
            most,
        )
        return [other for (other,) in rows]

    def details(self, place: int) -> bytes:
        content: bytes = self.one("content FROM details WHERE place = ?", place)
        return content


@contextmanager
def open_tally(group_count: int) -> Iterator[Tally]:
    """Its files have no names, so nothing is left behind however the run ends."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            yield Tally(database, group_count)
    except sqlite3.OperationalError as error:
        raise OutputError(
            f"the report's temporary files cannot be written: {error}. "
            "Free some space, or set TMPDIR to a folder that has it."
        ) from error
