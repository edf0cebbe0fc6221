"""`hatefilter.Filter`"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import polars as pl
from msgspec.structs import replace

from hatefilter.errors import UsageError
from hatefilter.formats.naming import read_options
from hatefilter.library.frames import frame_of, listed_texts
from hatefilter.library.scanning import scanned_records
from hatefilter.records.batch import Reject
from hatefilter.scan.scanner import Scanner
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.slices import MOST_RECORDS
from hatefilter.verdicts.choice import DEVICES, ModelChoice
from hatefilter.verdicts.fields import result_fields
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.options import MODES, ScoringOptions, harm_to_flag, is_share
from hatefilter.verdicts.scorer import TEXTS_PER_TASK

PathName = str | os.PathLike[str]
KINDS = ("flagged", "clean", "unscored")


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


def _several(given: str | Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _check_choice(option: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise UsageError(f"{option}: {given!r} is unknown. Choose from {', '.join(choices)}.")
