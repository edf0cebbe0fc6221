"""`report --labels`: what a moderator has already decided."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from hatefilter.errors import UsageError
from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Record
from hatefilter.records.platforms import About, AboutFields
from hatefilter.review.labels import PLACE, is_from_the_page, label_field_for, label_of
from hatefilter.review.reading import (
    MISSING,
    InputReader,
    RecordSource,
    about_record,
    plain_text,
    short_hash,
    text_in,
    unguarded,
    value_at,
)
from hatefilter.review.scanned import Scanned, is_rule, points_of
from hatefilter.review.times import Moment, readings
from hatefilter.scan.seen.circumstances import places_in, steady_time
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.verdicts import fields

OnLabel = Callable[[RecordSource, Record, dict[str, Any]], None]
LONGEST_NAME = 200
_DOWNLOADED = AboutFields("id", "author", "time", "link")


class Circumstances(NamedTuple):
    """Who, when and where: what tells two comments with one id and text apart."""

    author: str | None
    minute: tuple[int, ...] | None
    places: frozenset[str]  # hashes of the channel, thread and the like

    @classmethod
    def of(cls, known: About, moments: list[Moment], places: set[str]) -> "Circumstances":
        """A spreadsheet may drop the seconds, and the order of day and month is not yet known."""
        at = moments[0].at if moments and steady_time(known.id, known.time) else None
        return cls(
            known.author and known.author[:LONGEST_NAME].encode("utf-8", "replace").decode(),
            (at.year, *sorted((at.month, at.day)), at.hour, at.minute) if at else None,
            frozenset(f"p{short_hash(unguarded(each), 4)}" for each in places),
        )

    @property
    def place(self) -> str:
        """As the page's download has it."""
        return "/".join(sorted(self.places))

    def agree(self, other: "Circumstances") -> bool:
        """In all that both tell."""
        return all(
            ours == theirs or not (ours and theirs)
            for ours, theirs in ((self.author, other.author), (self.minute, other.minute))
        ) and (self.places <= other.places or other.places <= self.places)


@dataclass
class _Label:
    number: int
    text: str
    circumstances: Circumstances | None  # None without an id
    is_downloaded: bool
    # By label field, or by the rule that was marked. None: the mark was taken back.
    marks: dict[str, bool | None]


class Decided:
    """A label decides the records with its text and its id, or else its author and time.

    One with none of these, as from release 0.1.0, decides every record with its text.
    Of two labels for a record, the later counts. Each decides only its own reason.
    """

    def __init__(self, chosen: AboutFields, label_field: str, positive: Sequence[str]) -> None:
        self._chosen, self._positive = chosen, positive
        self._columns = {field: field for field in map(label_field_for, (*HARMS, "rule:"))}
        self._columns[label_field_for(HATE)] = label_field
        self._by_text: dict[tuple[str | None, ...], list[_Label]] = defaultdict(list)
        # A label of a long comment holds an excerpt, and is found by its score and its place.
        self._by_place: dict[tuple[str, int | None], list[_Label]] = defaultdict(list)
        self._count = 0
        self._has_records = self._has_field = False
        self.placed: set[int] = set()  # the labels that some record's circumstances agree with

    def read(self, reader: InputReader, also: OnLabel) -> None:
        """`also` gets the labels too, since a pipe can be read only once."""

        def add_all(source: RecordSource, records: list[Record]) -> None:
            for record in records:
                values = fields_of(source.table, record)
                self._add(source, record, values)
                also(source, record, values)

        reader.feed(add_all)
        if self._has_records and not self._has_field:
            raise UsageError(
                f"--labels {reader.description}: no record has the field "
                f"{self._columns[label_field_for(HATE)]!r}. Give the labels that the page "
                "downloaded, or name their field with --label-field."
            )

    def verdict(
        self, text: str, known: About, circumstances: Circumstances, source: str, scanned: Scanned
    ) -> tuple[bool | None, int | None]:
        """Whether the flag was right, or None if nobody has said; and the label, if it is unsure.

        In someone's own table, the author and the date may be the moderator's. So such a label
        holds for a record that it disagrees with, unless it is `placed` on another in the end.
        """
        if not self._by_text:
            return None, None
        text = plain_text(text)
        found = [
            self._by_text.get(_key(text, known)),
            *(self._by_place.get((place, scanned.points)) for place in (known.id, source) if place),
            self._by_text.get((text, known.author, known.time)),
            self._by_text.get((text, known.author, None)),
            self._by_text.get((text, None, None)),
        ]
        own = (scanned.reason or HATE, label_field_for(scanned.reason))
        sure: list[bool | None] = []
        unsure: list[tuple[bool | None, int]] = []
        for label in (each for labels in found for each in reversed(labels or ())):
            if label.text not in text:
                continue
            marks = [label.marks[key] for key in own if key in label.marks]
            if not label.circumstances or label.circumstances.agree(circumstances):
                self.placed.add(label.number)
                sure += marks
            elif not label.is_downloaded:
                unsure += [(mark, label.number) for mark in marks]
        return (sure[0], None) if sure else next(iter(unsure), (None, None))

    def _add(self, source: RecordSource, record: Record, values: dict[str, Any]) -> None:
        marks: dict[str, bool | None] = {}
        self._has_records = True
        is_downloaded = is_from_the_page(values)
        reason = str(values.get(fields.REASON.name))
        for field, column in self._columns.items():
            if (value := value_at(values, column)) is not MISSING:
                self._has_field = True
                where = f"{source.name}: line {record.line}"
                label = label_of(value, column, where, self._positive)
                if label is not None or (is_downloaded and value is None):
                    is_of_rule = is_rule(reason) and field == label_field_for(reason)
                    marks[reason if is_of_rule else field] = label
        if not marks:
            return
        known = about_record(values, _DOWNLOADED if is_downloaded else self._chosen)
        # Read again, a downloaded text could be unwrapped twice or joined by other fields.
        text = plain_text(str(values.get("text", "")) if is_downloaded else text_in(record))
        circumstances = _circumstances(values, known, is_downloaded) if known.id else None
        self._count += 1
        held = _Label(self._count, text, circumstances, is_downloaded, marks)
        labels = self._by_text[_key(text, known)]
        if labels and not known.id:  # the same words may be labelled thousands of times
            held.marks = labels.pop().marks | marks
        labels.append(held)
        if is_downloaded and text:
            place = known.id or str(values[fields.SOURCE.name])
            self._by_place[place, points_of(values.get(fields.SCORE.name))].append(held)


def _circumstances(values: dict[str, Any], known: About, is_downloaded: bool) -> Circumstances:
    found = Circumstances.of(known, readings(known.time or ""), places_in(values))
    written = frozenset(str(values.get(PLACE) or "").split("/")) - {""}
    return found._replace(places=written) if is_downloaded else found


def _key(text: str, known: About) -> tuple[str | None, ...]:
    return (text, known.id) if known.id else (text, known.author, known.time)
