"""The figures that `report --json` prints, and the page shows."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from hatefilter.review.scanned import UNSURE
from hatefilter.review.tally import Tally

MOST_VALUES = 1000

Table = dict[str, dict[str, int]]


def figures(
    tally: Tally, by: Sequence[str], author_field: str, has_labels: bool = False
) -> dict[str, Any]:
    """Tables hold the values with the most flags, and `days` runs from the earliest."""
    ((records, flagged, unscored, undated),) = tally.select(
        "count(*), count(reason), total(points < 0), total(day IS NULL) FROM records"
    )
    ((wordings, decided, right),) = tally.select(
        "count(*), total(reason NOT NULL AND is_right NOT NULL), "
        "total(reason NOT NULL AND is_right) FROM wordings"
    )
    columns = dict(zip(by, tally.groups, strict=True))
    if tally.select("1 FROM records WHERE author NOT NULL LIMIT 1"):
        columns.setdefault(author_field, "author")
    tables = {field: _most_flagged(tally, column, has_labels) for field, column in columns.items()}
    days = tally.select("day, count(*), count(reason) FROM records WHERE day NOT NULL GROUP BY 1")
    targets: Counter[str] = Counter()
    for names, count in tally.select(
        "targets, count(*) FROM records WHERE targets NOT NULL GROUP BY 1"
    ):
        targets.update(dict.fromkeys(names.split(), count))
    return {
        "records": records,
        "flagged": flagged,
        "unscored": int(unscored),
        "repeated": tally.one("count(*) FROM copies") - wordings,
        "edits": wordings - records,
        "by": {field: table for field, (table, _) in tables.items()},
        "values": {field: count for field, (_, count) in tables.items()},
        "days": _table(sorted(days)),
        "undated": int(undated),
        "reasons": {
            reason: counts["flagged"]
            for reason, counts in _most_flagged(tally, "reason")[0].items()
        },
        "targets": dict(sorted(targets.items(), key=lambda each: (each[0] == UNSURE, -each[1]))),
        "languages": _most_flagged(tally, "language")[0],
        "decided": {
            "flagged": int(decided),
            "right": int(right),
            "share_right": right / decided if decided else None,
        },
    }


def _most_flagged(tally: Tally, column: str, has_labels: bool = False) -> tuple[Table, int]:
    """And how many values there are in all. A flag that was judged wrong raises none."""
    rows = tally.select(
        f"{column}, count(*), count(reason), sum(reason NOT NULL AND is_right IS 1), "
        "sum(reason NOT NULL AND is_right IS 0), count(*) OVER () FROM records "
        f"WHERE {column} NOT NULL GROUP BY 1 "
        "ORDER BY sum(reason NOT NULL AND is_right IS NOT 0) DESC, 4 DESC, 2 DESC, 1 LIMIT ?",
        MOST_VALUES,
    )
    return _table(rows, has_labels), rows[0][-1] if rows else 0


def _table(rows: list[Any], has_labels: bool = False) -> Table:
    names = ("records", "flagged", *("right", "wrong") * has_labels)
    return {value: dict(zip(names, counts, strict=False)) for value, *counts in rows}
