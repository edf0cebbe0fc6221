"""Judge a batch of records: each gets the highest score among its texts."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from hatefilter.records.batch import Record
from hatefilter.rules.rule import REASON_PREFIX
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.explain import Span
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.verdicts import fields
from hatefilter.verdicts.decide import Verdicts, decide
from hatefilter.verdicts.evidence import Evidence
from hatefilter.verdicts.languages import Languages
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.points import Points, to_points
from hatefilter.verdicts.rulebook import FieldsOf, Rulebook, Rulings
from hatefilter.verdicts.texts import BatchTexts, bare_records


class Judge:
    """A loaded model with its options. Safe to share between threads."""

    def __init__(self, bundle: Bundle, device: str, options: ScoringOptions) -> None:
        """The options must be settled."""
        self.options = options
        self.engine = Engine(
            bundle, device, options.exact, options.recheck, options.needs_harms_model
        )
        self._languages = Languages(self.engine)
        self._rulebook = Rulebook(options.rules, self.engine)

    def with_options(self, options: ScoringOptions) -> "Judge":
        """It shares the loaded models and rules, so these settled options must need no others."""
        other = copy(self)
        other.options = options
        return other

    def judge(
        self, records: Sequence[Record], source: str = "", fields_of: FieldsOf | None = None
    ) -> Verdicts:
        """With a value for each of `result_fields(options)`. `source` names the records' input."""
        options, rows = self.options, range(len(records))
        rulings = self._rulebook.apply(records, fields_of)
        # Before the scores: they reuse its tokens, which the recheck's would replace.
        foreign, languages = self._languages.of(rulings.to_score, named=options.language)
        evidence = self._evidence(rulings.to_score)
        points = {
            output: evidence.texts.highest(each) for output, each in evidence.text_points.items()
        }
        verdicts = decide(points, options, foreign, rulings.hits)
        values = dict(verdicts.values)
        if options.target:
            hateful = np.flatnonzero(verdicts.flagged_for[HATE]).tolist()
            targets = evidence.targets(hateful, options.settled_threshold)
            values[fields.TARGET] = list(map(targets.get, rows))
        if options.language:
            values[fields.LANGUAGE] = languages
        if options.source:
            values[fields.SOURCE] = [f"{source}:{record.number}" for record in records]
        if options.explain:
            values[fields.SPANS] = list(map(self._spans(evidence, verdicts, rulings).get, rows))
        return replace(
            verdicts, values={each: values[each] for each in fields.result_fields(options)}
        )

    def judge_texts(self, texts: Iterable[str | None]) -> Verdicts:
        return self.judge(bare_records(texts))

    def harm_spans(self, records: Sequence[Record]) -> dict[str, dict[int, list[Span]]]:
        """By harm and row: the words behind each score that flags, or would in this mode."""
        if not self.options.scored_harms:
            return {}
        given, config = self.options.harm_thresholds, self.engine.config
        thresholds = {
            harm: given[harm] if harm in given else config.threshold(self.options.mode, harm=harm)
            for harm in self.options.scored_harms
        }
        evidence, rows = self._evidence(self._to_score(records)), range(len(records))
        return {harm: evidence.spans(rows, harm, each) for harm, each in thresholds.items()}

    def exact_points(self, records: Sequence[Record]) -> Points:
        """The records' hate scores without the gate."""
        texts = self._to_score(records)
        return texts.highest(to_points(self.engine.score(texts.all, exact=True)))

    def rechecked_harm_reach(self, records: Sequence[Record], harm: str, floor: float) -> Points:
        """The highest threshold, from `floor` up, at which each record would flag for `harm`.

        A harm is rechecked only from its threshold up, so both of its scores must reach that.
        """
        texts = self._to_score(records)
        if not texts.all:
            return texts.highest(np.zeros(0, np.int64))
        first = to_points(self.engine.first_score(harm, texts.all))
        return texts.highest(np.minimum(first, self._points(texts, {harm: floor})[harm]))

    def _to_score(self, records: Sequence[Record]) -> BatchTexts:
        return self._rulebook.apply(records).to_score

    def _evidence(self, texts: BatchTexts) -> Evidence:
        return Evidence(self.engine, texts, self._points(texts, self.options.harm_thresholds))

    def _points(self, texts: BatchTexts, recheck_from: Mapping[str, float]) -> dict[str, Points]:
        harms = self.options.scored_harms
        scores = self.engine.assess(texts.all, harms=bool(harms), recheck_harms_from=recheck_from)
        return {
            HATE: to_points(scores.hate),
            **{harm: to_points(scores.harms[:, HARMS.index(harm)]) for harm in harms},
        }

    def _spans(
        self, evidence: Evidence, verdicts: Verdicts, rulings: Rulings
    ) -> dict[int, list[Span]]:
        """Each flagged record is explained by its reason."""
        reasons = verdicts.reasons
        by_rule = {
            row: reason.removeprefix(REASON_PREFIX)
            for row, reason in reasons.items()
            if reason.startswith(REASON_PREFIX)
        }
        by_row = self._rulebook.spans(rulings, by_rule)
        for output, threshold in self.options.thresholds.items():
            rows = [row for row, reason in reasons.items() if reason == output]
            by_row |= evidence.spans(rows, output, threshold)
        return by_row
