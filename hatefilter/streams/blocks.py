"""An input as a stream of byte blocks.

An empty block is a pause: the source is live and has nothing more for now, so whatever is held
back should go out. Every layer passes pauses on.
"""

import os
import select
import stat
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain

from hatefilter.errors import InputError

Blocks = Iterator[bytes]
ByteRange = tuple[int, int]
STDIN = "-"
BLOCK_BYTES = 256 * 1024
PAUSE = b""
SECONDS_BETWEEN_PAUSES = 0.25


def open_blocks(
    path: str, on_bytes: Callable[[int], None], byte_range: ByteRange | None = None
) -> Blocks:
    try:
        descriptor = os.dup(0) if path == STDIN else os.open(path, os.O_RDONLY)
    except OSError as error:
        raise _unreadable(error) from error

    def blocks() -> Blocks:
        # The generator owns the descriptor, so it is never closed under a thread that still reads.
        with os.fdopen(descriptor, "rb", buffering=0) as file:
            try:
                if byte_range:
                    file.seek(byte_range[0])
                for block in _read(
                    descriptor, byte_range[1] - byte_range[0] if byte_range else None
                ):
                    on_bytes(len(block))
                    yield block
            except OSError as error:
                raise _unreadable(error) from error

    return blocks()


def _unreadable(error: OSError) -> InputError:
    return InputError(f"cannot be read: {error.strerror}. Check the file and its permissions.")


def _read(descriptor: int, most_bytes: int | None) -> Blocks:
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        yield from _read_live(descriptor)
    elif most_bytes is None:
        yield from iter(lambda: os.read(descriptor, BLOCK_BYTES), b"")
    else:
        while block := os.read(descriptor, min(BLOCK_BYTES, most_bytes)):
            most_bytes -= len(block)
            yield block


def _read_live(descriptor: int) -> Blocks:
    while True:
        select.select([descriptor], [], [])
        deadline = time.monotonic() + SECONDS_BETWEEN_PAUSES
        while (left := deadline - time.monotonic()) > 0 and select.select(
            [descriptor], [], [], left
        )[0]:
            if not (block := os.read(descriptor, BLOCK_BYTES)):
                return
            yield block
        yield PAUSE


def peek(
    blocks: Blocks, size: int, suffices: Callable[[bytes], bool]
) -> tuple[bytes, bool, Blocks]:
    """The first `size` bytes or more, whether they are all there is, and the unread stream.

    At a pause, fewer bytes will do if `suffices` says so.
    """
    seen: deque[bytes] = deque()
    count, is_whole = 0, True
    for block in blocks:
        seen.append(block)
        count += len(block)
        if count >= size or (not block and suffices(b"".join(seen))):
            is_whole = False
            break
    return b"".join(seen), is_whole, chain((seen.popleft() for _ in range(len(seen))), blocks)


def tap(blocks: Blocks, after_each: Callable[[bytes], None]) -> Blocks:
    """Call `after_each` once a block has been used, before waiting for the next."""
    for block in blocks:
        yield block
        after_each(block)
