"""What `--seen` costs a scan whose file already holds many records."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from benchmarks.files import COMMENTS, Files
from benchmarks.timing import HATEFILTER, Case, print_timings, time_cases
from hatefilter.scan.seen.store import KEY_BYTES, MOST_RECENT_KEYS, open_store
from hatefilter.streams.delivery import sync_content

# Keys are hashes, so random ones stand in for those of earlier nights.
_FILL = f"""
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
    INSERT INTO {{}} SELECT key FROM (SELECT randomblob({KEY_BYTES}) AS key FROM numbers LIMIT -1)
    ORDER BY key
"""


def print_seen_costs(files: Files, stored: int) -> None:
    seen, output = files.folder / "seen.db", files.folder / "output"
    scan: list[str | Path] = [*HATEFILTER, "scan", "-q", files.path("comments.jsonl")]
    sifting = Case([*scan, "--seen", seen], comments=COMMENTS)
    timings = time_cases({"plain": Case(scan, comments=COMMENTS)}, 3, output)

    def time(name: str) -> None:
        timings.update(time_cases({name: sifting}, 1, output))

    def start_from(count: int) -> None:
        shutil.copyfile(_filled(files.folder / f"seen-{count}.db", count), seen)
        sync_content(seen)  # or the scan's commit would wait for this copy

    for count in (stored // 10, stored):
        start_from(count)
        time(f"{count:,} stored, all new")
    time(f"{stored:,} stored, all seen")
    start_from(stored)
    _add_random_keys(seen, "recent", MOST_RECENT_KEYS - COMMENTS // 2)
    time(f"{stored:,} stored, all new, with the merge that every {MOST_RECENT_KEYS:,} bring")

    print_timings(timings)
    rate = timings.pop("plain").rate
    for name, timing in timings.items():
        print(f"{name}: {timing.rate / rate:.2f} of the plain rate.")
    print(f"The file takes {seen.stat().st_size / 1e6:,.0f} MB.")


def _filled(path: Path, count: int) -> Path:
    if not path.exists():
        partial = path.with_suffix(".partial")
        with open_store(partial):
            pass
        _add_random_keys(partial, "older", count)
        partial.replace(path)
    return path


def _add_random_keys(path: Path, table: str, count: int) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(_FILL.format(table), [count])
