"""`report` on millions of records, and the time that its page takes to open."""

import shutil
import statistics
import subprocess
import time
from pathlib import Path

import polars as pl

from benchmarks.files import Files
from benchmarks.timing import HATEFILTER, Case, print_timings, time_cases
from train.evaluation.markdown import markdown_table

PAGE_FLAGS = (5000, 20_000)
OPENINGS = 3
FIRST_SECOND, SECONDS = 1_700_000_000, 90 * 86_400
RECORDS_PER_AUTHOR = 5


def print_report_costs(files: Files, records: int) -> None:
    scanned, page = files.folder / "report-scanned.jsonl", files.folder / "report.html"
    output = files.folder / "output"
    scan = [*HATEFILTER, "scan", "-q", "-", "-o", str(scanned)]
    subprocess.run(scan, input=files.comments.head(records).write_ndjson().encode(), check=True)
    rows = pl.read_ndjson(scanned)

    def case(rows: pl.DataFrame, count: int, *options: str) -> Case:
        path = files.folder / f"report-{len(rows)}-{count}.jsonl"
        _write_export(rows, count, path)
        return Case([*HATEFILTER, "report", path, *options], comments=count)

    cases = {
        f"page, {count:,} records": case(rows, count, "-o", str(page))
        for count in (records // 10, records)
    }
    timings, openings = time_cases(cases, 1, output), []
    for count in PAGE_FLAGS:
        flags = case(rows.filter("hate_flag"), count, "-o", str(page))
        timings |= time_cases({f"page, {count:,} flags alone": flags}, 1, output)
        seconds = (f"{each:.2f}" for each in _time_page(page))
        openings.append([f"{count:,}", f"{page.stat().st_size / 1e6:.1f}", *seconds])
    print_timings(timings)
    print(markdown_table(["Flags", "Page MB", "Seconds to open", "To search"], openings))


def _write_export(rows: pl.DataFrame, count: int, path: Path) -> None:
    """The scanned rows again and again, each time with a new id, an author, a time and a link."""
    with path.open("wb") as file:
        for first in range(0, count, len(rows)):
            id_ = pl.int_range(pl.len()) + first
            second = FIRST_SECOND + id_ * SECONDS // count
            rows.head(count - first).select(
                id_.alias("id"),
                pl.format("user{}", id_.hash() % (count // RECORDS_PER_AUTHOR)).alias("author"),
                pl.from_epoch(second).dt.strftime("%FT%TZ").alias("created_at"),
                pl.format("https://forum.example/c/{}", id_).alias("url"),
                pl.exclude("id"),
            ).write_ndjson(file)


def _time_page(path: Path) -> tuple[float, float]:
    """Median seconds until the first card is painted, and until a first search is."""
    from playwright.sync_api import sync_playwright

    painted = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    opening, searching = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for _ in range(OPENINGS):
            with browser.new_page() as page:
                started = time.perf_counter()
                page.goto(path.resolve().as_uri())
                page.wait_for_selector("li")
                page.evaluate(painted)
                opened = time.perf_counter()
                page.fill("#search", "people")
                page.evaluate(painted)
                opening.append(opened - started)
                searching.append(time.perf_counter() - opened)
    return statistics.median(opening), statistics.median(searching)
