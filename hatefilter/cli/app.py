"""The commands, under one name."""

from typing import Annotated

import typer

from hatefilter import __version__
from hatefilter.cli import calibrate, check, evaluate, info, report, sample, scan, serve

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
