"""The `hatefilter` process: its signals, its settings and its exit."""

import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from hatefilter.errors import ExitCode, Terminated, describe
from hatefilter.scan.tuning import tune_process
from hatefilter.terminal import warn


def _terminate(*_: object) -> None:
    raise Terminated


def main() -> NoReturn:
    signal.signal(signal.SIGTERM, _terminate)
    # Under nohup the signal is ignored, and must stay so.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    tune_process()
    code: int = ExitCode.DONE
    try:
        from hatefilter.cli.app import app  # only now, as the settings speed up imports too

        app(prog_name="hatefilter")
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else ExitCode.DONE
    except BaseException as error:
        code, message = describe(error)
        if message:
            warn(message)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    # A reading thread may still be waiting on a pipe, and tearing down the runtimes takes time.
    os._exit(code)
