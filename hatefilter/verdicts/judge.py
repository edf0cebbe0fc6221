"""Judge a batch of records: each gets the highest score among its texts."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from hatefilter.rules.rulebook import FieldsOf, Rulebook, Rulings
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.explain import Span
from hatefilter.scoring.foreign import ForeignTexts
from hatefilter.scoring.language import iso_codes
from hatefilter.scoring.outputs import GROUPS, HARMS, HATE
from hatefilter.series import series_of
from hatefilter.text.sequences import Mask, Rows
from hatefilter.text.tokenizer import Tokenized
from hatefilter.verdicts import fields
from hatefilter.verdicts.decide import Verdicts, decide, reaches
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.points import Points, to_points
from hatefilter.verdicts.texts import BatchTexts


class Judge:
    """A loaded model with its options. Safe to share between threads."""

    def __init__(
        self, bundle: Bundle, device: str, options: ScoringOptions, threads: int = 1
    ) -> None:
        """The options must be settled."""
        self.options = options
        self.engine = Engine(
            bundle,
            device,
            options.exact,
            options.recheck,
            options.needs_harms_model,
            options.multilingual,
            threads,
        )
        self._rulebook = Rulebook(options.rules, self.engine.tokenizer)

    def with_options(self, options: ScoringOptions) -> "Judge":
        """It shares the loaded models and rules, so these settled options must need no others."""
        other = copy(self)
        other.options = options
        return other

    def judge(
        self,
        texts: BatchTexts,
        fields_of: FieldsOf | None = None,
        sources: Sequence[str] | None = None,
    ) -> Verdicts:
        """With a column for each of `result_fields(options)`. `sources` is one of them."""
        options, rulings = self.options, self._apply_rules(texts, fields_of)
        read = rulings.to_score
        foreign = self._foreign(texts, read)
        by_text = self._points(read, foreign, options.harm_thresholds)
        points = {output: texts.highest(each) for output, each in by_text.items()}
        # One unread text keeps a record from being clean.
        lacking = {harm: texts.any(foreign.lacking(harm)) for harm in options.scored_harms}
        verdicts = decide(points, options, texts.any(foreign.unread()), rulings.hits, lacking)
        values = dict(verdicts.values)
        if options.target:
            is_hateful = reaches(by_text[HATE], options.settled_threshold)
            places = np.flatnonzero(is_hateful & verdicts.flagged_for[HATE][texts.owners])
            targets = self._targets(texts, read, foreign, places)
            values[fields.TARGET] = _lists(targets, texts.count)
        if options.language:
            values[fields.LANGUAGE] = _languages(texts, read, foreign.mask)
        if options.source:
            values[fields.SOURCE] = series_of([None] * texts.count if sources is None else sources)
        if options.explain:
            spans = self._explained(texts, rulings, foreign, by_text, verdicts)
            values[fields.SPANS] = _lists(spans, texts.count)
        columns = {each: values[each].alias(each.name) for each in fields.result_fields(options)}
        return replace(verdicts, values=columns)

    def judge_texts(self, texts: Iterable[str | None]) -> Verdicts:
        return self.judge(BatchTexts.of_strings(texts))

    def harm_spans(self, texts: BatchTexts) -> dict[str, dict[int, list[Span]]]:
        """By harm and row: the words behind each score that flags, or would in this mode."""
        if not self.options.scored_harms:
            return {}
        given, config = self.options.harm_thresholds, self.engine.config
        read = self._apply_rules(texts).to_score
        foreign = self._foreign(texts, read)
        by_text, spans = self._points(read, foreign, given), {}
        for harm in self.options.scored_harms:
            point = config.harm_modes(harm).get(self.options.mode)
            cut = given.get(harm, point.threshold if point else np.inf)
            spans[harm] = self._spans(texts, read, foreign, reaches(by_text[harm], cut), harm)
        return spans

    def exact_points(self, texts: BatchTexts) -> Points:
        """The records' hate scores without the gate."""
        read = self._apply_rules(texts).to_score
        scores = self.engine.assess(read, exact=True, foreign=self._foreign(texts, read))
        return texts.highest(to_points(scores.hate))

    def rechecked_harm_reach(self, texts: BatchTexts, harm: str, floor: float) -> Points:
        """The highest threshold, from `floor` up, at which each record would flag for `harm`.

        Under its own floor a harm is rechecked only from the threshold up, so there both of its
        scores must reach that.
        """
        read = self._apply_rules(texts).to_score
        foreign = self._foreign(texts, read)
        first = to_points(self.engine.unchecked_score(harm, read, foreign))
        second = self._points(read, foreign, {harm: floor})[harm]
        mix = self.engine.config.recheck
        is_always_read = reaches(first, mix.of_harm(harm).floor if mix else 1.0)
        return texts.highest(np.where(is_always_read, second, np.minimum(first, second)))

    def _apply_rules(self, texts: BatchTexts, fields_of: FieldsOf | None = None) -> Rulings:
        written = self.engine.tokenizer.tokenize(texts.values)
        return self._rulebook.apply(written, texts.owners, texts.count, fields_of)

    def _foreign(self, texts: BatchTexts, read: Tokenized) -> ForeignTexts:
        return self.engine.foreign(read, texts.without_names(self.engine.english.are_foreign(read)))

    def _points(
        self, read: Tokenized, foreign: ForeignTexts, recheck_from: Mapping[str, float]
    ) -> dict[str, Points]:
        """Of each text, for hate and for each scored harm."""
        harms = self.options.scored_harms
        scores = self.engine.assess(
            read, harms=bool(harms), recheck_harms_from=recheck_from, foreign=foreign
        )
        return {
            HATE: to_points(scores.hate),
            **{harm: to_points(scores.harms[:, HARMS.index(harm)]) for harm in harms},
        }

    def _targets(
        self, texts: BatchTexts, read: Tokenized, foreign: ForeignTexts, places: Rows
    ) -> dict[int, list[str]]:
        settings = self.engine.config.harms
        assert settings
        groups = self.engine.groups(read.take(places), foreign.take(places))
        by_row: dict[int, set[str]] = {}
        for row, each in zip(texts.owners[places].tolist(), groups, strict=True):
            by_row.setdefault(row, set()).update(compress(GROUPS, each >= settings.group_threshold))
        return {row: sorted(named, key=GROUPS.index) for row, named in by_row.items()}

    def _explained(
        self,
        texts: BatchTexts,
        rulings: Rulings,
        foreign: ForeignTexts,
        by_text: dict[str, Points],
        verdicts: Verdicts,
    ) -> dict[int, list[Span]]:
        """Each flagged record by its reason, from every text that would flag by itself."""
        reasons, by_rule = verdicts.reasons, self._rulebook.spans(rulings)
        by_row = {
            row: [
                span
                for at in texts.places_of(row)
                for span in texts.in_field(at, by_rule.get((reason, at), []))
            ]
            for row, reason in reasons.items()
        }
        for output, threshold in self.options.thresholds.items():
            rows = [row for row, reason in reasons.items() if reason == output]
            chosen = reaches(by_text[output], threshold) & np.isin(texts.owners, rows)
            by_row |= self._spans(texts, rulings.to_score, foreign, chosen, output)
        return by_row

    def _spans(
        self, texts: BatchTexts, read: Tokenized, foreign: ForeignTexts, chosen: Mask, output: str
    ) -> dict[int, list[Span]]:
        places = np.flatnonzero(chosen)
        written = read.written[places].to_list()
        explained = self.engine.explain(written, output, foreign=foreign.take(places))
        by_row: dict[int, list[Span]] = {}
        for at, spans in zip(places.tolist(), explained, strict=True):
            by_row.setdefault(int(texts.owners[at]), []).extend(texts.in_field(at, spans))
        return by_row


def _languages(texts: BatchTexts, read: Tokenized, are_foreign: Mask) -> pl.Series:
    """Each record's first code, where another language outranks English."""
    codes: list[str | None] = [None] * texts.count
    counts = (are_foreign == texts.any(are_foreign)[texts.owners]).tolist()
    found = zip(texts.owners.tolist(), iso_codes(read, are_foreign), strict=True)
    for row, code in compress(found, counts):
        codes[row] = codes[row] or code
    return series_of(codes)


def _lists(by_row: Mapping[int, list[Any]], count: int) -> pl.Series:
    return pl.Series(list(map(by_row.get, range(count))), dtype=pl.Object)
