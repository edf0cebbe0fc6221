"""Where bytes go, stdout or a file that is compressed as its suffix says, and whether they came."""

import os
import select
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from hatefilter.errors import ClosedPipe, OutputError
from hatefilter.streams.atomic import atomic_file
from hatefilter.streams.compression import codec_for_name
from hatefilter.terminal import printable

Write = Callable[[bytes], object]
# `head` takes more from a pipe than it shows, and then leaves; a full reader waits for the end.
LEAVING_MILLISECONDS = 250
_POLL_MILLISECONDS = 10


@contextmanager
def writing(name: object) -> Iterator[None]:
    """Report a failure to write `name` in one line."""
    try:
        yield
    except BrokenPipeError:
        raise ClosedPipe from None
    except OSError as error:
        raise OutputError(
            f"{name}: cannot be written: {error.strerror}. Check the folder, "
            "its permissions and free space."
        ) from error


@contextmanager
def open_destination(path: Path | None, keeps_earlier: bool = False) -> Iterator[Write]:
    """None is stdout. A file is published only if the block ends without an error.

    `keeps_earlier`: a file of that name is not replaced, but given another.
    """
    if path is None:
        yield write_stdout
        return
    with writing(path), ExitStack() as stack:
        file: BinaryIO = stack.enter_context(atomic_file(path, keeps_earlier))
        is_terminal = file.isatty()
        if codec := codec_for_name(path):
            file = stack.enter_context(codec.writer(file))

        def write(content: bytes) -> None:
            with writing(path):
                file.write(_for_a_terminal(content) if is_terminal else content)
                if not codec:  # a pipe's reader may be waiting
                    file.flush()

        yield write


def write_stdout(content: bytes) -> None:
    """Unbuffered, so that a live pipe's results go out at once."""
    if sys.stdout is None:
        raise OutputError("stdout is closed. Name an output file with -o.")
    rest = memoryview(_for_a_terminal(content) if os.isatty(1) else content)
    with writing("stdout"):
        while rest:
            rest = rest[os.write(1, rest) :]


def _for_a_terminal(content: bytes) -> bytes:
    return printable(content.decode("utf-8", "replace").replace("\r\n", "\n")).encode()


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
