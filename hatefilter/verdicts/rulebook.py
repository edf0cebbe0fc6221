"""All of a community's rules, applied to a batch of records."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatefilter.records.batch import Record
from hatefilter.rules.on_fields import FieldRules
from hatefilter.rules.on_text import TextFindings, TextRules
from hatefilter.rules.rule import Rule
from hatefilter.rules.search import sought_words
from hatefilter.rules.wording import Prepared, Reworder, Wordings
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.explain import Span
from hatefilter.verdicts.texts import BatchTexts

FieldsOf = Callable[[Record], dict[str, Any]]


@dataclass(frozen=True)
class Rulings:
    hits: dict[str, NDArray[np.bool_]]  # for each rule that matched any record, in the rules' order
    written: BatchTexts
    to_score: BatchTexts  # without the allowed words
    findings: TextFindings


class Rulebook:
    """Safe to share between threads."""

    def __init__(self, rules: Sequence[Rule], engine: Engine) -> None:
        self._names = [rule.name for rule in rules]
        groups: dict[tuple[str | None, bool], list[Rule]] = {}
        for rule in rules:
            groups.setdefault((rule.field, bool(rule.field) and rule.blocks), []).append(rule)
        on_text = groups.pop((None, False), None)
        self._on_text = TextRules(on_text, _reworder(on_text, engine)) if on_text else None
        self._on_fields = [
            FieldRules(group, _reworder(group, engine).wordings if blocks else Wordings.as_written)
            for (_, blocks), group in groups.items()
        ]

    def apply(self, records: Sequence[Record], fields_of: FieldsOf | None = None) -> Rulings:
        """Without `fields_of`, the rules that name a field match nothing."""
        texts, findings = BatchTexts(records), TextFindings({}, {}, [])
        to_score = texts
        if self._on_text and texts.all:
            prepared = Prepared(texts.all)
            findings = self._on_text.apply(prepared)
            to_score = texts.reworded(prepared.with_changed(findings.remainders))
        rows = {name: texts.rows_of(list(places)) for name, places in findings.rows.items()}
        if self._on_fields and fields_of:
            fields = list(map(fields_of, records))
            for name, matched in (
                each for rules in self._on_fields for each in rules.matches(fields)
            ):
                rows.setdefault(name, []).extend(matched)
        hits = {name: np.zeros(len(records), bool) for name in self._names if rows.get(name)}
        for name, mask in hits.items():
            mask[rows[name]] = True
        return Rulings(hits, texts, to_score, findings)

    def spans(self, rulings: Rulings, names: Mapping[int, str]) -> dict[int, list[Span]]:
        """For each row, what the block rule of that name matches. A field rule has no spans."""
        texts = rulings.written
        found = self._on_text.spans(rulings.findings.blocking, texts.all) if self._on_text else {}
        return {
            row: [
                span
                for at, (field, _) in texts.of_record(row)
                for span in texts.in_field(row, field, found.get((name, at), []))
            ]
            for row, name in names.items()
        }


def _reworder(rules: Sequence[Rule], engine: Engine) -> Reworder:
    return Reworder(engine.tokenizer.vocabulary, sought_words(rules))
