"""Exit codes, and the errors whose message is meant for the user."""

import os
import shlex
import sys
import traceback
from enum import IntEnum


class ExitCode(IntEnum):
    DONE = 0
    FLAGGED = 1
    USAGE = 2
    MALFORMED = 3
    FAILED = 4
    INTERRUPTED = 130
    TERMINATED = 143


class HatefilterError(Exception):
    """A failure that one line explains. The line never quotes comment text."""

    exit_code = ExitCode.FAILED


class UsageError(HatefilterError):
    """The command was called in a way that cannot work."""

    exit_code = ExitCode.USAGE


class BundleError(HatefilterError):
    """The model bundle is missing, damaged or too new."""


class DeviceError(HatefilterError):
    """The device that was asked for cannot be used."""


class InputError(HatefilterError):
    """An input cannot be read to its end."""


class NoTextFieldError(InputError):
    """An input has records, but none of them has the text field."""


class OutputError(HatefilterError):
    """A result cannot be written."""


class FatalError(HatefilterError):
    """It stops the whole scan, even where a failure would cost only one input."""


class MalformedRecordWarning(UserWarning):
    """`Filter.scan` has left out a record that cannot be read."""


class ClosedPipe(BaseException):
    """No error: whoever reads our output has all that they wanted."""


class Terminated(BaseException):
    """SIGTERM, which unwinds as Ctrl-C does."""


def describe(error: BaseException) -> tuple[ExitCode, str | None]:
    """The one place where any ending becomes an exit code and a line of text."""
    if isinstance(error, HatefilterError):
        return error.exit_code, str(error)
    if isinstance(error, ClosedPipe):
        return ExitCode.DONE, None
    if isinstance(error, KeyboardInterrupt):
        return ExitCode.INTERRUPTED, "interrupted."
    if isinstance(error, Terminated):
        return ExitCode.TERMINATED, "terminated."
    if isinstance(error, MemoryError):
        return ExitCode.FAILED, "out of memory. Free some, or lower --jobs."
    if isinstance(error, OSError):
        return ExitCode.FAILED, f"{error.filename or 'system error'}: {error.strerror or error}."
    # Its own message might quote a comment, so only its kind and place are given.
    frames = traceback.extract_tb(error.__traceback__)
    place = f" at {os.path.basename(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""
    return ExitCode.FAILED, f"internal error ({type(error).__name__}{place}). Please report it."


def how_to_install(extras: str) -> str:
    # A bare `pip` is another Python's, unless the environment is activated.
    return f'In the checkout, run: {shlex.quote(sys.executable)} -m pip install ".[{extras}]"'
