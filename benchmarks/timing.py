"""Time whole processes, in turn and round after round, so that drift hits all alike."""

import os
import statistics
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from train.evaluation.markdown import markdown_table
from train.progress import console

HATEFILTER = [sys.executable, "-m", "hatefilter"]
# A child's peak memory starts from that of its parent, so a small process stands in between.
_STOPWATCH = """
import resource, subprocess, sys, time
with open(sys.argv[1], "rb") as source, open(sys.argv[2], "wb") as target:
    started = time.perf_counter()
    subprocess.run(sys.argv[3:], stdin=source, stdout=target, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Case:
    command: Sequence[str | Path]
    stdin: Path = Path(os.devnull)
    comments: int = 0


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    rate: float
    spread: float  # the slowest round less the fastest, over the median


def run_once(case: Case, output: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    command = [sys.executable, "-S", "-c", _STOPWATCH, case.stdin, output, *case.command]
    seconds, peak = subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, check=True
    ).stdout.split()
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def time_cases(cases: Mapping[str, Case], rounds: int, output: Path) -> dict[str, Timing]:
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            runs[name].append(run_once(case, output))
            console.print(f"{name}: {runs[name][-1][0]:.2f} s")
    timings = {}
    for name, results in runs.items():
        seconds, megabytes = zip(*results, strict=True)
        median = statistics.median(seconds)
        timings[name] = Timing(
            median,
            max(megabytes),
            cases[name].comments / median,
            (max(seconds) - min(seconds)) / median,
        )
    return timings


def print_timings(timings: Mapping[str, Timing]) -> None:
    rows = [
        [
            name,
            f"{timing.seconds:.2f}",
            f"{timing.spread:.0%}",
            f"{timing.rate:,.0f}" if timing.rate else "-",
            f"{timing.megabytes:.0f}",
        ]
        for name, timing in timings.items()
    ]
    print(markdown_table(["Run", "Seconds", "Spread", "Comments/s", "Peak MB"], rows), end="\n\n")
