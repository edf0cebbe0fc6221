"""Keep two runs out of one place."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hatefilter.errors import HatefilterError
from hatefilter.streams.destination import writing


class LockedError(HatefilterError):
    """Another run is at work in the same place."""


@contextmanager
def locked(lock_file: Path, guarded: Path) -> Iterator[None]:
    """The kernel holds the lock, so it goes with its process however that ends."""
    from filelock import FileLock, Timeout  # slow to import, and most runs need no lock

    lock = FileLock(lock_file, blocking=False, fallback_to_soft=False, preserve_lock_file=True)
    with writing(guarded):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise LockedError(
                f"{guarded}: locked by another run that is still going. "
                "Try again when it has ended."
            ) from None
    try:
        yield
    finally:
        lock.release()
