"""`hatefilter report`"""

from collections import deque
from pathlib import Path
from typing import Annotated

import typer

from hatefilter.cli import options
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions


def report(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="SCANNED...", help="Outputs of `scan`: files, folders, or - for stdin."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
    by: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Count flags by this field, e.g. channel or author."),
    ] = None,
    top: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, max=10_000, help="How many of the highest scores to list."
        ),
    ] = 500,
    recheck: Annotated[
        bool, typer.Option("--recheck", help="The scan had --recheck, so take its thresholds.")
    ] = False,
    flag_on: Annotated[
        list[str] | None,
        typer.Option(metavar="HARM[=X]", help="As given to the scan. Default: told by its flags."),
    ] = None,
    text_field: options.TextFields = None,
    records: options.Records = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    no_header: options.NoHeader = False,
    model: options.Model = None,
    device: options.Device = "auto",
) -> None:
    """Make one self-contained page on which to review the flags and label them."""
    from hatefilter.review.digest import Digest
    from hatefilter.review.reading import Reader
    from hatefilter.review.report import render_report
    from hatefilter.scan.inputs import refuse_overwriting
    from hatefilter.streams.destination import open_destination

    reader = Reader(
        inputs,
        options.read_options(text_field, records, input_format, encoding, delimiter, no_header),
    )
    refuse_overwriting(inputs, [output])
    choice = ModelChoice(model, device)
    bundle, scanned_with = choice.resolve(
        ScoringOptions(recheck=recheck, flag_on=options.harms_to_flag(flag_on))
    )
    digest = Digest(by, top, near_miss=bundle.config.threshold("sensitive", recheck))
    deque(reader.each(digest.add), maxlen=0)
    has_harms = bool(bundle.config.harms and digest.harm_histogram.any())
    explaining = ScoringOptions(exact=True, harms=has_harms).settled(bundle.config)
    engine = choice.load(bundle, explaining).engine
    page = render_report(digest, engine, reader.description[:200], by, scanned_with)
    with open_destination(None if output == Path("-") else output) as write:
        write(page)
    raise typer.Exit(reader.rejects.conclude())
