"""Put into the tally what the figures and the page need of each scanned record."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from hatefilter.errors import UsageError
from hatefilter.formats.fields import fields_of
from hatefilter.formats.json.raw import to_json
from hatefilter.records.batch import Record
from hatefilter.records.platforms import About, AboutFields
from hatefilter.review.decided import LONGEST_NAME, Circumstances, Decided
from hatefilter.review.parents import (
    Parent,
    Quotable,
    excerpt,
    had_replies,
    names_of,
    parent_of,
    whereabouts,
)
from hatefilter.review.reading import (
    MISSING,
    RecordSource,
    about_record,
    fields_in,
    group_of,
    short_hash,
    text_in,
    unguarded,
    value_at,
    written_text,
)
from hatefilter.review.scanned import Scanned
from hatefilter.review.scans import Scans
from hatefilter.review.tally import Tally
from hatefilter.review.times import Calendar, DateOrder, Moment, readings
from hatefilter.scan.seen.circumstances import places_in
from hatefilter.terminal import warn
from hatefilter.verdicts import fields
from hatefilter.verdicts.points import SCALE

# Of a longer comment, the rest is not searched for the words behind its score.
HELD_CHARACTERS = 100_000
LONGEST_LINK = 2000
KEY_BYTES = 12
_UNIQUE_ID_LENGTH = 16


class Thread(msgspec.Struct, array_like=True):
    """What leads to the comment that a record answers."""

    parent: Parent = Parent()
    source: str = ""
    whereabouts: list[str] = []
    follows: int | None = None  # the place of a comment whose nested replies it seems to be among


class Details(msgspec.Struct, array_like=True):
    """What is kept of a record that the page may list."""

    text: str
    scanned: Scanned
    about: About
    source: str
    groups: list[str]
    fields: list[tuple[str, int]] = []  # with their texts' lengths, unless it is just a comment
    thread: Thread | None = None
    place: str = ""


class Indexer:
    def __init__(
        self,
        tally: Tally,
        by: Sequence[str],
        chosen: AboutFields,
        date_order: DateOrder | None,
        decided: Decided,
        near_miss: float,
        scans: Scans,
        has_page: bool = True,
    ) -> None:
        """Records that were not flagged may be listed only from a score of `near_miss` up."""
        self._tally, self._by, self._chosen, self._decided = tally, by, chosen, decided
        self._near_points = round(near_miss * SCALE)
        self._calendar = Calendar(date_order)
        self._unfound = dict.fromkeys(by, "--by") | {
            name: f"--{what}-field" for what, name in vars(chosen).items() if name
        }
        self._scans, self._has_page = scans, has_page
        self._place = 0
        self._last_with_replies: dict[str, int] = {}
        self._has_time = self._has_date = False

    def add(self, source: RecordSource, records: list[Record]) -> None:
        copies, details, results = [], [], []
        quotable: list[Quotable] = []
        source_name = _storable(source.name)
        for record in records:
            self._place += 1
            values = fields_of(source.table, record)
            scanned = Scanned.of(values, source.name, record.line)
            results.append(scanned)
            text, known = text_in(record), about_record(values, self._chosen)
            # Its key must not depend on which records an export has around it.
            whole = replace(record, texts=record.with_context) if record.with_context else record
            moments = readings(known.time) if known.time else []
            self._has_time |= bool(known.time)
            self._has_date |= bool(moments)
            for name in [name for name in self._unfound if value_at(values, name) is not MISSING]:
                del self._unfound[name]
            groups = [_storable(group_of(value_at(values, name))) for name in self._by]
            origin = values.get(fields.SOURCE.name)
            identity, export = _identity(known, moments), None
            if identity is None:
                identity = _own_values(values)
                export = _storable(str(origin).rpartition(":")[0]) if origin else source_name
            places = places_in(values) if known.id or self._has_page else set()
            circumstances = Circumstances.of(known, moments, places if known.id else set())
            # An id alone may be a row number, which another export gives to another comment.
            is_known = known.id and (known.author or moments or len(known.id) >= _UNIQUE_ID_LENGTH)
            comment = hash((known.id, circumstances)) if is_known else None
            thread = None
            if self._has_page:
                thread = self._thread(values, known, text, places, source_name, quotable)
            urgency = is_right = unsure_label = None
            if scanned.reason or scanned.points >= self._near_points:
                urgency = scanned.urgency
                origin = str(origin or f"{source.name}:{record.number}")[-LONGEST_LINK:]
                known = _bounded(known)
                # Release 0.2.0 showed a text with its context, and so its labels hold that.
                for shown in dict.fromkeys((text, text_in(whole))):
                    if is_right is None:
                        is_right, unsure_label = self._decided.verdict(
                            shown, known, circumstances, origin, scanned
                        )
                named = [(_storable(name), length) for name, length in fields_in(record)]
                held = Details(
                    text[:HELD_CHARACTERS],
                    scanned,
                    known,
                    origin,
                    groups,
                    named,
                    thread,
                    circumstances.place,
                )
                details.append((self._place, to_json(held)))
            copies.append(
                (
                    self._place,
                    _key(identity, written_text(whole)),
                    export,
                    scanned.points,
                    scanned.reason and _storable(scanned.reason),
                    urgency,
                    is_right,
                    unsure_label,
                    " ".join(scanned.targets) or None,
                    scanned.language and _storable(scanned.language),
                    self._calendar.note(moments, source_name),
                    known.author and _storable(known.author[:LONGEST_NAME]),
                    hash(circumstances) if known.id else None,
                    comment,
                    *groups,
                )
            )
        self._tally.add(copies, details)
        self._tally.quotes.add(quotable)
        self._scans.note(source.name, results)

    def _thread(
        self,
        values: dict[str, Any],
        known: About,
        text: str,
        places: set[str],
        source: str,
        quotable: list[Quotable],
    ) -> Thread:
        """Adds the record to `quotable`, if a reply could lead to it."""
        parent, is_nesting = parent_of(values, known.id), had_replies(values)
        names = names_of(values, known.id) if known.id else set()
        where = whereabouts(places, parent)
        if names or is_nesting:
            author = known.author and _storable(known.author[:LONGEST_NAME])
            opening = _storable(excerpt(text))
            quotable.append(
                Quotable(self._place, source, author, opening, where, map(_storable, names))
            )
        if is_nesting:
            self._last_with_replies = {source: self._place}
        # Slack has the opener of a thread name itself.
        name = parent.name and parent.name not in names and _storable(parent.name)
        # Its own field must not be shown as another's words, where --text-field had it scored.
        quote = parent.quote if parent.quote and parent.quote.text != excerpt(text) else None
        follows = None if is_nesting or parent.name else self._last_with_replies.get(source)
        return Thread(Parent(name or None, quote), source, where, follows)

    def finish(self) -> None:
        if self._place and self._unfound:
            name, option = next(iter(self._unfound.items()))
            raise UsageError(f"no record has the field {name!r}. Check the name given to {option}.")
        if unsettled := self._tally.merge(self._calendar.settle, self._decided.placed):
            warn(
                f"{unsettled:,} record(s) are left out of the days, since a date such as 03/04 may "
                "put the day or the month first. Say which with --date-order dmy or mdy."
            )
        if self._has_time and not self._has_date:
            warn("no record's time is a date, so there are no days. Name one with --time-field.")


def _identity(known: About, moments: list[Moment]) -> str | None:
    """None where nothing tells a record from the same words posted again."""
    if known.id:
        return known.id
    if known.author and moments and moments[0].has_clock:
        return f"{known.author}\0{moments[0].at}\0{known.link}"
    return None


def _key(identity: str, text: str) -> bytes:
    """With the text, since an edit must be seen again, and ids may be mere row numbers."""
    content = f"{identity}\0{unguarded(text).strip()}".replace("\r\n", "\n")
    return bytes.fromhex(short_hash(content, KEY_BYTES))


def _own_values(values: dict[str, Any]) -> str:
    """Alike for a JSON object and a table's row, and whatever the scan added."""
    own = (value for name, value in values.items() if not name.startswith(fields.PREFIXES))
    return "\0".join(sorted(unguarded(str(value)) for value in own if value not in (None, "")))


def _bounded(known: About) -> About:
    """A link that was cut would lead elsewhere, and any but a web address could run code."""
    link = known.link or ""
    is_usable = len(link) <= LONGEST_LINK and link.lower().startswith(("http://", "https://"))
    id_, author, time = (each and _storable(each[:LONGEST_NAME]) for each in known[:3])
    return About(id_, author, time, link if is_usable else None)


def _storable(text: str) -> str:
    """SQLite takes no half of a surrogate pair, which a cut-off emoji leaves."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
