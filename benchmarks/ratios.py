"""The ratios that the speed benchmark reports, their goals, and the runs that each one needs."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

from benchmarks.timing import Timing

OURS, FASTTEXT, PROFANITY = "hatefilter", "fastText", "alt-profanity-check"
RECHECK, TRANSFORMER = "hatefilter --recheck", "RoBERTa-base"
ONE_CORE, ONE_LINE = "{}, one core", "{}, one line"


class Part(StrEnum):
    TWO_CORES = "two-cores"
    ONE_CORE = "one-core"
    FORMATS = "formats"
    HARMS = "harms"
    FILES = "files"
    MEMORY = "memory"
    RECHECK = "recheck"
    GATE = "gate"
    QUALITY = "quality"
    EXTRAS = "extras"


class Ratio(NamedTuple):
    name: str
    runs: tuple[str, ...]
    of: Callable[..., float]  # of those runs' timings
    least: float | None = None
    most: float | None = None

    def row(self, timings: Mapping[str, Timing]) -> list[str]:
        value = self.of(*(timings[run] for run in self.runs))
        if self.least is not None:
            goal = f"at least {self.least}" + ": **missed**" * (value < self.least)
        elif self.most is not None:
            goal = f"at most {self.most}" + ": **missed**" * (value > self.most)
        else:
            goal = ""
        return [self.name, f"{value:.2f}", goal]


def _rate(ours: Timing, *others: Timing) -> float:
    return ours.rate / max(other.rate for other in others)


def _time(ours: Timing, other: Timing) -> float:
    return ours.seconds / other.seconds


def _memory(ours: Timing, other: Timing) -> float:
    return ours.megabytes / other.megabytes


def _once_started(measure: Callable[[float, float], float]) -> Callable[..., float]:
    """For runs on samples of different sizes, each followed by its run on one line."""

    def rate(run: Timing, start: Timing) -> float:
        return run.rate * run.seconds / (run.seconds - start.seconds)

    return lambda *runs: measure(rate(*runs[:2]), rate(*runs[2:]))


def _with_starts(*runs: str) -> tuple[str, ...]:
    return tuple(each for run in runs for each in (run, ONE_LINE.format(run)))


def _on_one_core(*runs: str) -> tuple[str, ...]:
    return tuple(map(ONE_CORE.format, runs))


RATIOS = {
    Part.TWO_CORES: [
        Ratio("Over the fastest peer, two cores", (OURS, FASTTEXT, PROFANITY), _rate, 1.5),
        Ratio(f"Over {PROFANITY}, two cores", (OURS, PROFANITY), _rate, 2.0),
    ],
    Part.ONE_CORE: [
        Ratio(
            "Over the fastest peer, one core", _on_one_core(OURS, FASTTEXT, PROFANITY), _rate, 1.0
        ),
        Ratio(f"Over {PROFANITY}, one core", _on_one_core(OURS, PROFANITY), _rate, 1.3),
    ],
    Part.FORMATS: [
        Ratio("CSV over JSONL", ("CSV", OURS), _rate, 0.85),
        Ratio("Parquet over JSONL", ("Parquet", OURS), _rate, 0.85),
        Ratio("50 fields over three", ("50 fields", OURS), _rate, 0.6),
    ],
    Part.HARMS: [Ratio("`--harms` over plain", ("--harms", OURS), _rate, 0.5)],
    Part.FILES: [
        Ratio("Time for 2,000 files over one", ("2,000 files", "one file"), _time, most=3),
    ],
    Part.MEMORY: [
        Ratio("Peak MB", (OURS,), lambda ours: ours.megabytes, most=400),
        Ratio("Peak memory at ten times the input", ("tenfold", OURS), _memory, most=1.25),
    ],
    Part.RECHECK: [
        Ratio(
            f"`--recheck` over {TRANSFORMER}, once started",
            _with_starts(RECHECK, TRANSFORMER),
            _once_started(lambda recheck, transformer: recheck / transformer),
        ),
        Ratio(
            "Time of `--recheck` over the default's, once started",
            _with_starts(RECHECK, OURS),
            _once_started(lambda recheck, plain: plain / recheck),
            most=8,
        ),
    ],
    Part.EXTRAS: [
        *(
            Ratio(f"{run} over plain JSONL", (run, OURS), _rate)
            for run in ("--exact", "--language", "zstd", "half hate")
        ),
        Ratio("Two cores over one", (OURS, *_on_one_core(OURS)), _rate, 1.6),
        Ratio("Two one-core scans over one", ("two one-core scans", *_on_one_core(OURS)), _rate),
        Ratio(
            "One line over the bare imports", (ONE_LINE.format(OURS), "imports"), _time, most=1.6
        ),
    ],
}
