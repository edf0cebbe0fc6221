"""What a run did, as `--summary` writes it."""

import json
from collections.abc import Iterable

import msgspec

from hatefilter.errors import ExitCode, InputError, NoTextFieldError, describe
from hatefilter.formats.fields import fields_of
from hatefilter.records.batch import Batch
from hatefilter.records.paths import field_names, listing
from hatefilter.records.table import Table
from hatefilter.verdicts.options import ScoringOptions

# Objects keyed by id would otherwise list a field for every record.
MOST_TEXT_FIELDS = 50


class Counts(msgspec.Struct, kw_only=True):
    read: int = 0
    scored: int = 0
    flagged: int = 0
    unscored: int = 0
    malformed: int = 0
    other_language: int = 0  # in one that was not read: unscored, unless they are flagged
    passed_over: int = 0  # members and sheets that hold no comments
    changed_cells: int = 0  # given a ' in CSV, so that they cannot run as formulas
    seen: int = 0  # left out by --seen, and no part of `read`
    rules: dict[str, int] = {}  # by name: the records that each rule matched

    def add(self, other: "Counts") -> None:
        for name in Counts.__struct_fields__:
            if name != "rules":
                setattr(self, name, getattr(self, name) + getattr(other, name))
        for name, hits in other.rules.items():
            self.rules[name] = self.rules.get(name, 0) + hits


class TextSearch(msgspec.Struct):
    """Whether an input has the text field and, while it has not, which fields it has instead."""

    is_found: bool = False
    other_fields: list[str] = []

    @classmethod
    def of(cls, batch: Batch, table: Table | None) -> "TextSearch":
        if batch.has_text_field:
            return cls(True)
        return cls(False, field_names(fields_of(table, record) for record in batch.records))

    def add(self, other: "TextSearch") -> None:
        self.is_found |= other.is_found
        self.other_fields = self.other_fields or other.other_fields


class InputReport(Counts, kw_only=True):
    path: str
    status: str = "failed"  # until it is done, skipped or ignored
    error: str | None = None
    format: str | None = None
    text_fields: list[str] = []
    output: str | None = None

    def note_fields(self, fields: Iterable[str]) -> None:
        self.text_fields = sorted({*self.text_fields, *fields})[:MOST_TEXT_FIELDS]

    def check_usable(self, search: TextSearch, asked_for: tuple[str, ...]) -> None:
        """An input from which nothing could be scored must never pass for a clean one."""
        if self.read and self.malformed == self.read + self.seen:
            raise InputError(
                "every record is malformed. Check the file, or name its format with --from."
            )
        if (self.read or self.seen) and not search.is_found:
            what = f"the field {' or '.join(map(repr, asked_for))}" if asked_for else "a text field"
            others = listing(search.other_fields, asked_for)
            raise NoTextFieldError(
                f"no record has {what}. Name the field with --text-field and, in a JSON document, "
                "the array of comments with --records."
                + (f" The fields are: {others}." if others else "")
            )

    def fail(self, error: Exception) -> None:
        self.status, self.error = "failed", describe(error)[1]


class Summary(Counts, kw_only=True):
    model: str | None = None
    threshold: float | None = None
    recheck: bool = False
    harms: bool = False
    flag_on: dict[str, float] = {}
    target: bool = False
    language: bool = False
    english_only: bool = False
    device: str | None = None
    seconds: float = 0.0
    exit_code: int = ExitCode.DONE
    error: str | None = None
    inputs: list[InputReport] = []

    def note_options(self, options: ScoringOptions) -> None:
        """They must be settled."""
        self.threshold, self.flag_on = options.threshold, options.harm_thresholds
        self.recheck, self.harms, self.target = options.recheck, options.harms, options.target
        self.language, self.english_only = options.language, options.english_only
        self.rules = {rule.name: 0 for rule in options.rules}

    def as_json(self) -> bytes:
        """Bytes of a file's name that are not UTF-8 become escapes, which Python reads back."""
        text = json.dumps(msgspec.to_builtins(self), ensure_ascii=False, indent=2)
        return text.encode(errors="backslashreplace") + b"\n"

    def conclude(self, stopped_with: ExitCode | None, fail_on_flag: bool, seconds: float) -> None:
        """`stopped_with` is None if the run came to its end."""
        self.seconds = round(seconds, 3)
        for report in self.inputs:
            self.add(report)
        unfinished = [report for report in self.inputs if report.status == "failed"]
        if stopped_with:
            self.exit_code = stopped_with
        elif any(report.error for report in unfinished):  # a closed pipe does not hide these
            self.exit_code = ExitCode.FAILED
        elif stopped_with is None and fail_on_flag and self.flagged:
            self.exit_code = ExitCode.FLAGGED
        elif stopped_with is None and self.malformed:
            self.exit_code = ExitCode.MALFORMED
        for report in unfinished:
            report.error = (
                report.error or self.error or "stopped early, because the output was closed"
            )
