"""`hatefilter eval`"""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec.structs import replace

from hatefilter.cli import options
from hatefilter.cli.printing import print_json, print_lines, table_lines
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions

SHOWN_GROUPS = 40


@options.with_scoring()
def evaluate(
    inputs: options.Inputs,
    label_field: options.LabelField = "label",
    positive: options.Positive = None,
    harm: options.Harm = None,
    by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Break the figures down by this field.")
    ] = None,
    errors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the misjudged records here.")
    ] = None,
    as_json: options.AsJson = False,
    *,
    asked: ScoringOptions,
    text_field: options.TextFields = None,
    records: options.Records = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    no_header: options.NoHeader = False,
    model: options.Model = None,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
) -> None:
    """Measure how often the model is wrong on your own labelled comments."""
    from hatefilter.review.evaluation import by_group, figures, intervals
    from hatefilter.review.labels import LabelReader
    from hatefilter.review.mistakes import mistake_file
    from hatefilter.review.reading import InputReader
    from hatefilter.review.scored_labels import score_labels
    from hatefilter.scan.inputs import refuse_overwriting

    reader = InputReader(
        inputs,
        options.read_options(text_field, records, input_format, encoding, delimiter, no_header),
    )
    refuse_overwriting(inputs, [errors] if errors else [])
    choice = ModelChoice(model, device, jobs)
    asked = replace(asked, source=bool(errors))
    bundle, scoring = choice.resolve(options.measured_options(asked, harm))
    names = bundle.config.harm_modes(harm) if harm else bundle.config.modes
    modes = {name: bundle.config.threshold(name, asked.recheck, harm) for name in names}
    with ExitStack() as stack:
        on_batch = stack.enter_context(mistake_file(errors, scoring, harm)) if errors else None
        label_reader = LabelReader(label_field, positive or (), by, harm)
        sample = score_labels(
            reader,
            label_reader,
            choice.load(bundle, scoring),
            choice.threads,
            on_batch,
            harm=harm,
            lowest_threshold=min(modes.values(), default=0),
        )

    chosen = scoring.thresholds[harm or HATE]
    result = {
        **figures(sample, chosen),
        "intervals": intervals(sample, chosen),
        "model": bundle.config.model_id,
        "mode": asked.mode if asked.threshold is None else None,
        "harm": harm,
        "recheck": asked.recheck,
        "flag_on": {} if harm else scoring.harm_thresholds,
        "rules": [rule.name for rule in asked.rules],
        "left_out": sample.left_out,
        "basis": sample.basis,
        "set_aside": sample.set_aside,
        "repeated": sample.repeated,
        "modes": {
            name: figures(sample if each == chosen else sample.at_any_threshold(), each)
            for name, each in modes.items()
        },
        "by": by_group(sample, chosen) if by else None,
    }
    if as_json:
        print_json(result)
    else:
        print_lines(*_in_words(result, by, sample.basis_in_words))
    raise typer.Exit(reader.rejects.conclude())


def _in_words(result: dict[str, Any], by: str | None, notes: list[str]) -> list[str]:
    counts = result["weighted_confusion"] or result["confusion"]
    cells = {name: f"{count:,.0f}" for name, count in counts.items()}
    known = "estimated" if result["weighted_confusion"] else "labelled"
    matrix = [
        [f"{known} {result['harm'] or HATE}", cells["true_positives"], cells["false_negatives"]],
        [f"{known} harmless", cells["false_positives"], cells["true_negatives"]],
    ]
    metrics = [
        [name, f"{result[name]:.3f}", f"{low:.3f} to {high:.3f}"]
        for name, (low, high) in result["intervals"].items()
        # Left out where the sample lacks the rows that the metric is about.
        if (low, high) != (0, 1) and (name != "macro_f1" or result["auc"] is not None)
    ]
    lines = [
        f"{result['count']:,} labelled comments at threshold {result['threshold']}"
        + (f" ({result['mode']})" if result["mode"] else "")
        + (f" for {result['harm']}" if result["harm"] else "")
        + (", with --recheck" if result["recheck"] else "")
        + (f", with {len(result['rules']):,} rule(s)" if result["rules"] else "")
        + "".join(f", {harm} from {each}" for harm, each in result["flag_on"].items())
        + (
            f"; {result['left_out']:,} more had no label or no English text"
            if result["left_out"]
            else ""
        ),
        *notes,
        "",
        *table_lines(["", "flagged", "not flagged"], matrix),
        "",
        *table_lines(["metric", "value", "95% interval"], metrics),
        "",
        *_comparison("mode", result["modes"], "threshold"),
    ]
    if by:
        groups = list(result["by"].items())
        lines += ["", *_comparison(by, dict(groups[:SHOWN_GROUPS]), "count")]
        if len(groups) > SHOWN_GROUPS:
            lines.append(
                f"... and {len(groups) - SHOWN_GROUPS:,} smaller groups; --json has them all."
            )
    return lines


def _comparison(title: str, rows: Mapping[str, dict[str, Any]], first: str) -> list[str]:
    def cells(row: dict[str, Any]) -> list[str]:
        counts = row["confusion"]
        # A ratio over nothing is left blank; a zero would read as a bad result.
        wholes = {
            "accuracy": row["count"],
            "precision": counts["true_positives"] + counts["false_positives"],
            "recall": counts["true_positives"] + counts["false_negatives"],
            "specificity": counts["true_negatives"] + counts["false_positives"],
        }
        return [
            f"{row[name]:.3f}" if whole and row[name] is not None else "-"
            for name, whole in wholes.items()
        ]

    header = [title, first, "accuracy", "precision", "recall", "specificity"]
    return table_lines(
        header,
        [
            [name.replace("\n", " ")[:40], str(row[first]), *cells(row)]
            for name, row in rows.items()
        ],
    )
