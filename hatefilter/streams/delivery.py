"""Whether what was written has arrived: on the disk, or with the reader of a pipe."""

import os
import select
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from hatefilter.streams.destination import writing

# `head` takes more from a pipe than it shows, and then leaves; a full reader waits for the end.
LEAVING_MILLISECONDS = 250
_POLL_MILLISECONDS = 10


@contextmanager
def delivery_to(path: Path | None) -> Iterator[Callable[[], bool]]:
    """Gives a call that waits for the arrival, and tells whether it came. None is stdout."""
    if path is None:
        yield partial(_has_arrived, 1, "stdout")
    elif path.is_fifo():
        with writing(path), path.open("wb") as pipe:  # or its reader would leave at the end
            yield partial(_has_arrived, pipe.fileno(), path)
    else:
        yield partial(sync_name, path)


def sync_content(path: Path) -> None:
    with path.open("r+b", buffering=0) as file:
        os.fsync(file.fileno())


def sync_name(path: Path) -> bool:
    """Make the rename that published a file outlast a power cut."""
    if path.is_file() and sys.platform != "win32":
        with writing(path):
            folder = os.open(path.resolve().parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    return True


def _has_arrived(descriptor: int, name: object) -> bool:
    with writing(name):
        mode = os.fstat(descriptor).st_mode
        if stat.S_ISREG(mode):
            os.fsync(descriptor)
        if sys.platform == "win32" or not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
            return True
        import fcntl
        import termios

        leaving = select.poll()
        leaving.register(descriptor, select.POLLHUP)
        while stat.S_ISFIFO(mode) and any(fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4))):
            if leaving.poll(_POLL_MILLISECONDS):
                return False
        return not leaving.poll(LEAVING_MILLISECONDS)
