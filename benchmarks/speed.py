"""hatefilter against its peers and against itself, and each one's quality."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.files import BERT_SLICE, COMMENTS, Files
from benchmarks.timing import HATEFILTER, Case, Timing, print_timings, run_once, time_cases
from hatefilter.metrics import Confusion, auc
from hatefilter.scoring.bundle import MODEL, Bundle
from hatefilter.scoring.cores import usable_cores
from hatefilter.scoring.engine import BATCH_TOKENS, Engine, padded_batches
from hatefilter.scoring.runtime import Session
from train.evaluation.markdown import markdown_table

PEER_SCRIPT = Path(__file__).with_name("peers.py")
LINEAR_PEERS = ("alt-profanity-check", "fastText")
RECHECK = "hatefilter --recheck"
START_UP_ROUNDS = 11
SCAN = [*HATEFILTER, "scan", "--device", "cpu"]
# What the machine allows: virtual cores that share a physical one give less than twice the rate.
_ON_EACH_CORE = 'taskset -c 0 "$@" <"$0" & taskset -c 1 "$@" <"$0" >/dev/null && wait $!'


def compare(files: Files, peer_python: Path, rounds: int) -> dict[str, tuple[float, float]]:
    """Print the tables; return each filter's rate and ETHOS AUC."""
    comments, output = files.path("comments.jsonl"), files.folder / "output"
    if not (files.folder / "fasttext.bin").exists():
        files.path("train.jsonl")
        subprocess.run([peer_python, PEER_SCRIPT, "train", files.folder], check=True)
    filters = {
        "hatefilter": Case(SCAN, comments, COMMENTS),
        "hatefilter --exact": Case([*SCAN, "--exact"], comments, COMMENTS),
        **{
            name: Case([peer_python, PEER_SCRIPT, name, files.folder], comments, COMMENTS)
            for name in LINEAR_PEERS
        },
    }
    others = {
        **{
            f"hatefilter {option}": Case([*SCAN, option], comments, COMMENTS)
            for option in ("--harms", "--language")
        },
        "hatefilter, one core": Case(["taskset", "-c", "0", *SCAN], comments, COMMENTS),
        "two one-core scans at once": Case(
            ["bash", "-c", _ON_EACH_CORE, comments, *SCAN], comments=2 * COMMENTS
        ),
        **{
            f"hatefilter, {label}": Case(SCAN, files.path(name), COMMENTS)
            for label, name in (
                ("CSV", "comments.csv"),
                ("zstd", "comments.jsonl.zst"),
                ("wide records", "wide.jsonl"),
                ("half hate", "half-hate.jsonl"),
            )
        },
    }
    timings = time_cases(filters | others, rounds, output)
    slow = {
        RECHECK: Case([*SCAN, "--recheck"], comments, COMMENTS),
        "BERT-base": Case(
            [sys.executable, PEER_SCRIPT, "BERT-base", files.folder],
            files.path("slice.jsonl"),
            BERT_SLICE,
        ),
        "hatefilter, ten times the input": Case(SCAN, files.path("tenfold.jsonl"), 10 * COMMENTS),
    }
    timings |= time_cases(slow, 1, output)
    start_up = {
        "one-line scan": Case(SCAN, files.path("one.jsonl")),
        "import onnxruntime, polars": Case(
            ["env", "ORT_DISABLE_TELEMETRY=1", sys.executable, "-c", "import onnxruntime, polars"]
        ),
    }
    timings |= time_cases(start_up, START_UP_ROUNDS, output)
    print_timings(timings)
    _print_ratios(timings, _bare_rate(files))

    filters[RECHECK] = slow[RECHECK]
    quality = {name: _quality(case, files, output) for name, case in filters.items()}
    rows = [[name, f"{area:.3f}", f"{f1:.3f}"] for name, (area, f1) in quality.items()]
    print(markdown_table(["Filter", "ETHOS AUC", "HateCheck macro-F1"], rows))
    del quality["hatefilter --exact"]  # on the plot it would hide the default
    return {name: (timings[name].rate, area) for name, (area, _) in quality.items()}


def _print_ratios(timings: dict[str, Timing], bare_rate: float) -> None:
    ours = timings["hatefilter"]
    ratios = {
        "Rate over the fastest peer's": ours.rate
        / max(timings[name].rate for name in LINEAR_PEERS),
        f"`--exact` over bare onnxruntime ({bare_rate:,.0f}/s)": timings["hatefilter --exact"].rate
        / bare_rate,
        "Time of `--recheck` over the default's": timings[RECHECK].seconds / ours.seconds,
        "All cores over one": ours.rate / timings["hatefilter, one core"].rate,
        "Two separate scans over one": timings["two one-core scans at once"].rate
        / timings["hatefilter, one core"].rate,
        "Peak memory at ten times the input": timings["hatefilter, ten times the input"].megabytes
        / ours.megabytes,
        "One-line scan over the bare imports": timings["one-line scan"].seconds
        / timings["import onnxruntime, polars"].seconds,
    }
    print(
        markdown_table(
            ["Ratio", "Value"], ([name, f"{ratio:.2f}"] for name, ratio in ratios.items())
        ),
        end="\n\n",
    )


def _bare_rate(files: Files) -> float:
    """The BiLSTM alone, on all cores, over batches that are ready and sorted."""
    bundle = Bundle.open()
    windows, _ = Engine(bundle, "cpu").windows(
        pl.read_ndjson(files.path("comments.jsonl"))["text"].to_list()
    )
    batches = padded_batches(windows, np.argsort(windows.lengths), BATCH_TOKENS["cpu"])
    session, threads = Session(bundle.read(MODEL), "cpu"), usable_cores()
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(
            pool.map(lambda first: list(map(session.run, batches[first::threads])), range(threads))
        )
    return COMMENTS / (time.perf_counter() - started)


def _quality(case: Case, files: Files, output: Path) -> tuple[float, float]:
    run_once(replace(case, stdin=files.path("ethos.jsonl")), output)
    ethos = pl.read_ndjson(output)
    run_once(replace(case, stdin=files.path("hatecheck.jsonl")), output)
    hatecheck = pl.read_ndjson(output, infer_schema_length=None)
    return auc(ethos["label"], ethos["hate_score"]), Confusion.of(
        hatecheck["label"], hatecheck["hate_flag"]
    ).macro_f1
