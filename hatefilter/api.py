"""`Filter` and `Scorer`: the command's verdicts for Python programs."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl
from msgspec.structs import replace
from numpy.typing import NDArray

from hatefilter.errors import InputError, MalformedRecordWarning, UsageError
from hatefilter.formats.fields import Selection
from hatefilter.formats.json.raw import parse
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.registry import read_options
from hatefilter.formats.source import Source
from hatefilter.records.batch import Part, Reject
from hatefilter.records.results import Kind, ResultField, Results
from hatefilter.scan.batching import batch_size, size_of, slices
from hatefilter.scan.inputs import Input, list_inputs
from hatefilter.scan.observer import NAMED_REJECTS, Observer
from hatefilter.scan.scanner import Job, Scanner
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.tasks import TaskRunner
from hatefilter.scan.workers import Threads
from hatefilter.verdicts.choice import DEVICES, ModelChoice
from hatefilter.verdicts.decide import Verdicts
from hatefilter.verdicts.fields import SCORE, SPANS, result_fields
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.options import MODES, ScoringOptions, harm_to_flag, is_share

PathName = str | os.PathLike[str]
KINDS = ("flagged", "clean", "unscored")
_SPAN = pl.Struct({"start": pl.Int64, "end": pl.Int64, "text": pl.String, "weight": pl.Float64})
_TYPES: dict[Kind, pl.DataType] = {
    Kind.SCORE: pl.Float64(),
    Kind.FLAG: pl.Boolean(),
    Kind.TEXT: pl.String(),
    Kind.LIST: pl.List(pl.String),
}


class Filter:
    """Judges comments as `hatefilter scan` does. Safe to share between threads.

    Each argument is the command's option of that name. `flag_on` takes harms as the option does,
    `["threat", "insult=0.9"]`, or as a mapping, `{"threat": None, "insult": 0.9}`.

    Raises:
        HatefilterError: An option, the rules, the bundle or the device cannot be used.
    """

    def __init__(
        self,
        mode: str = "balanced",
        threshold: float | None = None,
        recheck: bool = False,
        harms: bool = False,
        rules: PathName | None = None,
        *,
        flag_on: str | Iterable[str] | Mapping[str, float | None] = (),
        target: bool = False,
        language: bool = False,
        english_only: bool = False,
        explain: bool = False,
        exact: bool = False,
        model: PathName | None = None,
        device: str = "auto",
        jobs: int | None = None,
    ) -> None:
        _check_choice("mode", mode, MODES)
        _check_choice("device", device, DEVICES)
        if threshold is not None and not is_share(threshold):
            raise UsageError(f"threshold: {threshold!r} is no number from 0 to 1.")
        if jobs is not None and jobs < 1:
            raise UsageError("jobs: give 1 or more, or None for a thread on each usable core.")
        if isinstance(flag_on, Mapping):
            flag_on = [harm if at is None else f"{harm}={at}" for harm, at in flag_on.items()]
        asked = ScoringOptions(
            mode=mode,
            threshold=threshold,
            recheck=bool(recheck),
            harms=bool(harms),
            flag_on=tuple(map(harm_to_flag, _several(flag_on))),
            target=bool(target),
            language=bool(language),
            english_only=bool(english_only),
            explain=bool(explain),
            exact=bool(exact),
        )
        choice = ModelChoice(None if model is None else Path(model), device, jobs)
        bundle, options = choice.resolve(asked.with_rules(rules))
        self._judge, self._threads = Judge(bundle, device, options), choice.threads

    @property
    def model_id(self) -> str:
        return self._judge.engine.config.model_id

    @property
    def threshold(self) -> float:
        """The `hate_score` from which a comment is flagged."""
        return self._judge.options.settled_threshold

    def judge(self, texts: Iterable[str | None]) -> pl.DataFrame:
        """A row for each text of a list, or of a polars or pandas column.

        The columns are the fields that `scan` would add. They are null for a missing value, a
        blank text and `[deleted]`. A bare text has no fields, so no rule with a `field` matches it.
        """
        listed, options = _listed_texts(texts), self._judge.options
        tasks = [listed[rows] for rows in slices(map(size_of, listed), batch_size(options.recheck))]
        with ThreadPoolExecutor(self._threads) as pool:
            each = pool.map if len(tasks) > 1 else map
            return _frame_of(each(self._judge.judge_texts, tasks), result_fields(options))

    def scan(
        self,
        path: PathName,
        *,
        only: str | Iterable[str] = (),
        fields: str | Iterable[str] = (),
        source: bool = False,
        text_field: str | Iterable[str] = (),
        records: str | None = None,
        input_format: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        no_header: bool = False,
        on_malformed: Callable[[Reject], object] | None = None,
    ) -> Iterator[dict[str, Any]]:
        """The records of a file or folder, as `scan --to jsonl` would write them. It streams.

        `input_format` is the command's `--from`. A malformed record is passed to `on_malformed`,
        with its `source`, `line`, `reason` and `raw` text; without that, it gets a
        `MalformedRecordWarning`.

        Raises:
            HatefilterError: At once for a wrong option or a missing path. For an input that cannot
                be read to its end, after the records before the fault.
        """
        kinds = _several(only)
        for kind in kinds:
            _check_choice("only", kind, KINDS)
        reading = read_options(
            _several(text_field), records, input_format, encoding, delimiter, no_header
        )
        judge = self._judge.with_options(replace(self._judge.options, source=source))
        own_fields = tuple(_several(fields))
        settings = ScanSettings(
            reading, judge.options, tuple(kinds), to="jsonl", own_fields=own_fields
        )
        pool = Threads(TaskRunner(judge, settings.only), self._threads)
        scanner = Scanner(pool, settings, self.model_id, _Warner())
        return _records(list_inputs([os.fspath(path)]), scanner, on_malformed)


class Scorer:
    """Bare hate scores, from 0 (harmless) to 1. The arguments are those of `Filter`."""

    def __init__(
        self,
        model: PathName | None = None,
        device: str = "auto",
        exact: bool = False,
        recheck: bool = False,
    ) -> None:
        self._filter = Filter(model=model, device=device, exact=exact, recheck=recheck)
        engine = self._filter._judge.engine
        self.model_id, self.device = self._filter.model_id, engine.device
        modes = engine.config.hate_modes(recheck)
        self.thresholds = {mode: point.threshold for mode, point in modes.items()}

    def score(self, texts: Iterable[str | None]) -> NDArray[np.float64]:
        """Each text's `hate_score`; NaN where `scan` would leave it unscored."""
        return self._filter.judge(texts)[SCORE.name].to_numpy(writable=True)


def _several(given: str | Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _check_choice(option: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise UsageError(f"{option}: {given!r} is unknown. Choose from {', '.join(choices)}.")


def _listed_texts(texts: Iterable[Any]) -> list[Any]:
    """Refuses what would iterate to something else than its texts, and so pass as clean."""
    if isinstance(texts, str | bytes):
        raise TypeError("Give a list of texts; for a single one, pass [text].")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise TypeError('Give one column of texts, such as table["text"].')
    listed = texts.to_pylist() if hasattr(texts, "to_pylist") else list(texts)
    for kind in set(map(type, listed)):
        if issubclass(kind, bytes | bytearray | Mapping | tuple):
            raise TypeError(f"Give texts as str, not as {kind.__name__}.")
    return listed


def _frame_of(batches: Iterable[Verdicts], fields: Sequence[ResultField]) -> pl.DataFrame:
    """The types follow from the fields alone, so that any two frames can be joined."""
    schema = {
        field.name: pl.List(_SPAN) if field == SPANS else _TYPES[field.kind] for field in fields
    }
    frames = (
        pl.DataFrame({field.name: _column(verdicts, field) for field in fields}, schema)
        for verdicts in batches
    )
    return pl.concat([pl.DataFrame(schema=schema), *frames], rechunk=True)


def _column(verdicts: Verdicts, field: ResultField) -> Any:
    column = verdicts.values[field]
    return msgspec.to_builtins(column.to_list()) if field.kind is Kind.LIST else column


class _Warner(Observer):
    def idle_rule(self, problem: str) -> None:
        warnings.warn(problem, stacklevel=4)


def _records(
    inputs: Sequence[Input], scanner: Scanner, on_malformed: Callable[[Reject], object] | None
) -> Iterator[dict[str, Any]]:
    options, malformed = scanner.settings.write_options("jsonl"), 0
    selection = Selection(options)

    def open_(job: Job) -> None:
        item = job.item
        job.source = item.open(scanner.settings.reading, job.report, partition=item.partition)

    with closing(scanner.jobs(inputs, open_)) as jobs:
        for job in jobs:
            try:
                source = job.opened()
                for output in scanner.outputs(job) if source else ():
                    for reject in output.rejects:
                        malformed += 1
                        if on_malformed:
                            on_malformed(reject)
                        elif malformed <= NAMED_REJECTS:
                            _warn(
                                f"{reject.source}: line {reject.line} is left out: {reject.reason}."
                            )
                    assert source and isinstance(output.results, Results)
                    yield from _as_dicts(output.results, output.part or source, selection, options)
            except InputError as error:
                raise InputError(f"{job.item.path}: {error}") from error
    selection.check()
    if malformed > NAMED_REJECTS and not on_malformed:
        _warn(f"{malformed:,} malformed records are left out in all.")


def _as_dicts(
    results: Results, origin: Part | Source, selection: Selection, options: WriteOptions
) -> Iterator[dict[str, Any]]:
    if table := origin.table:
        keys = [table.keys[at] for at in selection.columns(origin.name, table)]
        rows = map(table.fields_of, results.batch.data)
        records: list[Any] = [{key: row[key] for key in keys if key in row} for row in rows]
    else:
        records = list(map(parse, selection.objects(results)))
    columns = [msgspec.to_builtins(results.column(field)) for field in options.fields]
    for record, *values in zip(records, *columns, strict=True):
        for name in options.dropped_among(record):
            record.pop(name, None)
        for field, value in zip(options.fields, values, strict=True):
            if value is not None or not field.omits_null:
                record[field.name] = value
        yield record


def _warn(message: str) -> None:
    remedy = "To keep such records, pass on_malformed= to scan()."
    warnings.warn(f"{message} {remedy}", MalformedRecordWarning, stacklevel=3)
