"""`hatefilter check`"""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from hatefilter.cli import options
from hatefilter.cli.printing import print_json, print_lines
from hatefilter.terminal import printable
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.fields import FLAG, SCORE, SPANS

if TYPE_CHECKING:
    from hatefilter.scoring.explain import Span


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
    from hatefilter.records.results import STEPS, UNSCORED
    from hatefilter.verdicts.judge import explain_flags, judge

    choice = ModelChoice(model, device, mode, threshold, exact)
    bundle, threshold, exact = choice.resolve()
    engine = choice.load(bundle, exact)
    records = [
        Record(number, number, None, find_texts({"text": text}))
        for number, text in enumerate(texts)
    ]
    verdicts = judge(records, engine)
    explained = explain_flags(records, verdicts, threshold, engine)
    for record, text, step in zip(records, texts, verdicts.steps.tolist(), strict=True):
        score = None if step == UNSCORED else step / STEPS
        flag = None if score is None else score >= threshold
        spans = explained.get(record.number, [])
        if as_json:
            print_json({"text": text, SCORE: score, FLAG: flag, SPANS: spans})
        else:
            _show(record.texts[0][1] if record.texts else text, score, flag, spans)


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
            f"{'because of:':>{len(verdict)}}  "
            f"{', '.join(f'{word} ({weight:.0%})' for word, weight in weights.items())}"
        )
