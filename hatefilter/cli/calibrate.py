"""`hatefilter calibrate`"""

import shlex
from dataclasses import asdict
from typing import Annotated

import msgspec
import typer

from hatefilter.cli import options
from hatefilter.cli.printing import print_json, print_lines
from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import THRESHOLD_WITHOUT_MODES, Bundle
from hatefilter.terminal import warn
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions


@options.with_scoring("mode", "threshold", "exact")
def calibrate(
    context: typer.Context,
    inputs: options.Inputs,
    label_field: options.LabelField = "label",
    max_false_positives: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            callback=options.share,
            help="The share of harmless comments that may be flagged, e.g. 0.01.",
        ),
    ] = None,
    min_precision: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            callback=options.share,
            help="The share of flags that must be right, e.g. 0.9.",
        ),
    ] = None,
    positive: options.Positive = None,
    harm: options.Harm = None,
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
    """Find the threshold that meets a goal on your own labelled comments."""
    if max_false_positives is None and min_precision is None:
        raise UsageError("give a goal: --max-false-positives 0.01, or --min-precision 0.9.")

    from hatefilter.review.calibration import Goal, choose_threshold
    from hatefilter.review.labels import LabelReader
    from hatefilter.review.reading import InputReader
    from hatefilter.review.scored_labels import score_labels

    reader = InputReader(
        inputs,
        options.read_options(text_field, records, input_format, encoding, delimiter, no_header),
    )
    choice = ModelChoice(model, device, jobs=jobs)
    if harm and asked.mode not in Bundle.open(model).config.harm_modes(harm):
        # This command is the way to find the threshold that the bundle lacks.
        asked = msgspec.structs.replace(asked, threshold=THRESHOLD_WITHOUT_MODES)
    bundle, scoring = choice.resolve(options.measured_options(asked, harm))
    gated = msgspec.structs.replace(scoring, exact=False)
    label_reader = LabelReader(label_field, positive or (), harm=harm)
    has_gate = not harm and bundle.config.gate_ceiling is not None  # harms never pass the gate
    config = (
        bundle.config if has_gate else msgspec.structs.replace(bundle.config, gate_ceiling=None)
    )
    sample = score_labels(
        reader,
        label_reader,
        choice.load(bundle, gated),
        choice.threads,
        also_exact=has_gate,
        harm=harm,
    )
    found = choose_threshold(
        sample.at_any_threshold(), Goal(max_false_positives, min_precision), config
    )

    for warning in found.warnings:
        warn(warning)
    if as_json:
        print_json(
            {
                **asdict(found),
                "basis": sample.basis,
                "set_aside": sample.set_aside,
                "model": config.model_id,
                "harm": harm,
                "recheck": asked.recheck,
                "rules": [rule.name for rule in asked.rules],
            }
        )
    else:
        advice = _advice(found.threshold, scoring, harm, context.params["rules"])
        lines = [f"threshold {found.threshold:.4f}"]
        if found.recall_interval and found.false_positive_rate_interval:
            of = "from" if sample.survey else "of"
            lines += [
                f"recall {_with_interval(found.recall, found.recall_interval)} {of} "
                f"{found.hateful:,} "
                + (f"comments labelled {harm}" if harm else "hateful comments"),
                "false positives "
                f"{_with_interval(found.false_positive_rate, found.false_positive_rate_interval)} "
                f"{of} {found.harmless:,} harmless ones",
            ]
        print_lines(
            *lines,
            f"precision {found.precision:.1%}, at this sample's share of {harm or 'hate'}",
            *["This lies within the gate's range, so scans will skip the gate and be slower."]
            * found.exact,
            *sample.basis_in_words,
            "",
            f"Use it with: hatefilter scan {advice}",
        )
    raise typer.Exit(reader.rejects.conclude())


def _advice(threshold: float, scoring: ScoringOptions, harm: str | None, rules: object) -> str:
    """With the other options on which the figures rest."""
    harms = {harm: threshold} if harm else scoring.harm_thresholds
    return " ".join(
        [
            *[f"--threshold {threshold:.4f}"] * (not harm),
            *(f"--flag-on {name}={each:.4f}" for name, each in harms.items()),
            *["--recheck"] * scoring.recheck,
            *["--english-only"] * scoring.english_only,
            *[f"--rules {shlex.quote(str(rules))}"] * scoring.has_rules_file,
        ]
    )


def _with_interval(value: float | None, interval: tuple[float, float]) -> str:
    return f"{value:.1%} (95% interval {interval[0]:.1%} to {interval[1]:.1%})"
