"""The one loop over a scan's inputs: a thread reads ahead, a pool judges, and the caller writes."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from queue import SimpleQueue
from traceback import clear_frames
from typing import Any

import numpy as np

from hatefilter.errors import FatalError, describe
from hatefilter.formats.blocks import Block
from hatefilter.formats.format import Printer, Writer, Written, begin_part
from hatefilter.formats.source import Source
from hatefilter.records.batch import Batch, Part, Reject
from hatefilter.records.results import Results
from hatefilter.rules.rule import FieldSearch
from hatefilter.scan.batching import Batcher, batch_size, cut, in_order, next_recheck_size
from hatefilter.scan.inputs import Input
from hatefilter.scan.observer import Observer
from hatefilter.scan.seen.keys import Stamper
from hatefilter.scan.seen.memory import Memory, SeenFilter
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.summary import Counts, InputReport, TextSearch
from hatefilter.scan.tasks import Output, Task, output_of, wanted_among
from hatefilter.scan.workers import Pool
from hatefilter.verdicts.decide import Verdicts
from hatefilter.verdicts.fields import FLAG, SCORE


@dataclass(eq=False)
class Job:
    """An input on its way to a writer."""

    item: Input
    report: InputReport
    source: Source | None = None  # None if it is skipped or ignored, or fails to open
    printer: Printer | None = None
    seen: SeenFilter | None = None
    entries: Iterator[Any] = field(default_factory=lambda: iter(()))
    is_dropped: bool = False

    def opened(self) -> Source | None:
        """Raises the error with which it failed to open."""
        if not self.source and (error := next(self.entries, None)):
            raise error
        return self.source

    def drop(self) -> None:
        """Returns once its reading has stopped."""
        self.is_dropped = True
        deque(self.entries, maxlen=0)


@dataclass(frozen=True, eq=False)
class _Piece:
    task: Task
    read: Batch | None = None  # under --seen, with those that were taken out
    seen: int = 0


class _Dropped(BaseException):
    """Unwinds the reader of an input that has failed."""


# For each input: its job, its pieces, perhaps an error, and None.
_Entry = Job | _Piece | Exception | None


class Scanner:
    def __init__(
        self,
        pool: Pool,
        settings: ScanSettings,
        model_id: str,
        observer: Observer,
        memory: Memory | None = None,
        task_size: int | None = None,
    ) -> None:
        self.settings, self.observer, self.memory = settings, observer, memory
        self.digest = settings.digest(model_id)
        self.meanwhile: Callable[[], None] | None = None  # called between batches, and in lulls
        self._pool, scoring = pool, settings.scoring
        self._piece_size = batch_size(scoring.recheck)
        self._task_size = self._piece_size if scoring.recheck or not task_size else task_size
        self._rule_fields = FieldSearch(scoring.rules)

    def jobs(
        self, inputs: Sequence[Input], open_: Callable[[Job], None], in_turn: bool = False
    ) -> Generator[Job]:
        """`open_` sets a job's source and printer, on the reading thread.

        That runs ahead of the caller, by several inputs unless they are to be read `in_turn`.
        """
        finished: SimpleQueue[None] = SimpleQueue()

        def read(deliver: Callable[[list[_Entry]], None]) -> None:
            batcher = Batcher(deliver, lambda: self._task_size)
            for item in inputs:
                self._read(Job(item, InputReport(path=item.path)), open_, batcher)
                if in_turn:
                    batcher.flush()
                    finished.get()
            batcher.flush()

        with closing(self._entries(read)) as entries:
            for job in entries:
                job.entries = iter(entries.__next__, None)
                yield job
                job.drop()
                finished.put(None)
        for problem in self._rule_fields.problems():
            self.observer.idle_rule(problem)

    def outputs(self, job: Job) -> Iterator[Output]:
        """They are counted in the job's report. Its error comes after all that was read."""
        report, search = job.report, TextSearch()
        for entry in job.entries:
            piece, done = entry if isinstance(entry, tuple) else (None, [entry])
            for each in done:
                if isinstance(each, Exception):
                    raise each
                output = each if isinstance(each, Output) else self._output(job, piece, each)
                report.add(output.counts)
                report.note_fields(output.text_fields)
                search.add(output.search)
                self.observer.flagged(output.counts.flagged)
                yield output
        if job.seen:
            job.seen.conclude()
        report.check_usable(search, self.settings.reading.text_fields)

    def write(self, job: Job, writer: Writer, reject: Callable[[Sequence[Reject]], None]) -> int:
        """How many records were written, where `--seen` needs to know."""
        assert job.source
        part, count = None, 0
        if not job.source.has_parts:
            writer.begin(job.source.name, job.source.table)
        for output in self.outputs(job):
            if output.rejects:
                reject(output.rejects)
            if output.part and output.part is not part:
                begin_part(writer, part := output.part)
            if not isinstance(results := output.results, Results):
                job.report.changed_cells += writer.append(*results).changed_cells
                continue
            written = writer.write(results) if len(results.read or results.batch) else Written()
            count += len(results.batch) - len(written.left_out)
            job.report.add(_corrections(results, written))
            if written.left_out:
                reject(list(written.left_out.values()))
            if job.seen:
                job.seen.note_written({results.batch.numbers[at] for at in written.left_out})
        return count

    @contextmanager
    def failing_alone(self, job: Job, kind: type[Exception]) -> Iterator[None]:
        try:
            yield
        except FatalError:
            raise
        except kind as error:
            job.report.fail(error)
            self.observer.failed(job.report)
            job.drop()

    def _read(self, job: Job, open_: Callable[[Job], None], batcher: Batcher[_Entry]) -> None:
        is_live = job.item.is_live
        if is_live:  # even opening it may take for ever
            batcher.flush()
        try:
            try:
                open_(job)
            finally:  # a workbook or an archive may be large for its records
                source = job.source
                batcher.add(
                    job, len(source.reader.head.content) if source and source.has_parts else 0
                )
            if source:
                with suppress(_Dropped):
                    self._cut(job, source, batcher, is_live)
        except Exception as error:
            _release_frames(error)
            batcher.add(error)
        batcher.add(None)

    def _cut(self, job: Job, source: Source, batcher: Batcher[_Entry], is_live: bool) -> None:
        whole, scoring = Part(source.name, source.table), self.settings.scoring
        if self.memory:
            job.seen = SeenFilter(self.memory, source.name, Stamper(self.digest, scoring.rules))

        def take(content: Block | Batch) -> None:
            if job.is_dropped:
                raise _Dropped
            if isinstance(content, Block):
                batcher.add(_Piece(Task(content, whole, job.printer)), content.size)
            else:
                origin = content.part or whole
                new = job.seen.unseen(content, origin) if job.seen else content
                read = None if new is content else content
                for batch in cut(new, self._piece_size):
                    seen = 0 if read is None else len(read) - len(new)
                    size = (batch if read is None else read).size
                    batcher.add(_Piece(Task(batch, origin), read, seen), size)
                    read = None
            if is_live and not source.has_parts:
                batcher.flush()

        # A block knows neither its records' numbers nor which are seen, and cannot be cut smaller.
        sends_blocks = job.printer and not (job.seen or scoring.source or scoring.recheck)
        (source.cut if sends_blocks else source.read)(take)

    def _entries(self, read: Callable[[Callable[[list[_Entry]], None]], None]) -> Generator[Any]:
        """Each piece comes with what was made of it."""

        def meanwhile() -> None:
            if self.meanwhile:
                self.meanwhile()

        try:
            for entries in in_order(read, self._run, self._pool.threads, meanwhile):
                yield from entries
        except Exception as error:
            raise FatalError(describe(error)[1]) from error

    def _run(self, entries: list[_Entry]) -> list[object]:
        tasks = [self._to_send(entry.task) for entry in entries if isinstance(entry, _Piece)]
        if not tasks:
            return list(entries)
        started = time.monotonic()
        answer = self._pool.run(tasks)
        if self.settings.scoring.recheck:  # the pieces stay as they are cut, and so does the output
            size = sum(entry.task.content.size for entry in entries if isinstance(entry, _Piece))
            self._task_size = next_recheck_size(size, time.monotonic() - started)
        self._rule_fields.add(answer.rule_fields)
        done = iter(answer.done)
        return [(entry, next(done)) if isinstance(entry, _Piece) else entry for entry in entries]

    def _to_send(self, task: Task) -> Task:
        if isinstance(batch := task.content, Block):
            return task
        if any(rule.field for rule in self.settings.scoring.rules):
            return Task(
                replace(batch, part=None, rejects=[]), replace(task.origin, typed_rows=None)
            )
        return Task(batch.only_texts(), Part(task.origin.name))

    def _output(self, job: Job, piece: _Piece, verdicts: Verdicts) -> Output:
        """Those that have come out with the same verdict count as seen, and as nothing else."""
        batch, read, seen = piece.task.content, piece.read, piece.seen
        assert isinstance(batch, Batch)
        wanted = wanted_among(verdicts, self.settings.only)
        if job.seen and len(rows := job.seen.new_rows(verdicts, wanted)) < len(batch):
            read, seen = batch if read is None else read, seen + len(batch) - len(rows)
            batch, verdicts, wanted = (
                batch.take(rows),
                verdicts.take(np.array(rows, np.intp)),
                wanted[rows],
            )
        output = output_of(piece.task.origin, batch, verdicts, wanted, read=read)
        output.counts.seen = seen
        return output


def _release_frames(error: BaseException | None) -> None:
    """While it waits for its turn, an error must not hold its input open."""
    while error:
        clear_frames(error.__traceback__)
        error = error.__context__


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
