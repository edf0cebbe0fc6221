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
seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss)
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
    cpu_seconds: float


def run_once(case: Case, output: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and peak megabytes."""
    command = [sys.executable, "-S", "-c", _STOPWATCH, case.stdin, output, *case.command]
    # Without cached bytecode, each run would be timed compiling its libraries.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    printed = subprocess.check_output(list(map(str, command)), env=environment)
    seconds, cpu_seconds, peak = map(float, printed.split())
    return seconds, cpu_seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def time_cases(cases: Mapping[str, Case], rounds: int, output: Path) -> dict[str, Timing]:
    runs: dict[str, list[tuple[float, float, float]]] = {name: [] for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            runs[name].append(run_once(case, output))
            console.print(f"{name}: {runs[name][-1][0]:.2f} s")
    timings = {}
    for name, results in runs.items():
        seconds, cpu_seconds, megabytes = zip(*results, strict=True)
        median = statistics.median(seconds)
        timings[name] = Timing(
            median,
            max(megabytes),
            cases[name].comments / median,
            (max(seconds) - min(seconds)) / median,
            statistics.median(cpu_seconds),
        )
    return timings


def print_timings(timings: Mapping[str, Timing]) -> None:
    rows = [
        [
            name,
            f"{timing.seconds:.2f}",
            f"{timing.spread:.0%}",
            f"{timing.cpu_seconds:.2f}",
            f"{timing.rate:,.0f}" if timing.rate else "-",
            f"{timing.megabytes:.0f}",
        ]
        for name, timing in timings.items()
    ]
    header = ["Run", "Seconds", "Spread", "CPU seconds", "Comments/s", "Peak MB"]
    print(markdown_table(header, rows), end="\n\n")
