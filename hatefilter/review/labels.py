"""Labels as people type them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from hatefilter.errors import UsageError
from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Record
from hatefilter.records.platforms import AboutFields
from hatefilter.review.audit.draws import Draw
from hatefilter.review.reading import (
    MISSING,
    RecordSource,
    about_record,
    group_of,
    plain_text,
    value_at,
)
from hatefilter.review.scanned import is_rule
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.verdicts.fields import FLAG, REASON, SOURCE

# In a download: hashes of the channel and the like, within which alone an id may be unique.
PLACE = "hate_place"
_WORDS = {
    **dict.fromkeys(("true", "yes", "t", "y"), True),
    **dict.fromkeys(("false", "no", "f", "n"), False),
}
_QUOTABLE_LENGTH = 20


@dataclass(frozen=True)
class Labelled:
    record: Record
    label: bool
    group: str
    draw: Draw | None  # set on the record of an audit
    key: object  # the same in every download that holds this mark; None for any other label
    is_from_queue: bool  # marked on the page of flags, and so chosen for its score
    was_flagged: bool
    is_withdrawn: bool  # a download says so of a mark that an earlier one held


def label_field_for(reason: str | None) -> str:
    """A mark on a harm or a rule says nothing about hate, so each has a field of its own."""
    if reason in (None, HATE):
        return "label"
    return "label_rule" if is_rule(reason) else f"label_{reason}"


def is_from_the_page(fields: dict[str, Any]) -> bool:
    return SOURCE.name in fields and FLAG.name not in fields


class LabelReader:
    def __init__(
        self,
        field: str,
        positive: Sequence[str] = (),
        by: str | None = None,
        harm: str | None = None,
    ) -> None:
        self._field, self._by = field, by
        # On the page, the default field means hate.
        self._page_field = label_field_for(harm) if field == label_field_for(HATE) else field
        self._other_marks: set[str] = set()  # the reasons of the page's marks that were passed over
        self._positive = positive
        self._has_field = self._has_group = self._has_positive = False

    def labelled(self, source: RecordSource, records: list[Record]) -> list[Labelled]:
        """Those of the records that have text, and a label or its withdrawal."""
        found = []
        for record in records:
            fields = fields_of(source.table, record)
            is_downloaded = is_from_the_page(fields)
            field = self._page_field if is_downloaded else self._field
            value = value_at(fields, field)
            if value is MISSING:
                if is_downloaded and self._field == label_field_for(HATE):
                    self._other_marks.add(str(fields.get(REASON.name) or HATE))
                continue
            self._has_field = True
            label = label_of(value, field, f"{source.name}: line {record.line}", self._positive)
            group = value_at(fields, self._by) if self._by else MISSING
            self._has_group |= group is not MISSING
            if not record.texts or (label is None and not (is_downloaded and value is None)):
                continue
            if is_downloaded:  # its --by fields may hold others' words, such as a thread's title
                own = [each for each in record.texts if each[0] == "text"]
                record = replace(record, texts=own or record.texts)
            self._has_positive |= bool(label)
            draw, flag = Draw.of(record, fields, source.name), _plain(fields.get(FLAG.name))
            found.append(
                Labelled(
                    record,
                    bool(label),
                    group_of(group),
                    draw,
                    _key(fields, draw),
                    is_from_queue=is_downloaded and not draw,
                    was_flagged=_WORDS.get(flag, flag == "1"),
                    is_withdrawn=label is None,
                )
            )
        return found

    def check_found(self, where: str, count: int) -> None:
        if not self._has_field and self._other_marks:
            harms = [f"--harm {harm}" for harm in HARMS if harm in self._other_marks]
            raise UsageError(
                f"{where}: no record has the field {self._page_field!r}, since the marks are on "
                "flags for other reasons. Mark more on the page"
                + (f", or measure these with {' or '.join(harms)}." if harms else ".")
            )
        if not self._has_field:
            raise UsageError(
                f"{where}: no record has the field {self._field!r}. "
                "Name the labels' field with --label-field."
            )
        if not count:
            raise UsageError(
                f"{where}: no record has both English text and a label in {self._field!r}. "
                "Label some first."
            )
        if self._by and not self._has_group:
            raise UsageError(
                f"{where}: no record has the field {self._by!r}. Check the name given to --by."
            )
        if self._positive and not self._has_positive:
            raise UsageError(
                f"{where}: no label in {self._field!r} equals the --positive value. "
                "Check its spelling."
            )


def _key(fields: dict[str, Any], draw: Draw | None) -> object:
    if draw and draw.sample_size:
        return str(draw)
    if not is_from_the_page(fields):
        return None
    id_, author, time, _ = about_record(fields, AboutFields("id", "author", "time"))
    place = str(fields.get(PLACE) or "") if id_ or (author and time) else str(fields[SOURCE.name])
    return plain_text(str(fields.get("text", ""))), id_, author, time, place


def label_of(value: object, field: str, where: str, positive: Sequence[str] = ()) -> bool | None:
    """None for a blank."""
    word = "" if value is None else _plain(value)
    if not word:
        return None
    if positive:
        return word in map(_plain, positive)
    if word in _WORDS:
        return _WORDS[word]
    with suppress(ValueError):
        votes = float(word.removesuffix("%").replace(",", ".")) / (100 if word.endswith("%") else 1)
        if 0 <= votes <= 1:
            return votes >= 0.5
    # A wrong --label-field may point at comment text, which messages never quote.
    shown = f" {word!r}" if len(word) <= _QUOTABLE_LENGTH and " " not in word else ""
    raise UsageError(
        f"{where}: unknown label{shown} in {field!r}. Use 0/1, true/false, "
        "yes/no or a share "
        "from 0 to 1, or name the label that means hate with --positive."
    )


def _plain(value: object) -> str:
    return str(value).strip().casefold()
