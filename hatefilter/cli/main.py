"""The `hatefilter` command."""

import os
import signal
import sys
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from hatefilter import __version__
from hatefilter.cli import calibrate, check, evaluate, info, report, sample, scan, serve
from hatefilter.errors import ExitCode, Terminated, describe
from hatefilter.scan.tuning import tune_process
from hatefilter.terminal import warn

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(scan.scan)
app.command()(check.check)
app.command("eval")(evaluate.evaluate)
app.command()(calibrate.calibrate)
app.command()(report.report)
app.command()(sample.sample)
app.command()(serve.serve)
app.command()(info.info)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"hatefilter {__version__}")
        raise typer.Exit


@app.callback()
def _hatefilter(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Add a hate-speech score and flag to comment dumps, offline.

    \b
    hatefilter scan comments.jsonl > scanned.jsonl
    hatefilter scan export.csv --only flagged -o review.csv
    hatefilter check "is this comment hateful?"
    """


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
