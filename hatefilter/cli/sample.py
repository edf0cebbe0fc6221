"""`hatefilter sample`"""

from collections import deque
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from hatefilter.cli import options
from hatefilter.formats.registry import format_for_output

MOST_DRAWS = 20_000


def _field_with(what: str) -> Any:
    return typer.Option(metavar="NAME", help=f"The field with {what}. Default: detected.")


def sample(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="SCANNED...", help="Whole outputs of `scan`: files, folders, or - for stdin."
        ),
    ],
    size: Annotated[
        int, typer.Option(metavar="N", min=1, max=MOST_DRAWS, help="How many records to draw.")
    ] = 600,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="In the format that the suffix names; .html is a page for marking them. "
            "Default: JSONL on stdout.",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Repeat a draw. Default: a new one.")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Draw enough of each value for an estimate of its own."),
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(
            metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help="Only records from this day on."
        ),
    ] = None,
    id_field: Annotated[str | None, _field_with("a comment's id")] = None,
    author_field: Annotated[str | None, _field_with("its author")] = None,
    time_field: Annotated[str | None, _field_with("its time")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None,
        typer.Option(help="How to read a date such as 03/04/2024. Default: told by the others."),
    ] = None,
    text_field: options.TextFields = None,
    records: options.Records = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    no_header: options.NoHeader = False,
) -> None:
    """Draw records to label, to learn how much hate there is and how much is missed."""
    from hatefilter.records.batch import Record
    from hatefilter.records.platforms import AboutFields
    from hatefilter.review.audit.drawing import draw_sample, open_spool, write_sample
    from hatefilter.review.decided import Decided
    from hatefilter.review.digest import Digest
    from hatefilter.review.reading import Holder, Reader
    from hatefilter.review.scans import Scans
    from hatefilter.review.tally import open_tally
    from hatefilter.scan.inputs import refuse_output_among_inputs, refuse_overwriting
    from hatefilter.streams.destination import open_destination

    output = None if output == Path("-") else output
    written_as = format_for_output(output) or "jsonl"
    reader = Reader(
        inputs,
        options.read_options(text_field, records, input_format, encoding, delimiter, no_header),
    )
    refuse_overwriting(inputs, [output or 1])
    if output:
        refuse_output_among_inputs(inputs, output)
    chosen = AboutFields(id_field, author_field, time_field)
    groups = [by] if by else []
    with open_tally(len(groups)) as tally, open_spool() as spool:
        decided, scans = Decided(chosen, "label", ()), Scans((), None)
        digest = Digest(tally, groups, chosen, date_order, decided, 1.0, scans, has_page=False)

        def add(source: Holder, batch: list[Record]) -> None:
            digest.add(source, batch)
            spool.add(source, batch)

        deque(reader.each(add), maxlen=0)
        digest.finish()
        drawn = draw_sample(tally, spool, size, seed, since.date().isoformat() if since else None)
    with open_destination(output) as write:
        write_sample(drawn, write, written_as, output)
    raise typer.Exit(reader.rejects.conclude())
