"""`hatefilter sample`"""

from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from hatefilter.cli import options
from hatefilter.formats.registry import format_for_output
from hatefilter.streams.compression import format_suffix

MOST_DRAWS = 20_000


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
    id_field: options.IdField = None,
    author_field: options.AuthorField = None,
    time_field: options.TimeField = None,
    link_field: options.LinkField = None,
    date_order: options.DateOrder = None,
    text_field: options.TextFields = None,
    records: options.Records = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    no_header: options.NoHeader = False,
) -> None:
    """Draw records to label, to learn how much hate there is and how much is missed."""
    from hatefilter.records.platforms import AboutFields
    from hatefilter.review.audit.drawing import RecordSpool, audit_page, draw_sample, write_sample
    from hatefilter.review.decided import Decided
    from hatefilter.review.indexing import Indexer
    from hatefilter.review.reading import InputReader
    from hatefilter.review.scans import Scans
    from hatefilter.review.tally import open_tally
    from hatefilter.scan.inputs import refuse_output_among_inputs, refuse_overwriting
    from hatefilter.streams.destination import open_destination

    output = None if output == Path("-") else output
    is_page = output is not None and format_suffix(output) in (".html", ".htm")
    written_as = None if is_page else format_for_output(output)
    reader = InputReader(
        inputs,
        options.read_options(text_field, records, input_format, encoding, delimiter, no_header),
    )
    refuse_overwriting(inputs, [output or 1])
    if output:
        refuse_output_among_inputs(inputs, output)
    chosen = AboutFields(id_field, author_field, time_field, link_field)
    groups = [by] if by else []
    with open_tally(len(groups)) as tally, closing(RecordSpool()) as spool:
        decided, scans = Decided(chosen, "label", ()), Scans((), None)
        lowest_shown = 0.0 if is_page else 1.0
        indexer = Indexer(tally, groups, chosen, date_order, decided, lowest_shown, scans, is_page)
        reader.feed(indexer.add, spool.add_records)
        indexer.finish()
        drawn = draw_sample(tally, spool, size, seed, since.date().isoformat() if since else None)
        with open_destination(output) as write:
            if is_page:
                write(audit_page(reader.description[:200], drawn, tally, groups))
            else:
                write_sample(drawn, write, written_as or "jsonl", output)
    raise typer.Exit(reader.rejects.conclude())
