"""`hatefilter check`"""

import os
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hatefilter.cli import options
from hatefilter.cli.printing import print_json, print_lines
from hatefilter.formats.values import as_text
from hatefilter.records.results import ResultField
from hatefilter.terminal import printable
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.fields import FLAG, SCORE, SPANS, result_fields
from hatefilter.verdicts.options import ScoringOptions

if TYPE_CHECKING:
    from hatefilter.scoring.explain import Span

_VERDICT_WIDTH = len("flagged  0.0000")


def check(
    texts: Annotated[
        list[str], typer.Argument(metavar="TEXT...", help="Comments, each in quotes.")
    ],
    as_json: options.AsJson = False,
    mode: options.Mode = "balanced",
    threshold: options.Threshold = None,
    model: options.Model = None,
    device: options.Device = "auto",
    exact: options.Exact = False,
) -> None:
    """Score comments, and show the words behind each flag. With --json: an object a line."""
    from hatefilter.records.batch import Record
    from hatefilter.records.finder import find_texts

    choice = ModelChoice(model, device)
    bundle, scoring = choice.resolve(
        ScoringOptions(mode=mode, threshold=threshold, exact=exact, explain=True)
    )
    records = [
        Record(number, number, None, find_texts({"text": text}))
        for number, text in enumerate(texts)
    ]
    values = choice.load(bundle, scoring).judge(records).values
    for row, (record, text) in enumerate(zip(records, texts, strict=True)):
        results = {field: values[field][row] for field in result_fields(scoring)}
        results[SPANS] = results[SPANS] or []
        if as_json:
            print_json({"text": text} | {field.name: value for field, value in results.items()})
        else:
            shown = record.texts[0][1] if record.texts else text
            _show(shown, results.pop(SCORE), results.pop(FLAG), results.pop(SPANS))
            _show_others(results)


def _show_others(results: dict[ResultField, Any]) -> None:
    for field, value in results.items():
        if value not in (None, []):
            print_lines(f"{field.name + ':':>{_VERDICT_WIDTH}}  {as_text(field.kind, value)}")


def _show(text: str, score: float | None, flag: bool | None, spans: list["Span"]) -> None:
    verdict = (
        "unscored       " if score is None else f"{'flagged' if flag else 'clean  '}  {score:.4f}"
    )
    text = text.replace("\n", " ")
    if os.isatty(1):
        from rich.console import Console
        from rich.text import Text

        line, at = Text(), 0
        line.append(verdict + "  ", "red" if flag else "green")
        for span in spans:
            line.append(printable(text[at : span.start]))
            line.append(printable(span.text), "bold reverse")
            at = span.end
        line.append(printable(text[at:]))
        Console(soft_wrap=True).print(line)
    else:
        print_lines(f"{verdict}  {text}")
    if weights := {span.text: span.weight for span in sorted(spans, key=lambda span: -span.weight)}:
        print_lines(
            f"{'because of:':>{_VERDICT_WIDTH}}  "
            f"{', '.join(f'{word} ({weight:.0%})' for word, weight in weights.items())}"
        )
