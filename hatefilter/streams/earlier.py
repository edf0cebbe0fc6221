"""Keep a file whose name a new one takes, where it may be the only copy of what it holds."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from hatefilter.streams.blocks import BLOCK_BYTES
from hatefilter.streams.compression import codec_for_name


def holds_more(earlier: Path, new: Path | None) -> bool:
    """False if it is missing or empty, or the new file begins with all of it."""
    if not earlier.is_file() or not earlier.stat().st_size:
        return False
    if new is None:
        return True
    with earlier.open("rb") as old, new.open("rb") as file:
        blocks = iter(lambda: old.read(BLOCK_BYTES), b"")
        return any(block != file.read(len(block)) for block in blocks)


def earlier_names(target: Path) -> Iterator[Path]:
    """Those that are free. `chat.jsonl.gz` gives `chat.earlier-1.jsonl.gz`, and so on."""
    ending = "".join(target.suffixes[-2 if codec_for_name(target) else -1 :])
    stem = target.name.removesuffix(ending)
    names = (target.with_name(f"{stem}.earlier-{number}{ending}") for number in count(1))
    return (name for name in names if not os.path.lexists(name))


def replace_keeping_earlier(new: Path, target: Path) -> None:
    with _alone_in(target.parent):
        if holds_more(target, new):
            target.replace(next(earlier_names(target)))
        new.replace(target)


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Or two runs that end together could both find a name free."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # not every file system locks a folder
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
