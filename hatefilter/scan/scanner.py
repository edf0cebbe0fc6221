"""Scan one open input into one writer."""

from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np

from hatefilter.formats.fields import fields_of
from hatefilter.formats.format import Writer
from hatefilter.formats.source import Source
from hatefilter.records.batch import Batch
from hatefilter.records.results import Results
from hatefilter.scan.census import LanguageCensus
from hatefilter.scan.observer import Observer
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.slices import through_batches
from hatefilter.scan.summary import Counts, InputReport
from hatefilter.verdicts.judge import Judge


@dataclass(frozen=True)
class _ScoredBatch:
    batch: Batch
    kept: Results
    counts: Counts
    fields: set[str]


class Scanner:
    def __init__(self, judge: Judge, settings: ScanSettings, threads: int) -> None:
        self.judge, self.settings, self.threads = judge, settings, threads
        # Unless the options read every record's language, it fills in the reports at the end.
        self.census = LanguageCensus(judge.languages)

    def scan(self, source: Source, writer: Writer, report: InputReport, observer: Observer) -> bool:
        """Count into `report` as the records go out; return whether any had the text field."""
        has_text_field, part = False, None
        if not source.has_parts:
            writer.begin(source.name, source.table)
        for scored in through_batches(
            source, partial(self._score, source), self.threads, self.settings.scoring.recheck
        ):
            batch = scored.batch
            report.add(scored.counts)
            report.note_fields(scored.fields)
            has_text_field = has_text_field or batch.has_text_field
            observer.flagged(scored.counts.flagged)
            if batch.rejects:
                observer.rejected(batch.rejects)
            if batch.part and batch.part is not part:
                part = batch.part
                writer.begin(part.name, part.table)
            if batch.records:
                writer.write(scored.kept)
        return has_text_field

    def _score(self, source: Source, batch: Batch) -> _ScoredBatch:
        name, records, origin = source.name, batch.records, batch.part or source
        verdicts = self.judge.judge(records, origin.name, partial(fields_of, origin.table))
        counts = Counts(
            read=len(records) + len(batch.rejects),
            scored=int((~verdicts.unscored).sum()),
            flagged=int(verdicts.flagged.sum()),
            unscored=int(verdicts.unscored.sum()),
            malformed=len(batch.rejects),
            passed_over=batch.passed_over,
            other_language=int(verdicts.foreign.sum()),
            rules=verdicts.rule_counts,
        )
        if not self.settings.scoring.reads_languages:
            self.census.sample(name, records)
        if self.settings.only:
            kinds = {
                "flagged": verdicts.flagged,
                "unscored": verdicts.unscored,
                "clean": verdicts.clean,
            }
            keep = np.any([kinds[kind] for kind in self.settings.only], axis=0)
            records, verdicts = list(compress(records, keep)), verdicts.where(keep)
        return _ScoredBatch(
            batch, Results(name, records, verdicts.values), counts, batch.text_fields
        )
