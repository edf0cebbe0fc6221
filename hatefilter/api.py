"""`Filter` and `Scorer`: the command's verdicts for Python programs."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl
from msgspec.structs import replace
from numpy.typing import NDArray

from hatefilter.errors import InputError, MalformedRecordWarning, UsageError
from hatefilter.formats.json.raw import parse
from hatefilter.formats.registry import read_options
from hatefilter.records.batch import Reject
from hatefilter.records.results import Kind, ResultField
from hatefilter.scan.inputs import Input, list_inputs
from hatefilter.scan.joined import JoinedTarget
from hatefilter.scan.loop import scan_inputs
from hatefilter.scan.observer import NAMED_REJECTS, Observer
from hatefilter.scan.pipeline import in_order
from hatefilter.scan.scanner import Scanner
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.slices import MOST_RECORDS
from hatefilter.scan.summary import InputReport, Summary
from hatefilter.verdicts.choice import DEVICES, ModelChoice
from hatefilter.verdicts.decide import Verdicts
from hatefilter.verdicts.fields import SCORE, SPANS, result_fields
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.options import MODES, ScoringOptions, harm_to_flag, is_share

PathName = str | os.PathLike[str]
TEXTS_PER_TASK = 4096
KINDS = ("flagged", "clean", "unscored")
_SPAN = pl.Struct({"start": pl.Int64, "end": pl.Int64, "text": pl.String, "weight": pl.Float64})
_TYPES: dict[Kind, pl.DataType] = {
    Kind.SCORE: pl.Float64(),
    Kind.FLAG: pl.Boolean(),
    Kind.TEXT: pl.String(),
    Kind.LIST: pl.List(pl.String),
}
Found = bytes | Sequence[Reject]  # whole lines of JSON, or what was malformed
Deliver = Callable[[Found], None]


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
        listed, options = listed_texts(texts), self._judge.options
        size = MOST_RECORDS if options.recheck else TEXTS_PER_TASK
        tasks = [listed[at : at + size] for at in range(0, len(listed), size)]
        with ThreadPoolExecutor(self._threads) as pool:
            each = pool.map if len(tasks) > 1 else map
            return frame_of(each(self._judge.judge_texts, tasks), result_fields(options))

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
        scanner = Scanner(judge, settings, self._threads)
        return scanned_records(os.fspath(path), scanner, on_malformed)


class Scorer:
    """Bare hate scores, from 0 (harmless) to 1. The arguments are those of `Filter`."""

    def __init__(
        self, model: PathName | None = None, device: str = "auto", exact: bool = False
    ) -> None:
        self._filter = Filter(model=model, device=device, exact=exact)
        engine = self._filter._judge.engine
        self.model_id, self.device = self._filter.model_id, engine.device
        self.thresholds = {mode: point.threshold for mode, point in engine.config.modes.items()}

    def score(self, texts: Iterable[str | None]) -> NDArray[np.float64]:
        """Each text's `hate_score`; NaN where `scan` would leave it unscored."""
        return self._filter.judge(texts)[SCORE.name].to_numpy(writable=True)


def _several(given: str | Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _check_choice(option: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise UsageError(f"{option}: {given!r} is unknown. Choose from {', '.join(choices)}.")


def listed_texts(texts: Iterable[Any]) -> list[Any]:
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


def frame_of(batches: Iterable[Verdicts], fields: Sequence[ResultField]) -> pl.DataFrame:
    """The types follow from the fields alone, so that any two frames can be joined."""
    schema = {
        field.name: pl.List(_SPAN) if field == SPANS else _TYPES[field.kind] for field in fields
    }
    frames = (
        pl.DataFrame({field.name: _column(verdicts, field) for field in fields}, schema)
        for verdicts in batches
    )
    return pl.concat([pl.DataFrame(schema=schema), *frames], rechunk=True)


def _column(verdicts: Verdicts, field: ResultField) -> list[Any]:
    values = verdicts.values[field].to_list()
    if field != SPANS:
        return values
    return [spans and [_storable(msgspec.to_builtins(span)) for span in spans] for spans in values]


def _storable(span: dict[str, Any]) -> dict[str, Any]:
    """polars takes no half of an emoji."""
    return span | {"text": span["text"].encode(errors="replace").decode()}


class _Relay(Observer):
    def __init__(self, deliver: Deliver) -> None:
        super().__init__()
        self._deliver = deliver

    def rejected(self, rejects: Sequence[Reject]) -> None:
        self._deliver(rejects)

    def idle_rule(self, problem: str) -> None:
        warnings.warn(problem, stacklevel=2)

    def failed(self, report: InputReport) -> None:
        raise InputError(f"{report.path}: {report.error}")


def scanned_records(
    path: str, scanner: Scanner, on_malformed: Callable[[Reject], object] | None
) -> Iterator[dict[str, Any]]:
    """A missing path is refused here, and not with the first record."""
    return _records(partial(_scan, list_inputs([path]), scanner), on_malformed)


def _scan(inputs: Sequence[Input], scanner: Scanner, deliver: Deliver) -> None:
    relay = _Relay(deliver)
    target = JoinedTarget(deliver, None, len(inputs) > 1, scanner, relay)
    scan_inputs(inputs, target, Summary(), relay)


def _records(
    scan: Callable[[Deliver], None], on_malformed: Callable[[Reject], object] | None
) -> Iterator[dict[str, Any]]:
    """Callbacks and warnings come on the caller's thread, where the caller can catch them."""
    warned = 0
    for found in in_order(scan, lambda found: found, threads=1):
        if isinstance(found, bytes):
            yield from map(parse, filter(None, found.split(b"\n")))
        elif on_malformed:
            for reject in found:
                on_malformed(reject)
        else:
            for reject in found[: max(0, NAMED_REJECTS - warned)]:
                _warn(f"{reject.source}: line {reject.line} is left out: {reject.reason}.")
            warned += len(found)
    if warned > NAMED_REJECTS:
        _warn(f"{warned:,} malformed records are left out in all.")


def _warn(message: str) -> None:
    remedy = "To keep such records, pass on_malformed= to scan()."
    warnings.warn(f"{message} {remedy}", MalformedRecordWarning, stacklevel=3)
