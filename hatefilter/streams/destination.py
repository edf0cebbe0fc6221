"""Where bytes go: stdout or a file that appears whole, compressed as its suffix says."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from hatefilter.errors import ClosedPipe, OutputError
from hatefilter.streams.atomic import atomic_file
from hatefilter.streams.compression import codec_for_name
from hatefilter.terminal import printable

Write = Callable[[bytes], object]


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
