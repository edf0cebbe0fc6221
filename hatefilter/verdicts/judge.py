"""Judge a batch of records: each gets the highest score among its texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hatefilter.records.batch import Record
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.explain import Span
from hatefilter.verdicts import fields
from hatefilter.verdicts.decide import Verdicts, decide
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.steps import UNSCORED, Steps, to_steps


@dataclass(frozen=True)
class _Scored:
    steps: Steps  # for each record
    text_steps: Steps  # for each text, the records' texts end to end
    firsts: Steps  # where each record's texts begin there


class Judge:
    """A loaded model with its options. Safe to share between threads."""

    def __init__(self, bundle: Bundle, device: str, options: ScoringOptions) -> None:
        """The options must be settled."""
        self.options = options
        self.engine = Engine(bundle, device, options.exact)

    def judge(self, records: Sequence[Record], source: str = "") -> Verdicts:
        """With a value for each of `result_fields(options)`. `source` names the records' input."""
        scored = self._score(records)
        verdicts = decide(scored.steps, self.options)
        values = dict(verdicts.values)
        if self.options.source:
            values[fields.SOURCE] = [f"{source}:{record.number}" for record in records]
        if self.options.explain:
            values[fields.SPANS] = self._spans(records, scored, verdicts)
        return replace(verdicts, values=values)

    def exact_steps(self, records: Sequence[Record]) -> Steps:
        """The records' scores without the gate."""
        return self._score(records, exact=True).steps

    def _score(self, records: Sequence[Record], exact: bool = False) -> _Scored:
        found = [record.texts or () for record in records]
        counts = np.fromiter(map(len, found), np.int64, len(found))
        firsts = np.cumsum(counts) - counts
        text_steps = to_steps(
            self.engine.score([text for texts in found for _, text in texts], exact)
        )
        steps = np.full(len(records), UNSCORED)
        steps[counts > 0] = np.maximum.reduceat(text_steps, firsts[counts > 0])
        return _Scored(steps, text_steps, firsts)

    def _spans(
        self, records: Sequence[Record], scored: _Scored, verdicts: Verdicts
    ) -> list[list[Span] | None]:
        """For each flagged record, the spans of every text that would flag by itself."""
        is_flagged = decide(scored.text_steps, self.options).flagged
        flagged = [
            (row, field, text)
            for row in np.flatnonzero(verdicts.flagged).tolist()
            for at, (field, text) in enumerate(records[row].texts or (), scored.firsts[row])
            if is_flagged[at]
        ]
        by_row: dict[int, list[Span]] = {}
        explained = self.engine.explain([text for _, _, text in flagged])
        for (row, field, _), spans in zip(flagged, explained, strict=True):
            for span in spans:
                span.field = field if len(records[row].texts or ()) > 1 else None
            by_row.setdefault(row, []).extend(spans)
        return list(map(by_row.get, range(len(records))))
