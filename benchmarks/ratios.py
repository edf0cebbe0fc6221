"""The ratios that the speed benchmark reports, and the runs that each one needs."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

from benchmarks.timing import Timing

OURS, FASTTEXT, PROFANITY, RELEASE = "hatefilter", "fastText", "alt-profanity-check", "0.2.0"
RECHECK = "hatefilter --recheck"
EVERYDAY, EVERYDAY_RECHECK = "everyday English", "everyday English --recheck"
FOREIGN, TRANSFORMER = "other languages --recheck", "xlm-roberta-base"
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

    def row(self, timings: Mapping[str, Timing]) -> list[str]:
        return [self.name, f"{self.of(*(timings[run] for run in self.runs)):.2f}"]


def _rate_once_started(ours: Timing, start: Timing, other: Timing, other_start: Timing) -> float:
    """Each run is followed by its run on one line."""
    return _rate(ours, other) * (
        (1 - other_start.seconds / other.seconds) / (1 - start.seconds / ours.seconds)
    )


def _with_starts(*runs: str) -> tuple[str, ...]:
    return tuple(each for run in runs for each in (run, run + ONE_LINE))


RATIOS = {
    Topic.PEERS: [
        Ratio("Over the fastest peer, two cores", (OURS, FASTTEXT, PROFANITY)),
        Ratio(
            "Over the fastest peer as two processes",
            (OURS, FASTTEXT + IN_HALVES, PROFANITY + IN_HALVES),
        ),
        Ratio(
            "Over the fastest peer, one core",
            tuple(run + ONE_CORE for run in (OURS, FASTTEXT, PROFANITY)),
        ),
    ],
    Topic.RELEASE: [Ratio(f"Over release {RELEASE}, two cores", (OURS, RELEASE))],
    Topic.CORES: [
        Ratio("Two cores over one, on a million", (MILLION, MILLION + ONE_CORE)),
        Ratio("The same, over two separate scans", (MILLION, MILLION + IN_HALVES)),
    ],
    Topic.FORMATS: [
        Ratio("CSV over JSONL", ("CSV", OURS)),
        Ratio("Parquet over JSONL", ("Parquet", OURS)),
        Ratio("50 fields over three", ("50 fields", OURS)),
        Ratio("A pipe over a file", ("pipe", OURS)),
    ],
    Topic.MEMORY: [
        Ratio("Peak MB of all processes", (OURS,), lambda run: run.megabytes),
        Ratio(
            "MB for a further core",
            ("--jobs=3", OURS),
            lambda three, two: three.megabytes - two.megabytes,
        ),
        Ratio(
            "Peak memory at ten times the input",
            (TENFOLD, OURS),
            lambda large, usual: large.megabytes / usual.megabytes,
        ),
    ],
    Topic.OPTIONS: [
        *(
            Ratio(f"{run} over plain JSONL", (run, OURS))
            for run in ("--harms", "--exact", "--language", "zstd", "half hate")
        ),
        Ratio("One file over 2,000 small ones", ("one file", "2,000 files")),
    ],
    Topic.RECHECK: [
        Ratio(
            "Time for a comment with `--recheck` over the default's, once started",
            _with_starts(EVERYDAY, EVERYDAY_RECHECK),
            _rate_once_started,
        ),
        Ratio(
            "Foreign comments a second over the pipeline's, once started",
            _with_starts(FOREIGN, TRANSFORMER),
            _rate_once_started,
        ),
    ],
}
