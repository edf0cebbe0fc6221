"""How many cores and how much memory this process may really use."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
FIRST_PROCESS_BYTES, FURTHER_PROCESS_BYTES = 450 * 10**6, 250 * 10**6


def usable_cores(cgroups: Path = CGROUPS) -> int:
    """The CPU affinity, capped by a container's quota, which `os.cpu_count` ignores."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no such cgroup version, or a quota of "max"
            quota, period = map(
                int, " ".join((cgroups / name).read_text() for name in files).split()
            )
            if quota > 0:
                cores = min(cores, math.ceil(quota / period))
    return cores


def processes_that_fit(cgroups: Path = CGROUPS) -> int:
    """Within a container's memory limit."""
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            spare = int((cgroups / name).read_text()) - FIRST_PROCESS_BYTES
            return 1 + max(0, spare) // FURTHER_PROCESS_BYTES
    return sys.maxsize
