"""Files that appear whole or not at all, and that keep an earlier file of their name."""

import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from hatefilter.streams.blocks import BLOCK_BYTES
from hatefilter.streams.compression import codec_for_name

PARTIAL_SUFFIX = ".hatefilter-partial"
_DESCRIPTORS = Path("/dev/fd")


def partial_path(target: Path) -> Path:
    """A hidden, unique name beside `target`, short enough for any file system."""
    return target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}{PARTIAL_SUFFIX}")


def is_replaceable(path: Path) -> bool:
    """False for a pipe, a device, and a name such as /dev/stdout for a file that is open."""
    try:
        return stat.S_ISREG(path.stat().st_mode) and _descriptor_named_by(path) is None
    except FileNotFoundError:
        return True


@contextmanager
def atomic_file(path: Path, keeps_earlier: bool = False) -> Iterator[BinaryIO]:
    """Write beside `path`, and rename once the block has ended without an error."""
    if not is_replaceable(path):
        # Opened afresh, a file behind /dev/stdout would be emptied, though the shell said `>>`.
        descriptor = _descriptor_named_by(path)
        with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
            yield stream
        return
    target = path.resolve()
    partial = partial_path(target)
    try:
        with partial.open("xb") as file:
            with suppress(FileNotFoundError):
                _inherit(file.fileno(), partial, target.stat())
            yield file
            file.flush()
            os.fsync(file.fileno())
        if keeps_earlier:
            replace_keeping_earlier(partial, target)
        else:
            partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _descriptor_named_by(path: Path) -> int | None:
    """`path` must exist, so that its links end."""
    while path.parent.resolve() != _DESCRIPTORS.resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def _inherit(descriptor: int, path: Path, earlier: os.stat_result) -> None:
    if sys.platform != "win32":
        # Any member may keep the group, but only root the owner.
        for owner, group in ((-1, earlier.st_gid), (earlier.st_uid, -1)):
            with suppress(OSError):
                os.fchown(descriptor, owner, group)
    path.chmod(stat.S_IMODE(earlier.st_mode))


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
