"""hatefilter against its peers and against itself, and each one's quality."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.fidelity import print_gate_losses
from benchmarks.files import SMALL_FILES, Files
from benchmarks.ratios import (
    FASTTEXT,
    ONE_CORE,
    ONE_LINE,
    OURS,
    PROFANITY,
    RATIOS,
    RECHECK,
    TRANSFORMER,
    Part,
    Ratio,
)
from benchmarks.timing import HATEFILTER, Case, print_timings, run_once, time_cases
from hatefilter.errors import UsageError
from hatefilter.metrics import Confusion, auc
from hatefilter.scoring.bundle import MODEL, Bundle
from hatefilter.scoring.engine import BATCH_TOKENS, Engine, padded_batches
from hatefilter.scoring.runtime import Session
from train.evaluation.markdown import markdown_table

PEER_SCRIPT = Path(__file__).with_name("peers.py")
SCAN = [*HATEFILTER, "scan", "-q", "--device", "cpu"]
RATED = (OURS, RECHECK, FASTTEXT, PROFANITY)
# The slow filters read one comment in so many.
SAMPLED = {RECHECK: 8, TRANSFORMER: 1000}
_FEWEST_SAMPLED = 32


def compare(
    files: Files, peer_python: Path, parts: Sequence[Part], rounds: int, plot: Path | None
) -> None:
    runs, output = Runs(files, peer_python), files.folder / "output"
    ratios = [ratio for part in RATIOS if part in parts for ratio in RATIOS[part]]
    names = [*(name for ratio in ratios for name in ratio.runs), *(RATED if plot else ())]
    cases = {name: runs.case(name) for name in dict.fromkeys(names)}
    for name in {OURS} | (cases.keys() & {*RATED, TRANSFORMER}):
        run_once(runs.case(ONE_LINE.format(name)), output)  # to fill the disk's and Python's caches
    timings = time_cases(cases, rounds, output)
    shutil.rmtree(runs.scanned, ignore_errors=True)
    if ratios:
        print_timings(timings)
        rows = [ratio.row(timings) for ratio in ratios]
        if Part.EXTRAS in parts:
            rows.append(_over_bare_rate(files).row(timings))
        print(markdown_table(["Ratio", "Measured", "Goal"], rows), end="\n\n", flush=True)
    if Part.GATE in parts:
        print_gate_losses(files, ["comments"])
    if Part.QUALITY in parts or plot:
        quality = {name: _quality(runs.case(name), files, output) for name in RATED}
        rows = [[name, f"{area:.3f}", f"{f1:.3f}"] for name, (area, f1) in quality.items()]
        print(markdown_table(["Filter", "ETHOS AUC", "HateCheck macro-F1"], rows))
        if plot:
            from benchmarks.plot import draw

            draw({name: (timings[name].rate, area) for name, (area, _) in quality.items()}, plot)


class Runs:
    """Each run by its name. Only what a run needs is made, and it is held to two cores."""

    def __init__(self, files: Files, peer_python: Path) -> None:
        self._files, self._peer_python = files, peer_python
        self._cores = list(map(str, sorted(os.sched_getaffinity(0))[:2]))
        self.scanned = files.folder / "scanned"

    def case(self, name: str) -> Case:
        files, each = self._files, self._files.size // SMALL_FILES
        makers: dict[str, Callable[[], Case]] = {
            "CSV": partial(self._scan, "comments.csv"),
            "zstd": partial(self._scan, "comments.jsonl.zst"),
            "50 fields": partial(self._scan, "wide.jsonl"),
            "half hate": partial(self._scan, "half-hate.jsonl"),
            "tenfold": lambda: replace(self._scan("tenfold.jsonl"), comments=10 * files.size),
            "Parquet": lambda: self._to_folder(files.path("comments.parquet"), files.size),
            "2,000 files": lambda: self._to_folder(files.small_files(each), each * SMALL_FILES),
            "one file": lambda: self._to_folder(
                files.first(each * SMALL_FILES), each * SMALL_FILES
            ),
            "two one-core scans": self._on_each_core,
            "imports": lambda: Case(
                [
                    "env",
                    "ORT_DISABLE_TELEMETRY=1",
                    sys.executable,
                    "-c",
                    "import onnxruntime, polars",
                ]
            ),
        }
        for option in ("--harms", "--exact", "--language"):
            makers[option] = partial(self._scan, "comments.jsonl", option)
        for each_filter in (*RATED, TRANSFORMER):
            makers[each_filter] = partial(self._filter, each_filter)
            makers[ONE_LINE.format(each_filter)] = partial(self._on_one_line, each_filter)
            makers[ONE_CORE.format(each_filter)] = partial(self._on_one_core, each_filter)
        case = makers[name]()
        return replace(case, command=["taskset", "-c", ",".join(self._cores), *case.command])

    def _scan(self, name: str, *options: str) -> Case:
        return Case([*SCAN, *options], self._files.path(name), self._files.size)

    def _to_folder(self, source: Path, comments: int) -> Case:
        folder = self.scanned / source.stem
        return Case([*SCAN, source, "--force", "--output-dir", folder], comments=comments)

    def _filter(self, name: str) -> Case:
        command: Sequence[str | Path]
        if name.startswith(OURS):
            command = [*SCAN, *name.split()[1:]]
        else:
            python = sys.executable if name == TRANSFORMER else self._ready_peers()
            command = [python, PEER_SCRIPT, name, self._files.folder]
        if name in SAMPLED:
            count = max(self._files.size // SAMPLED[name], _FEWEST_SAMPLED)
            return Case(command, self._files.first(count), count)
        return Case(command, self._files.path("comments.jsonl"), self._files.size)

    def _on_one_line(self, name: str) -> Case:
        return Case(self._filter(name).command, self._files.path("one.jsonl"))

    def _on_one_core(self, name: str) -> Case:
        case = self._filter(name)
        return replace(case, command=["taskset", "-c", self._cores[0], *case.command])

    def _on_each_core(self) -> Case:
        """The machine's limit: two halves of a physical core give less than twice the rate."""
        first, last = (f'taskset -c {self._cores[at]} "$@" <"$0"' for at in (0, -1))
        script, comments = (
            f"{first} & {last} >/dev/null && wait $!",
            self._files.path("comments.jsonl"),
        )
        return Case(["bash", "-c", script, comments, *SCAN], comments=2 * self._files.size)

    def _ready_peers(self) -> Path:
        if not shutil.which(self._peer_python):
            raise UsageError(
                f"{self._peer_python}: no Python here. Install benchmarks/requirements.txt into a "
                "virtual environment, and name its Python with --peer-python."
            )
        if not (self._files.folder / "fasttext.bin").exists():
            self._files.path("train.jsonl")
            subprocess.run(
                [self._peer_python, PEER_SCRIPT, "train", self._files.folder], check=True
            )
        return self._peer_python


def _over_bare_rate(files: Files) -> Ratio:
    bare = _bare_rate(files)
    return Ratio("--exact over bare onnxruntime", ("--exact",), lambda run: run.rate / bare, 0.75)


def _bare_rate(files: Files) -> float:
    """The BiLSTM alone, on two cores, over batches that are ready and sorted."""
    bundle = Bundle.open()
    windows, _ = Engine(bundle, "cpu").windows(
        pl.read_ndjson(files.path("comments.jsonl"))["text"].to_list()
    )
    batches = padded_batches(windows, np.argsort(windows.lengths), BATCH_TOKENS["cpu"])
    session, threads = Session(bundle.read(MODEL), "cpu"), 2
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(
            pool.map(lambda first: list(map(session.run, batches[first::threads])), range(threads))
        )
    return files.size / (time.perf_counter() - started)


def _quality(case: Case, files: Files, output: Path) -> tuple[float, float]:
    run_once(replace(case, stdin=files.path("ethos.jsonl")), output)
    ethos = pl.read_ndjson(output)
    run_once(replace(case, stdin=files.path("hatecheck.jsonl")), output)
    hatecheck = pl.read_ndjson(output, infer_schema_length=None)
    return auc(ethos["label"], ethos["hate_score"]), Confusion.of(
        hatecheck["label"], hatecheck["hate_flag"]
    ).macro_f1
