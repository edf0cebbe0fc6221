"""Scan one open input into one writer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

from hatefilter.formats.format import Writer, Written, begin_part
from hatefilter.formats.source import Source
from hatefilter.records.batch import Part
from hatefilter.records.results import Results
from hatefilter.rules.field_search import FieldSearch
from hatefilter.scan.gathering import Gatherer, is_small, read_in_groups, read_whole
from hatefilter.scan.judging import BatchJudge, ScoredBatch, Task
from hatefilter.scan.observer import Observer
from hatefilter.scan.pipeline import in_order
from hatefilter.scan.seen.memory import Memory, Sieve
from hatefilter.scan.seen.notes import Stamper
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.slices import through_batches
from hatefilter.scan.summary import Counts, InputReport
from hatefilter.scan.text_search import TextSearch
from hatefilter.verdicts.fields import FLAG, SCORE
from hatefilter.verdicts.judge import Judge


@dataclass
class Job:
    """An input on its way to a writer."""

    source: Source
    sieve: Sieve | None
    scored: Iterator[ScoredBatch]
    is_scored: Callable[[], bool] = lambda: False
    records_written: int = 0


class Scanner:
    def __init__(
        self, judge: Judge, settings: ScanSettings, threads: int, memory: Memory | None = None
    ) -> None:
        self.judge, self.settings, self.threads, self.memory = judge, settings, threads, memory
        self.rule_fields = FieldSearch(settings.scoring.rules)
        self._batches = BatchJudge(judge, self.rule_fields, settings.only)
        self._gatherer = Gatherer(self._batches, threads)

    def scan(
        self, source: Source, writer: Writer, report: InputReport, observer: Observer
    ) -> TextSearch:
        return self.write(self.stream(source), writer, report, observer)

    def gathers(self, path: str) -> bool:
        return not self.settings.scoring.recheck and is_small(path)

    def inputs_ahead_of(self, path: str) -> int:
        """How many jobs may still be unwritten when this input is opened."""
        return self._gatherer.inputs_ahead if self.gathers(path) else 0

    def gather(self, source: Source) -> Job | None:
        """Read a small input now. None if it must be opened again, and streamed."""
        if (batches := read_whole(source)) is None:
            return None
        if sieve := self._sieve(source):
            batches = [sieve.sift(batch) for batch in batches]
        return Job(source, sieve, *self._gatherer.add(source, batches))

    def stream(self, source: Source, meanwhile: Callable[[], None] | None = None) -> Job:
        """It is read as it is written. `meanwhile` is called between batches, and in lulls."""
        self._gatherer.give_way()
        whole, sieve = Part(source.name, source.table), self._sieve(source)
        readable, judge = sieve or source, self._batches
        if self.settings.scoring.recheck:
            scored = through_batches(
                readable, lambda each: judge.alone(Task(whole, each)), self.threads, True, meanwhile
            )
        else:
            read = partial(read_in_groups, readable, whole)
            groups = in_order(read, judge.together, self.threads, meanwhile=meanwhile)
            scored = chain.from_iterable(groups)
        return Job(source, sieve, scored)

    def write(
        self, job: Job, writer: Writer, report: InputReport, observer: Observer
    ) -> TextSearch:
        """Count into `report` as the records go out."""
        search, part, sieve = TextSearch(), None, job.sieve
        if not job.source.has_parts:
            writer.begin(job.source.name, job.source.table)
        for judged in job.scored:
            scored = self._batches.without_seen(judged, sieve) if sieve else judged
            batch = scored.batch
            report.add(scored.counts)
            report.note_fields(scored.fields)
            search.note(batch, job.source.table)
            observer.flagged(scored.counts.flagged)
            if batch.rejects:
                observer.rejected(batch.rejects)
            if batch.part and batch.part is not part:
                part = batch.part
                begin_part(writer, part)
            written = writer.write(scored.kept) if len(scored.kept.read or batch) else Written()
            job.records_written += len(scored.kept.batch) - len(written.left_out)
            report.add(_corrections(scored.kept, written))
            if written.left_out:
                observer.rejected(list(written.left_out.values()))
            if sieve:
                sieve.note_written(
                    batch.records, [scored.kept.batch.records[at] for at in written.left_out]
                )
        if sieve:
            sieve.conclude()
        return search

    def _sieve(self, source: Source) -> Sieve | None:
        return Sieve(self.memory, source, self._stamper) if self.memory else None

    @cached_property
    def _stamper(self) -> Stamper:
        digest = self.settings.digest(self.judge.engine.config.model_id)
        return Stamper(digest, self.settings.scoring.rules)


def _corrections(kept: Results, written: Written) -> Counts:
    """A record that the output cannot hold counts as malformed, and as nothing else."""
    places = written.left_out
    unscored = sum(kept.values[SCORE][at] is None for at in places)
    return Counts(
        scored=unscored - len(places),
        unscored=-unscored,
        flagged=-sum(bool(kept.values[FLAG][at]) for at in places),
        malformed=len(places),
        changed_cells=written.changed_cells,
    )
