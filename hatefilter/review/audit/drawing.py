"""Draw a sample from scanned records, which wait on disk until their ranks are known."""

import json
import pickle
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hatefilter.errors import OutputError, UsageError
from hatefilter.formats.fields import fields_of
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.origin import Spool
from hatefilter.formats.registry import BY_NAME
from hatefilter.records.batch import Batch, Part, Record
from hatefilter.records.results import Results
from hatefilter.review.audit import survey
from hatefilter.review.audit.draws import DRAW, WEIGHT, Draw, Fingerprint
from hatefilter.review.labels import label_field_for
from hatefilter.review.reading import RecordSource, short_hash
from hatefilter.review.report import render_page
from hatefilter.review.shortlist import details_at, parent_at, shown_parent
from hatefilter.review.tally import Tally
from hatefilter.review.times import readings
from hatefilter.streams.compression import format_suffix
from hatefilter.streams.destination import Write
from hatefilter.terminal import warn
from hatefilter.verdicts.fields import PREFIXES


class Drawn(NamedTuple):
    source: Part
    record: Record
    place: int
    draw: Draw


class RecordSpool(Spool):
    """Compressed, since it holds all of the input."""

    def add_records(self, source: RecordSource, records: list[Record]) -> None:
        packed = zlib.compress(pickle.dumps((Part(source.name, source.table), records)), 1)
        self.add((len(records), packed))

    def at(self, places: Sequence[int]) -> dict[int, tuple[Part, Record]]:
        """A record's place counts from 1, in the order of reading."""
        found: dict[int, tuple[Part, Record]] = {}
        wanted, first = sorted(places), 1
        for count, packed in self:
            if here := wanted[bisect_left(wanted, first) : bisect_left(wanted, first + count)]:
                source, records = pickle.loads(zlib.decompress(packed))
                found |= {place: (source, records[place - first]) for place in here}
            first += count
        return found


def draw_sample(
    tally: Tally, spool: RecordSpool, size: int, seed: int | None, since: str | None
) -> list[Drawn]:
    """From the scored records, each counted once as in the report."""
    is_in = "day >= ?" if since else "? IS NULL"
    _check_frame(tally, is_in, since)
    frame, group = f"FROM records WHERE points >= 0 AND {is_in}", next(iter(tally.groups), "''")
    ((values, records),) = tally.select(f"count(DISTINCT {group}), count(*) {frame}", since)
    largest = dict(
        tally.select(
            f"{group}, count(*) {frame} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?",
            since,
            survey.own_groups(values, size),
        )
    )
    sizes = [*largest.values(), records - sum(largest.values())]
    strata = survey.strata(list(filter(None, sizes)), size)
    ranks, numbers = survey.draw(strata, np.random.default_rng(seed))

    by_group = f"CASE {group} {''.join(f'WHEN ? THEN {at} ' for at in range(len(largest)))}END"
    order = f"{by_group} NULLS LAST, " * bool(largest) + "points DESC, place"
    places = dict(
        tally.select(
            f"* FROM (SELECT row_number() OVER (ORDER BY {order}) - 1 AS rank, place {frame}) "
            "WHERE rank IN (SELECT value FROM json_each(?))",
            *largest,
            since,
            json.dumps(ranks.tolist()),
        )
    )
    found = spool.at(list(places.values()))
    picked = [found[places[rank]] for rank in ranks.tolist()]
    fingerprints = [
        Fingerprint.of(record, fields_of(source.table, record)) for source, record in picked
    ]
    # The same draw made twice is one sample, whose marks must not count twice.
    name = "s" + short_hash(json.dumps([strata, fingerprints]), 4)
    drawn = []
    for rank, at, each, fingerprint in zip(
        ranks, numbers.tolist(), picked, fingerprints, strict=True
    ):
        _, members, draws = strata[at]
        draw = Draw(members / draws, name, len(picked), at, members, fingerprint)
        drawn.append(Drawn(*each, places[int(rank)], draw))
    return drawn


def write_sample(drawn: Sequence[Drawn], write: Write, format_name: str, path: Path | None) -> None:
    make = BY_NAME[format_name].writer
    assert make
    suffix = format_suffix(path) if path else ""
    writer = make(write, WriteOptions((WEIGHT, DRAW), suffix, converts=True))
    for source, run in groupby(drawn, lambda each: each.source):
        rows = list(run)
        values = {
            WEIGHT: [round(each.draw.weight, 4) for each in rows],
            DRAW: [str(each.draw) for each in rows],
        }
        writer.begin(source.name, source.table)
        written = writer.write(Results(source.name, Batch.of(each.record for each in rows), values))
        for reject in written.left_out.values():
            raise OutputError(f"{reject.source}, line {reject.line}: {reject.reason}.")
    writer.finish()


def _check_frame(tally: Tally, is_in: str, since: str | None) -> None:
    ((scored, flagged, unscored, undated),) = tally.select(
        "total(points >= 0 AND is_in), total(points >= 0 AND is_in AND reason NOT NULL), "
        "total(points < 0 AND is_in), total(is_in IS NULL) "
        f"FROM (SELECT points, reason, {is_in} AS is_in FROM records)",
        since,
    )
    if undated:
        warn(f"{undated:,.0f} record(s) have no date, so --since leaves them out.")
    if not scored:
        raise UsageError(
            f"no scored record is from {since} or later. Check --since and --time-field."
            if since
            else "no record has a score, so there is nothing to draw. Give the output of `scan`."
        )
    if flagged == scored:
        raise UsageError(
            "every record is flagged, and flags alone cannot tell how much hate is missed. "
            "Scan without --only, and give that output."
        )
    if unscored:
        warn(f"{unscored:,.0f} unscored record(s) are not sampled, and no estimate covers them.")


def audit_page(title: str, drawn: Sequence[Drawn], tally: Tally, by: Sequence[str]) -> bytes:
    """It holds no score and no flag, which would sway the marks."""
    shown = [field for field in by if not field.startswith(PREFIXES)]
    rows = [_row(number, each, tally, bool(shown)) for number, each in enumerate(drawn, 1)]
    content = {
        "title": title,
        "by": [{"field": field, "group": at} for at, field in enumerate(shown)],
        "rows": rows,
    }
    return render_page(content, ["audit.js"])


def _row(number: int, drawn: Drawn, tally: Tally, has_groups: bool) -> dict[str, Any]:
    details = details_at(tally, drawn.place)
    moments = readings(details.about.time or "")
    row = {
        # Its own, so that a mark on the same comment as a flag does not show here.
        "key": str(drawn.draw),
        "weight": round(drawn.draw.weight, 4),
        "number": number,
        "parts": [details.text],
        "field": label_field_for(None),
        "isFixed": True,
        **details.about._asdict(),
        "when": str(moments[0]) if len(moments) == 1 else None,
        "groups": has_groups and details.groups,
        "source": details.source,
        "place": details.place,
        "parent": shown_parent(parent_at(tally, drawn.place, details, may_guess=True)),
    }
    return {name: value for name, value in row.items() if value}
