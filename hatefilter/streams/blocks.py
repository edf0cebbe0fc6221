"""An input as a stream of byte blocks.

An empty block is a pause: the source is live and has nothing more for now, so whatever is held
back should go out. Every layer passes pauses on.
"""

import os
import stat
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from io import FileIO
from itertools import chain
from queue import Empty, Queue

from hatefilter.errors import InputError

Blocks = Iterator[bytes]
STDIN = "-"
BLOCK_BYTES = 256 * 1024
PAUSE = b""
SECONDS_TO_FILL_A_BLOCK = 0.25
_BLOCKS_AHEAD = 4
_OVERLAP_BYTES = 256


def open_blocks(path: str, on_bytes: Callable[[int], None]) -> Blocks:
    try:
        file = FileIO(os.dup(0) if path == STDIN else path)
    except OSError as error:
        raise _unreadable(error) from error

    def blocks() -> Blocks:
        try:
            is_regular = stat.S_ISREG(os.fstat(file.fileno()).st_mode) and file.seekable()
            for block in _read_file(file) if is_regular else _read_live(file):
                on_bytes(len(block))
                yield block
        except OSError as error:
            raise _unreadable(error) from error

    return blocks()


def _unreadable(error: OSError) -> InputError:
    return InputError(f"cannot be read: {error.strerror}. Check the file and its permissions.")


def _read_file(file: FileIO) -> Blocks:
    """The file may grow meanwhile, but not shrink, nor change where it has just been read."""
    with file:
        size, at, overlap = os.fstat(file.fileno()).st_size, file.tell(), b""
        while True:
            file.seek(at - len(overlap))
            content = file.read(len(overlap) + BLOCK_BYTES)
            if not content.startswith(overlap) or os.fstat(file.fileno()).st_size < size:
                raise InputError(
                    "it was truncated or rewritten during the scan. Scan it again once it is whole."
                )
            if not (block := content[len(overlap) :]):
                return
            at, overlap = at + len(block), content[-_OVERLAP_BYTES:]
            yield block


def _read_live(file: FileIO) -> Blocks:
    """A pipe with a backlog gives a file's blocks; only one that keeps us waiting pauses.

    A thread does the waiting, since not every system can poll a pipe.
    """
    arrived: Queue[bytes | OSError] = Queue(_BLOCKS_AHEAD)
    abandoned = threading.Event()

    def receive() -> None:
        with file:
            try:
                while (block := os.read(file.fileno(), BLOCK_BYTES)) and not abandoned.is_set():
                    arrived.put(block)
                arrived.put(b"")
            except OSError as error:
                arrived.put(error)

    threading.Thread(target=receive, daemon=True).start()
    held = bytearray()
    try:
        part, patience = arrived.get(), SECONDS_TO_FILL_A_BLOCK
        while isinstance(part, bytes) and part:
            held += part
            if len(held) >= BLOCK_BYTES:
                yield bytes(held[:BLOCK_BYTES])
                del held[:BLOCK_BYTES]
                patience = SECONDS_TO_FILL_A_BLOCK
            started = time.monotonic()
            try:
                part = arrived.get(timeout=max(0, patience))
                patience -= time.monotonic() - started
            except Empty:
                yield from (bytes(held), PAUSE) if held else (PAUSE,)
                held.clear()
                part, patience = arrived.get(), SECONDS_TO_FILL_A_BLOCK
        if held:
            yield bytes(held)
        if isinstance(part, OSError):
            raise part
    finally:
        abandoned.set()
        while not arrived.empty():
            arrived.get()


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
