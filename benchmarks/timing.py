"""Time whole processes, in turn and round after round, so that drift hits all alike."""

import os
import re
import resource
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from train.evaluation.markdown import markdown_table
from train.progress import console

HATEFILTER = [sys.executable, "-m", "hatefilter"]
_SAMPLING_SECONDS = 0.2


@dataclass(frozen=True)
class Case:
    command: Sequence[str | Path]
    stdin: Path = Path(os.devnull)
    comments: int = 0
    prepare: Callable[[], None] = lambda: None  # before each run, and not timed


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    rate: float
    spread: float  # the slowest round less the fastest, over the median
    cpu_seconds: float


def run_once(case: Case, output: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the sum of all its processes' peak megabytes."""
    command, peaks, has_ended = list(map(str, case.command)), dict[int, int](), threading.Event()
    # Without cached bytecode, each run would be timed compiling its libraries.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with case.stdin.open("rb") as source, output.open("wb") as target:
        started, cpu_before = time.perf_counter(), _cpu_seconds()
        with subprocess.Popen(command, stdin=source, stdout=target, env=environment) as process:
            watcher = threading.Thread(target=_watch_peaks, args=(process.pid, peaks, has_ended))
            watcher.start()
        seconds = time.perf_counter() - started
    has_ended.set()
    watcher.join()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return seconds, _cpu_seconds() - cpu_before, sum(peaks.values()) * 1024 / 1e6


def _cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _watch_peaks(pid: int, peaks: dict[int, int], has_ended: threading.Event) -> None:
    """In KiB, by process. Libraries that they share count in each."""
    while not has_ended.wait(_SAMPLING_SECONDS):
        with suppress(psutil.NoSuchProcess, OSError):
            for each in (pid, *(child.pid for child in psutil.Process(pid).children(True))):
                if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{each}/status").read_text()):
                    peaks[each] = int(peak[1])


def time_cases(cases: Mapping[str, Case], rounds: int, output: Path) -> dict[str, Timing]:
    runs: dict[str, list[tuple[float, float, float]]] = {name: [] for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            case.prepare()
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
