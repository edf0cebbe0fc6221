"""Folder runs: many small files, one huge file, and a cluster on this machine."""

import shutil

from benchmarks.files import COMMENTS, SMALL_FILE_COMMENTS, SMALL_FILES, Files
from benchmarks.timing import HATEFILTER, Case, print_timings, time_cases
from hatefilter.scoring.cores import usable_cores


def print_folder_runs(files: Files) -> None:
    from distributed import LocalCluster

    scanned, output = files.folder / "scanned", files.folder / "output"
    shutil.rmtree(scanned, ignore_errors=True)
    small, large = files.small_files(), files.path("tenfold.jsonl")

    def case(is_small: bool, *options: str) -> Case:
        command = [
            *HATEFILTER,
            "scan",
            str(small if is_small else large),
            "--output-dir",
            str(scanned),
            *options,
        ]
        return Case(
            command, comments=SMALL_FILES * SMALL_FILE_COMMENTS if is_small else 10 * COMMENTS
        )

    local = {
        "small files": case(True),
        "small files, all skipped": Case(case(True).command),
        "one large file": case(False),
    }
    timings = time_cases(local, 1, output)
    with LocalCluster(
        n_workers=usable_cores(), threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        options = ("--force", "--scheduler", cluster.scheduler_address)
        timings |= time_cases(
            {
                "small files, cluster": case(True, *options),
                "one large file, cluster": case(False, *options),
            },
            1,
            output,
        )
    print_timings(timings)
