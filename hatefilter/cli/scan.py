"""`hatefilter scan`"""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from hatefilter.cli import options
from hatefilter.errors import ExitCode
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions


class Kind(StrEnum):
    FLAGGED = "flagged"
    CLEAN = "clean"
    UNSCORED = "unscored"


@options.with_scoring()
def scan(
    context: typer.Context,
    inputs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[INPUT]...", help="Files, folders, or - for stdin (the default)."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write here, not to stdout; converted and compressed by suffix.",
        ),
    ] = None,
    output_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="An output for each input; a rerun does only what is new. A changed input's "
            "output is replaced, or with --seen kept beside the new one.",
        ),
    ] = None,
    *,
    asked: ScoringOptions,
    only: Annotated[
        list[Kind] | None, typer.Option(help="Keep just these records; repeatable.")
    ] = None,
    seen: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Remember what came out here, and write only new records and new verdicts.",
        ),
    ] = None,
    id_field: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="With --seen, the id's field. Default: detected."),
    ] = None,
    fields: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B", help="Keep only these of a record's own fields, then the results."
        ),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add hate_spans, the words behind each flag.")
    ] = False,
    source: Annotated[
        bool, typer.Option("--source", help="Add hate_source: FILE:N, where each record came from.")
    ] = False,
    text_field: options.TextFields = None,
    records: options.Records = None,
    input_format: options.InputFormat = None,
    to: Annotated[
        options.OutputName | None,
        typer.Option(help="Convert. Default: by the suffix of -o, else by the input."),
    ] = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    no_header: options.NoHeader = False,
    raw_cells: Annotated[
        bool,
        typer.Option("--raw-cells", help="Do not put ' before CSV cells that look like formulas."),
    ] = False,
    bom: Annotated[
        bool, typer.Option("--bom", help="Begin CSV with a byte-order mark, for Excel.")
    ] = False,
    rejects: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep malformed records here, as JSONL.")
    ] = None,
    summary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the run's counts and outcome here, as JSON."),
    ] = None,
    fail_on_flag: Annotated[
        bool, typer.Option("--fail-on-flag", help="Exit with 1 if anything is flagged.")
    ] = False,
    quiet: Annotated[
        bool,
        typer.Option("--quiet", "-q", help="No progress or summary; problems are still named."),
    ] = False,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="With --output-dir, redo unchanged files, and rename any in the way."
        ),
    ] = False,
    model: options.Model = None,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Score on this Dask cluster."),
    ] = None,
    split_mb: Annotated[
        float,
        typer.Option(
            metavar="MB",
            min=0.001,
            help="On a cluster, send workers about so much at a time.",
        ),
    ] = 2,
) -> None:
    """Add hate_score and hate_flag to every record of comment dumps.

    \b
    hatefilter scan comments.jsonl > scanned.jsonl
    hatefilter scan RC_2015-01.zst --only flagged -o review.csv
    hatefilter scan chat.csv --recheck --flag-on threat -o scanned.csv
    hatefilter scan exports/ --output-dir scanned/ --seen seen.db

    A record without text, or in a language that is not read, is unscored unless it is flagged.

    Exit codes: 0 done, 1 flagged (with --fail-on-flag), 2 wrong usage, 3 some records were
    malformed, 4 failed.
    """
    if not inputs and os.isatty(0):
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(ExitCode.USAGE)

    from hatefilter.cli.display import Display
    from hatefilter.scan.request import ScanRequest
    from hatefilter.scan.run import run_scan

    output = None if output == Path("-") else output
    request = ScanRequest(
        names=inputs or ["-"],
        reading=options.read_options(
            text_field, records, input_format, encoding, delimiter, no_header
        ),
        model=ModelChoice(model, device, jobs),
        scoring=replace(asked, source=source, explain=explain),
        output=output,
        output_dir=output_dir,
        rejects=rejects,
        summary=summary,
        to=to,
        only=tuple(sorted({kind.value for kind in only or ()})),
        raw_cells=raw_cells,
        bom=bom,
        own_fields=tuple(name.strip() for names in fields or () for name in names.split(",")),
        seen=seen,
        id_field=id_field,
        fail_on_flag=fail_on_flag,
        force=force,
        scheduler=scheduler,
        task_bytes=int(split_mb * 2**20),
    )
    display = Display(request, quiet)
    with display.progress():
        outcome = run_scan(request, display)
    display.conclude(outcome)
    raise typer.Exit(outcome.exit_code)
