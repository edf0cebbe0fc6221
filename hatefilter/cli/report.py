"""`hatefilter report`"""

from pathlib import Path
from typing import Annotated

import typer

from hatefilter.cli import options
from hatefilter.cli.printing import print_json
from hatefilter.errors import UsageError
from hatefilter.formats.options import ReadOptions
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions, harm_to_flag


def report(
    context: typer.Context,
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="SCANNED...", help="Outputs of `scan`: files, folders, or - for stdin."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures; a page is then written only with -o.")
    ] = False,
    labels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Hide what these labels decide, and show the share that was right. "
            "Those of a `sample` give the share of hate. "
            "A file or a folder; repeatable.",
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD", help="Count flags by this field, e.g. channel; repeatable."),
    ] = None,
    top: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, max=100_000, help="The most comments that the page holds."
        ),
    ] = 20_000,
    id_field: options.IdField = None,
    author_field: options.AuthorField = None,
    time_field: options.TimeField = None,
    link_field: options.LinkField = None,
    date_order: options.DateOrder = None,
    recheck: Annotated[
        bool, typer.Option("--recheck", help="The scan had --recheck, so take its thresholds.")
    ] = False,
    flag_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HARM[=X]", help="As given to the scan. Default: guessed from its flags."
        ),
    ] = None,
    summary: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The scan's summary, for its threshold and the inputs that failed. "
            "Default: a hidden .json one in a SCANNED folder.",
        ),
    ] = None,
    label_field: options.LabelField = "label",
    positive: options.Positive = None,
    text_field: options.TextFields = None,
    records: options.Records = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    no_header: options.NoHeader = False,
    model: options.Model = None,
    device: options.Device = "auto",
) -> None:
    """Make one self-contained page on which to work through the flags and label them."""
    from hatefilter.records.platforms import AboutFields
    from hatefilter.review.audit.prevalence import Audits
    from hatefilter.review.decided import Decided
    from hatefilter.review.figures import figures
    from hatefilter.review.indexing import Indexer
    from hatefilter.review.reading import InputReader
    from hatefilter.review.report import queue_content, render_report
    from hatefilter.review.scans import Scans
    from hatefilter.review.tally import open_tally
    from hatefilter.scan.inputs import refuse_overwriting
    from hatefilter.streams.destination import open_destination

    origin = context.get_parameter_source("output")
    has_page = not as_json or (origin is not None and origin.name != "DEFAULT")
    if as_json and output == Path("-"):
        raise UsageError("--json and -o - would both write to stdout. Give -o a file.")
    reader = InputReader(
        inputs,
        options.read_options(text_field, records, input_format, encoding, delimiter, no_header),
    )
    refuse_overwriting(
        [*inputs, *(labels or ()), *[str(summary)] * bool(summary)], [output] * has_page
    )
    scans = Scans(inputs, summary)
    choice = ModelChoice(model, device)
    bundle, scanned_with = choice.resolve(
        ScoringOptions(recheck=recheck, flag_on=tuple(map(harm_to_flag, flag_on or ())))
    )
    by = list(dict.fromkeys(by or ()))
    chosen = AboutFields(id_field, author_field, time_field, link_field)
    decided = Decided(chosen, label_field, positive or ())
    label_reader = InputReader(labels or (), ReadOptions())
    label_reader.rejects = reader.rejects = scans.rejects
    audits = Audits(label_field, positive or ())
    decided.read(label_reader, audits.add_label)
    with open_tally(len(by)) as tally:
        near_miss = bundle.config.threshold("sensitive", recheck)
        indexer = Indexer(tally, by, chosen, date_order, decided, near_miss, scans, has_page)
        reader.feed(indexer.add, audits.add_scanned)
        indexer.finish()
        counted = figures(tally, by, author_field or "author", bool(labels)) | {
            "prevalence": audits.prevalence(tally, by),
            "gaps": scans.gaps(),
        }
        if has_page:
            queue = queue_content(tally, top, choice, bundle, scanned_with, scans)
            with open_destination(None if output == Path("-") else output) as write:
                write(render_report(reader.description[:200], counted, by, queue))
    if as_json:
        print_json(counted)
    raise typer.Exit(reader.rejects.conclude())
