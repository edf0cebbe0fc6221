"""All of a community's rules, applied to a batch of records."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from hatefilter.records.paths import follow, without_brackets
from hatefilter.rules.on_text import TextFindings, TextRules
from hatefilter.rules.rule import Rule
from hatefilter.rules.search import Hit, Search, sought_words
from hatefilter.rules.wording import Reworder, Wordings
from hatefilter.scoring.explain import Span
from hatefilter.text import NORMALISER_VERSION
from hatefilter.text.sequences import Mask, Rows
from hatefilter.text.tokenizer import Tokenized, Tokenizer

# All the records' fields, which are parsed only for a rule that names one.
FieldsOf = Callable[[], Sequence[Mapping[str, Any]]]


@dataclass(frozen=True)
class Rulings:
    hits: dict[str, Mask]  # for each rule that matched any record, in the rules' order
    to_score: Tokenized  # without the allowed words
    written: pl.Series
    blocking: list[Hit]


class Rulebook:
    """Safe to share between threads."""

    def __init__(self, rules: Sequence[Rule], tokenizer: Tokenizer) -> None:
        def reworder(group: list[Rule]) -> Reworder:
            return Reworder(tokenizer.vocabulary, sought_words(group))

        self._tokenizer = tokenizer
        self._names = [rule.name for rule in rules]
        groups: dict[tuple[str | None, bool], list[Rule]] = {}
        for rule in rules:
            groups.setdefault((rule.field, bool(rule.field) and rule.blocks), []).append(rule)
        on_text = groups.pop((None, False), None)
        self._on_text = TextRules(on_text, reworder(on_text)) if on_text else None
        self._on_fields = [
            FieldRules(group, reworder(group).wordings if blocks else Wordings.as_written)
            for (_, blocks), group in groups.items()
        ]

    def apply(
        self, texts: Tokenized, owners: Rows, count: int, fields_of: FieldsOf | None = None
    ) -> Rulings:
        """`owners` gives each text's record. Without `fields_of`, no field matches."""
        findings = TextFindings({}, {}, [])
        if self._on_text and len(texts):
            # Rules read by the newest normaliser, whichever the model has.
            is_newest = self._tokenizer.version == NORMALISER_VERSION
            findings = self._on_text.apply(texts.written, texts.normal if is_newest else None)
        rows = {name: owners[list(places)].tolist() for name, places in findings.rows.items()}
        fields = fields_of() if self._on_fields and fields_of else []
        for rules in self._on_fields:
            for name, matched in rules.matches(fields):
                rows.setdefault(name, []).extend(matched)
        hits = {
            name: np.bincount(rows[name], minlength=count) > 0
            for name in self._names
            if rows.get(name)
        }
        to_score = self._tokenizer.with_changes(texts, findings.remainders)
        return Rulings(hits, to_score, texts.written, findings.blocking)

    def spans(self, rulings: Rulings) -> dict[tuple[str, int], list[Span]]:
        """What each block rule matches, by its reason and the text's place. Fields have none."""
        if not (self._on_text and rulings.blocking):
            return {}
        return self._on_text.spans(rulings.blocking, rulings.written.to_list())


class FieldRules:
    """Rules of one kind on one field. Safe to share between threads.

    They allow only what is exactly as written, or "Fern" and "f3rn" could pass for "fern".
    """

    def __init__(self, rules: Sequence[Rule], read: Callable[[Sequence[str]], Wordings]) -> None:
        self._path = without_brackets(rules[0].field or "")
        self._read, self._is_exact = read, not rules[0].blocks
        self._comparable = _exact if self._is_exact else _loose
        self._patterns = Search([rule for rule in rules if rule.pattern is not None])
        self._names: dict[str, list[str]] = {}
        for rule in rules:
            for word in rule.words:
                self._names.setdefault(self._comparable(word), []).append(rule.name)

    def matches(self, records: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, list[int]]]:
        """Rules' names with rows that they match. A name may come more than once."""
        rows: dict[str, list[int]] = {}
        for row, fields in enumerate(records):
            for value in self._values(fields):
                rows.setdefault(value, []).append(row)
        if not rows:
            return
        wordings, rows_of = self._read(list(rows)), list(rows.values())
        for value, owner in zip(wordings.texts.to_list(), wordings.owners.tolist(), strict=True):
            for name in self._names.get(self._comparable(value), ()):
                yield name, rows_of[owner]
        for hit in self._patterns.hits(wordings):
            for rule in hit.rules:
                owners = hit.rows
                if self._is_exact and rule.pattern:  # the search ignores letter case
                    written = wordings.texts.gather(owners)
                    owners = owners.compress(written.str.contains(rule.pattern).to_numpy())
                yield rule.name, [row for owner in owners.tolist() for row in rows_of[owner]]

    def _values(self, fields: Mapping[str, Any]) -> list[str]:
        """Each of a list's counts, as with roles or badges."""
        if isinstance(value := fields.get(self._path), str | int):
            return [str(value)]
        return [
            str(each)
            for _, value in follow(fields, self._path)
            for each in (value if isinstance(value, list) else [value])
            if isinstance(each, str | int | float)
        ]


def _exact(value: str) -> str:
    """But for a switch, which TOML, JSON and each spreadsheet spell in their own case."""
    return value.lower() if value.lower() in ("true", "false") else value


def _loose(value: str) -> str:
    return value.strip().lower()
