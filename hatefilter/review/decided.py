"""`report --labels`: what a moderator has already decided."""

from collections import defaultdict
from collections.abc import Sequence

from hatefilter.errors import UsageError
from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Record
from hatefilter.records.platforms import About, AboutFields
from hatefilter.review.labels import is_from_the_page, label_field_for, label_of
from hatefilter.review.reading import (
    MISSING,
    Holder,
    InputReader,
    Taker,
    about_record,
    plain_text,
    text_in,
    value_at,
)
from hatefilter.review.scanned import Scanned, is_rule, points_of
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.verdicts import fields

# By label field, or by the rule that was marked. None: the mark was taken back.
Marks = dict[str, bool | None]
_DOWNLOADED = AboutFields("id", "author", "time", "link")


class Decided:
    """A label decides the records with its text and its id, or else its author and time.

    One with none of these, as from release 0.1.0, decides every record with its text.
    Of two labels for a record, the later counts. Each decides only its own reason.
    """

    def __init__(self, chosen: AboutFields, label_field: str, positive: Sequence[str]) -> None:
        self._chosen, self._positive = chosen, positive
        self._columns = {field: field for field in map(label_field_for, (*HARMS, "rule:"))}
        self._columns[label_field_for(HATE)] = label_field
        self._by_text: dict[tuple[str | None, ...], Marks] = defaultdict(dict)
        # A label of a long comment holds an excerpt, and is found by its score and its place.
        self._by_place: dict[tuple[str, int | None], tuple[str, Marks]] = {}
        self._has_records = self._has_field = False

    def read(self, reader: InputReader, *others: Taker) -> None:
        """`others` get the labels too, since a pipe can be read only once."""
        reader.feed(self._add, *others)
        if self._has_records and not self._has_field:
            raise UsageError(
                f"--labels {reader.description}: no record has the field "
                f"{self._columns[label_field_for(HATE)]!r}. Give the labels that the page "
                "downloaded, or name their field with --label-field."
            )

    def verdict(self, text: str, known: About, source: str, scanned: Scanned) -> bool | None:
        """Whether the flag was right; None if nobody has said."""
        if not self._by_text:
            return None
        text = plain_text(text)
        placed = (
            self._by_place.get((place, scanned.points)) for place in (known.id, source) if place
        )
        found = [
            self._by_text.get(_key(text, known)),
            *(each[1] for each in placed if each and each[0] in text),
            self._by_text.get((text, known.author, known.time)),
            self._by_text.get((text, known.author, None)),
            self._by_text.get((text, None, None)),
        ]
        own = (scanned.reason or HATE, label_field_for(scanned.reason))
        return next((marks[key] for marks in found for key in own if marks and key in marks), None)

    def _add(self, source: Holder, records: list[Record]) -> None:
        for record in records:
            values = fields_of(source.table, record)
            marks: Marks = {}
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
                continue
            known = about_record(values, _DOWNLOADED if is_downloaded else self._chosen)
            # Read again, a downloaded text could be unwrapped twice or joined by other fields.
            text = plain_text(str(values.get("text", "")) if is_downloaded else text_in(record))
            held = self._by_text[_key(text, known)]
            held |= marks
            if is_downloaded and text:
                place = known.id or str(values[fields.SOURCE.name])
                self._by_place[place, points_of(values.get(fields.SCORE.name))] = text, held


def _key(text: str, known: About) -> tuple[str | None, ...]:
    return (text, known.id) if known.id else (text, known.author, known.time)
