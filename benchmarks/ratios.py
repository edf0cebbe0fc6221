"""The ratios that the speed benchmark reports, their goals, and the runs that each one needs."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

from benchmarks.timing import Timing

OURS, FASTTEXT, PROFANITY, RELEASE = "hatefilter", "fastText", "alt-profanity-check", "0.2.0"
RECHECK, TRANSFORMER = "hatefilter --recheck", "RoBERTa-base"
MILLION, TENFOLD = "a million", "tenfold"
# Other ways to make a run.
ONE_CORE, IN_HALVES, ONE_LINE = ", one core", ", two processes", ", one line"


class Topic(StrEnum):
    PEERS = "peers"
    RELEASE = "release"
    CORES = "cores"
    FORMATS = "formats"
    MEMORY = "memory"
    OPTIONS = "options"
    RECHECK = "recheck"
    QUALITY = "quality"


USUAL_TOPICS = (Topic.PEERS, Topic.RELEASE, Topic.CORES, Topic.FORMATS, Topic.MEMORY)


def _rate(ours: Timing, *others: Timing) -> float:
    return ours.rate / max(other.rate for other in others)


class Ratio(NamedTuple):
    name: str
    runs: tuple[str, ...]
    of: Callable[..., float] = _rate  # of those runs' timings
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


def _rate_once_started(ours: Timing, start: Timing, other: Timing, other_start: Timing) -> float:
    """For runs on samples of different sizes, each followed by its run on one line."""
    return _rate(ours, other) * (
        (1 - other_start.seconds / other.seconds) / (1 - start.seconds / ours.seconds)
    )


def _with_starts(*runs: str) -> tuple[str, ...]:
    return tuple(each for run in runs for each in (run, run + ONE_LINE))


RATIOS = {
    Topic.PEERS: [
        Ratio("Over the fastest peer, two cores", (OURS, FASTTEXT, PROFANITY), least=1.6),
        Ratio(
            "Over the fastest peer as two processes",
            (OURS, FASTTEXT + IN_HALVES, PROFANITY + IN_HALVES),
        ),
        Ratio(
            "Over the fastest peer, one core",
            tuple(run + ONE_CORE for run in (OURS, FASTTEXT, PROFANITY)),
            least=1.0,
        ),
    ],
    Topic.RELEASE: [Ratio(f"Over release {RELEASE}, two cores", (OURS, RELEASE), least=2.2)],
    Topic.CORES: [
        Ratio("Two cores over one, on a million", (MILLION, MILLION + ONE_CORE), least=1.7),
        Ratio("Or else: over two separate scans", (MILLION, MILLION + IN_HALVES), least=0.9),
    ],
    Topic.FORMATS: [
        Ratio("CSV over JSONL", ("CSV", OURS), least=0.85),
        Ratio("Parquet over JSONL", ("Parquet", OURS), least=0.85),
        Ratio("50 fields over three", ("50 fields", OURS), least=0.65),
        Ratio("A pipe over a file", ("pipe", OURS)),
    ],
    Topic.MEMORY: [
        Ratio("Peak MB of all processes", (OURS,), lambda run: run.megabytes, most=600),
        Ratio(
            "MB for a further core",
            ("--jobs=3", OURS),
            lambda three, two: three.megabytes - two.megabytes,
            most=250,
        ),
        Ratio(
            "Peak memory at ten times the input",
            (TENFOLD, OURS),
            lambda large, usual: large.megabytes / usual.megabytes,
            most=1.25,
        ),
    ],
    Topic.OPTIONS: [
        *(
            Ratio(f"{run} over plain JSONL", (run, OURS))
            for run in ("--harms", "--exact", "--language", "zstd", "half hate")
        ),
        Ratio("One file over 2,000 small ones", ("one file", "2,000 files"), most=3),
    ],
    Topic.RECHECK: [
        Ratio(
            f"`--recheck` over {TRANSFORMER}, once started",
            _with_starts(RECHECK, TRANSFORMER),
            _rate_once_started,
        ),
        Ratio(
            "The default over `--recheck`, once started",
            _with_starts(OURS, RECHECK),
            _rate_once_started,
            most=8,
        ),
    ],
}
