"""What `--seen` costs a scan whose file already holds many records."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.files import Files
from benchmarks.timing import HATEFILTER, Case, print_timings, time_cases
from hatefilter.scan.seen.store import KEY_BYTES, MOST_RECENT_KEYS, NOTE_BYTES, open_store
from hatefilter.streams.destination import sync_content

ROUNDS = 5


def print_seen_costs(files: Files, stored: int, is_quick: bool) -> None:
    """`is_quick`: only with that many stored, and all new."""
    seen, output = files.folder / "seen.db", files.folder / "output"
    scan: list[str | Path] = [*HATEFILTER, "scan", "-q", files.path("comments.jsonl")]

    def with_seen(*options: str) -> Case:
        return Case([*scan, "--seen", seen, *options], comments=files.size)

    def time(name: str, *options: str) -> None:
        timings.update(time_cases({name: with_seen(*options)}, 1, output))

    def start_from(count: int) -> None:
        shutil.copyfile(_filled(files.folder / f"seen-{count}.db", count), seen)
        sync_content(seen)  # or the scan's commit would wait for this copy

    all_new = {
        f"{count:,} stored, all new": replace(with_seen(), prepare=partial(start_from, count))
        for count in ((stored,) if is_quick else (stored // 10, stored))
    }
    timings = time_cases({"plain": Case(scan, comments=files.size), **all_new}, ROUNDS, output)
    if not is_quick:
        time(f"{stored:,} stored, all seen")
        time(f"{stored:,} stored, all judged again", "--mode", "strict")
        start_from(stored)
        with open_store(seen) as store:
            store.add(_random_notes(MOST_RECENT_KEYS - files.size // 2))
            store.commit()
        time(f"{stored:,} stored, all new, with the merge that every {MOST_RECENT_KEYS:,} bring")

    print_timings(timings)
    rate = timings.pop("plain").rate
    for name, timing in timings.items():
        print(f"{name}: {timing.rate / rate:.2f} of the plain rate.")
    print(f"The file takes {seen.stat().st_size / 1e6:,.0f} MB.")


def _filled(path: Path, count: int) -> Path:
    """Range by range of the keys, which is much quicker than the nights that it stands for."""
    if not path.exists():
        unfinished = path.with_suffix(".partial")
        ranges = max(1, count // (MOST_RECENT_KEYS + 1))  # each large enough to be merged at once
        with open_store(unfinished) as store:
            for number in range(ranges):
                store.add(_random_notes(-(-count // ranges), number, ranges))
            store.commit()
        unfinished.replace(path)
    return path


def _random_notes(count: int, number: int = 0, ranges: int = 1) -> dict[bytes, bytes]:
    """Their keys stand in for hashes, and lie in that one of some equal ranges."""
    halves = np.random.default_rng().integers(2**64, size=(count, 2), dtype=np.uint64)
    halves[:, 0] = np.sort(halves[:, 0] // ranges + (2**64 - 1) // ranges * number)
    keys = halves.astype(">u8").view(f"V{KEY_BYTES}").ravel().tolist()
    return dict.fromkeys(keys, bytes(NOTE_BYTES))
