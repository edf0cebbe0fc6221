"""hatefilter against its peers and against itself, and each one's quality."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchmarks.files import SMALL_FILES, Files
from benchmarks.ratios import (
    EVERYDAY,
    EVERYDAY_RECHECK,
    FASTTEXT,
    FOREIGN,
    IN_HALVES,
    MILLION,
    ONE_CORE,
    ONE_LINE,
    OURS,
    PROFANITY,
    RATIOS,
    RECHECK,
    RELEASE,
    TENFOLD,
    TRANSFORMER,
    Topic,
)
from benchmarks.timing import HATEFILTER, Case, print_timings, run_once, time_cases
from hatefilter.errors import UsageError
from hatefilter.metrics import Confusion, auc
from train.evaluation.markdown import markdown_table

PEER_SCRIPT = Path(__file__).with_name("peers.py")
SCAN = [*HATEFILTER, "scan", "-q", "--device", "cpu"]
RATED = (OURS, RECHECK, FASTTEXT, PROFANITY)
# These runs read one comment in so many.
SAMPLED = {RECHECK: 8, EVERYDAY: 1, EVERYDAY_RECHECK: 4, FOREIGN: 160, TRANSFORMER: 1000}
_FEWEST_SAMPLED = 32
_INPUTS = {
    "CSV": "comments.csv",
    "zstd": "comments.jsonl.zst",
    "50 fields": "wide.jsonl",
    "half hate": "half-hate.jsonl",
    MILLION: "million.jsonl",
    TENFOLD: "tenfold.jsonl",
}


class Runs:
    """Each run by its name. Only what a run needs is made, and it is held to two cores."""

    def __init__(self, files: Files, peer_python: Path, release: Path) -> None:
        self.files, self._peer_python, self._release = files, peer_python, release
        self._cores = list(map(str, sorted(os.sched_getaffinity(0))[:2]))
        self.scanned = files.folder / "scanned"

    def case(self, name: str) -> Case:
        plain, comma, way = name.partition(", ")
        case, cores = self._plain(plain), self._cores
        if comma + way == ONE_CORE:
            cores = cores[:1]
        elif comma + way == ONE_LINE:
            case = Case(case.command, self._sample(plain, 1))
        elif comma + way == IN_HALVES:
            case = self._in_halves(case)
        return replace(case, command=["taskset", "-c", ",".join(cores), *case.command])

    def _plain(self, name: str) -> Case:
        files, command = self.files, self._command(name)
        if name == "Parquet":
            paths = files.path("comments.parquet"), "-o", files.folder / "output.parquet"
            return Case([*command, *paths], comments=files.size)
        if name in ("2,000 files", "one file"):
            each = files.size // SMALL_FILES
            count = each * SMALL_FILES
            source = files.first(count) if name == "one file" else files.small_files(each)
            return Case([*command, source, "--force", "--output-dir", self.scanned], comments=count)
        if name in SAMPLED:
            count = max(files.size // SAMPLED[name], _FEWEST_SAMPLED)
            return Case(command, self._sample(name, count), count)
        count = {MILLION: files.million, TENFOLD: 10 * files.size}.get(name, files.size)
        return Case(command, files.path(_INPUTS.get(name, "comments.jsonl")), count)

    def _sample(self, name: str, count: int) -> Path:
        if name in (FOREIGN, TRANSFORMER):
            return self.files.foreign(count)
        if name in (EVERYDAY, EVERYDAY_RECHECK):
            return self.files.everyday(count)
        return self.files.first(count)

    def _command(self, name: str) -> Sequence[str | Path]:
        if name in (FASTTEXT, PROFANITY, TRANSFORMER):
            python = sys.executable if name == TRANSFORMER else self._ready_peers()
            return [python, PEER_SCRIPT, name, self.files.folder]
        if name == RELEASE:
            if not (self._release / "hatefilter").is_dir():
                raise UsageError(
                    f"{self._release}: no checkout here. Name one of release {RELEASE} with "
                    "--release, or choose other rows with --only."
                )
            return ["env", "PYTHONSAFEPATH=1", f"PYTHONPATH={self._release.absolute()}", *SCAN]
        if name == "pipe":
            return ["bash", "-c", f"cat | {shlex.join(SCAN)}"]
        return [*SCAN, *(word for word in name.split() if word.startswith("--"))]

    def _in_halves(self, case: Case) -> Case:
        """A process on each core, with half the input each. It shows the machine's own limit."""
        cores = self._cores[0], self._cores[-1]
        first, second = (
            f'taskset -c {core} "$@" <{shlex.quote(str(half))} >{shlex.quote(f"{half}.out")}'
            for core, half in zip(cores, self.files.halves(case.stdin.name), strict=True)
        )
        script = f"{first} & {second} && wait $!"
        return Case(["bash", "-c", script, "bash", *case.command], comments=case.comments)

    def _ready_peers(self) -> Path:
        if not shutil.which(self._peer_python):
            raise UsageError(
                f"{self._peer_python}: no Python here. Install benchmarks/requirements.txt into a "
                "virtual environment, and name its Python with --peer-python."
            )
        if not (self.files.folder / "fasttext.bin").exists():
            self.files.path("train.jsonl")
            subprocess.run([self._peer_python, PEER_SCRIPT, "train", self.files.folder], check=True)
        return self._peer_python


def compare(runs: Runs, topics: Sequence[Topic], rounds: int, plot: Path | None) -> None:
    files, output = runs.files, runs.files.folder / "output"
    ratios = [ratio for topic in topics for ratio in RATIOS.get(topic, ())]
    names = [*(name for ratio in ratios for name in ratio.runs), *(RATED if plot else ())]
    cases = {name: runs.case(name) for name in dict.fromkeys(names)}
    for name in {OURS} | (cases.keys() & {*RATED, FOREIGN, TRANSFORMER, RELEASE}):
        run_once(runs.case(name + ONE_LINE), output)  # to fill the disk's and Python's caches
    once = {TENFOLD: cases.pop(TENFOLD)} if TENFOLD in cases else {}  # for its memory
    timings = time_cases(cases, rounds, output) | time_cases(once, 1, output)
    shutil.rmtree(runs.scanned, ignore_errors=True)
    if ratios:
        print_timings(timings)
        rows = [ratio.row(timings) for ratio in ratios]
        print(markdown_table(["Ratio", "Measured"], rows), end="\n\n", flush=True)
    if Topic.QUALITY in topics or plot:
        quality = {name: _quality(runs.case(name), files, output) for name in RATED}
        rows = [[name, f"{area:.3f}", f"{f1:.3f}"] for name, (area, f1) in quality.items()]
        print(markdown_table(["Filter", "ETHOS AUC", "HateCheck macro-F1"], rows))
        if plot:
            from benchmarks.plot import draw

            draw({name: (timings[name].rate, area) for name, (area, _) in quality.items()}, plot)


def _quality(case: Case, files: Files, output: Path) -> tuple[float, float]:
    run_once(replace(case, stdin=files.path("ethos.jsonl")), output)
    ethos = pl.read_ndjson(output)
    run_once(replace(case, stdin=files.path("hatecheck.jsonl")), output)
    hatecheck = pl.read_ndjson(output, infer_schema_length=None)
    flags = Confusion.of(hatecheck["label"], hatecheck["hate_flag"].fill_null(False))
    return auc(ethos["label"], ethos["hate_score"].fill_null(0)), flags.macro_f1
