"""Settings for the whole process, which the command and its workers make, but not the library."""

import ctypes
import gc
import os
import sys
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 32 * 1024 * 1024


def tune_process() -> None:
    """Call it before numpy and polars are imported."""
    # We do the parallel work; pools inside the libraries would only compete with them.
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # polars' allocator would hand each batch's pages back, and fault them in for the next.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "oversize_threshold:0,dirty_decay_ms:5000")
    # A thread that returns from the model waits this long for one that is busy in Python.
    sys.setswitchinterval(0.0001)
    # Records die young and hold no cycles, so frequent collections would find nothing.
    gc.set_threshold(200_000)
    if sys.platform == "linux":
        _keep_freed_memory()


def _keep_freed_memory() -> None:
    """glibc would return each batch's arrays to the system, and fault them in for the next."""
    with suppress(OSError, AttributeError):  # another C library
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
        mallopt(_M_MMAP_THRESHOLD, _KEPT_BYTES)
