"""`hatefilter check`"""

import os
from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec.structs import replace

from hatefilter.cli import options
from hatefilter.cli.printing import print_json, print_lines
from hatefilter.formats.values import as_text
from hatefilter.records.results import ResultField
from hatefilter.terminal import printable, warn
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.fields import (
    FLAG,
    HARM_SCORES,
    LANGUAGE,
    SCORE,
    SPANS,
    TARGET,
    result_fields,
)
from hatefilter.verdicts.options import ScoringOptions

if TYPE_CHECKING:
    from hatefilter.scoring.explain import Span

_VERDICT_WIDTH = len("flagged  0.0000")


@options.with_scoring()
def check(
    texts: Annotated[
        list[str], typer.Argument(metavar="TEXT...", help="Comments, each in quotes.")
    ],
    as_json: options.AsJson = False,
    *,
    asked: ScoringOptions,
    model: options.Model = None,
    device: options.Device = "auto",
) -> None:
    """Score comments, and show the words behind each flag. With --json: an object a line."""
    from hatefilter.verdicts.languages import are_foreign
    from hatefilter.verdicts.texts import bare_records

    choice = ModelChoice(model, device)
    bundle, scoring = choice.resolve(replace(asked, explain=True))
    records = bare_records(texts)
    judge = choice.load(bundle, scoring)
    verdicts, spans_by_harm = judge.judge(records), judge.harm_spans(records)
    for row, (record, text) in enumerate(zip(records, texts, strict=True)):
        results = {field: verdicts.values[field][row] for field in result_fields(scoring)}
        results[SPANS] = results[SPANS] or []
        harm_spans = {
            harm: [] if verdicts.unscored[row] else by_row.get(row, [])
            for harm, by_row in spans_by_harm.items()
        }
        if as_json:
            named = {field.name: value for field, value in results.items()}
            print_json(
                {"text": text, **named, **({"harm_spans": harm_spans} if harm_spans else {})}
            )
        else:
            shown = record.texts[0][1] if record.texts else text
            _show(shown, results.pop(SCORE), results.pop(FLAG), results.pop(SPANS))
            if verdicts.unscored[row] and verdicts.foreign[row]:
                _show_line("because of", "another language than English")
            if record.texts:
                _show_others(results, harm_spans)
    if not scoring.reads_languages:
        languages = judge.languages.of([record.texts or () for record in records])
        if count := int((are_foreign(languages) & verdicts.clean).sum()):
            warn(
                f"{count:,} clean comment(s) are not in English, which is all that the model "
                "reads. --english-only leaves them unscored."
            )


def _show_others(results: dict[ResultField, Any], harm_spans: dict[str, list["Span"]]) -> None:
    words = {HARM_SCORES[harm]: _weighed(spans) for harm, spans in harm_spans.items()}
    for field, value in results.items():
        if field == TARGET and value is not None:
            _show_line(field.name, ", ".join(value) or "unsure")
        elif field == LANGUAGE:
            _show_line(field.name, value or "unsure")
        elif value not in (None, []):
            _show_line(field.name, f"{as_text(field.kind, value)}  {words.get(field, '')}".rstrip())


def _show_line(label: str, value: str) -> None:
    print_lines(f"{label + ':':>{_VERDICT_WIDTH}}  {value}")


def _weighed(spans: list["Span"]) -> str:
    weights = {span.text: span.weight for span in sorted(spans, key=lambda span: -span.weight)}
    return ", ".join(f"{word} ({weight:.0%})" for word, weight in weights.items())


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
    if spans:
        _show_line("because of", _weighed(spans))
