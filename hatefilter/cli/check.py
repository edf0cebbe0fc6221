"""`hatefilter check`"""

import os
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec.structs import replace

from hatefilter.cli import options
from hatefilter.cli.printing import print_json, print_lines
from hatefilter.errors import UsageError
from hatefilter.formats.fields import as_text
from hatefilter.formats.options import ReadOptions
from hatefilter.records.results import ResultField
from hatefilter.streams.blocks import STDIN
from hatefilter.terminal import printable, warn
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.fields import (
    FLAG,
    HARM_SCORES,
    LANGUAGE,
    REASON,
    SCORE,
    SPANS,
    TARGET,
)
from hatefilter.verdicts.options import ScoringOptions

if TYPE_CHECKING:
    from hatefilter.scan.observer import RejectNamer
    from hatefilter.scoring.explain import Span
    from hatefilter.verdicts.decide import Verdicts
    from hatefilter.verdicts.judge import Judge

_VERDICT_WIDTH = len("flagged  0.0000")


@options.with_scoring()
def check(
    texts: Annotated[
        list[str],
        typer.Argument(
            metavar="TEXT...", help="Comments, each in quotes; - reads one a line from stdin."
        ),
    ],
    as_json: options.AsJson = False,
    *,
    asked: ScoringOptions,
    model: options.Model = None,
    device: options.Device = "auto",
) -> None:
    """Score comments, and show the words behind each flag. With --json: an object a line."""
    from hatefilter.scan.observer import RejectNamer

    choice = ModelChoice(model, device)
    bundle, scoring = choice.resolve(replace(asked, explain=True))
    judge, rejects = choice.load(bundle, scoring), RejectNamer()
    for some in _comments(texts, rejects):
        _check(judge, some, as_json)
    if count := sum(rule.field is not None for rule in scoring.rules):
        warn(f"{count:,} rule(s) name a field, which a bare comment lacks. Try those with `scan`.")
    raise typer.Exit(rejects.conclude("`hatefilter scan --from lines --rejects FILE` lists them"))


def _comments(arguments: list[str], rejects: "RejectNamer") -> Iterator[list[str]]:
    """In the order given. Those from stdin come as soon as they are read."""
    from hatefilter.formats.fields import fields_of
    from hatefilter.formats.source import Source
    from hatefilter.scan.batching import in_order

    if arguments.count(STDIN) > 1:
        raise UsageError("stdin (-) can be read only once. Name it once.")
    for is_stdin, given in groupby(arguments, lambda text: text == STDIN):
        if not is_stdin:
            yield list(given)
            continue
        source = Source.of_file(STDIN, STDIN, ReadOptions(format="lines"), lambda count: None)
        if source.is_empty:
            warn("stdin holds no comment.")
        for batch in in_order(source.read, lambda batch: batch, threads=1):
            rejects.name(batch.rejects)
            yield [fields_of(None, record)["text"] for record in batch.records]


def _check(judge: "Judge", texts: list[str], as_json: bool) -> None:
    from hatefilter.verdicts.texts import BatchTexts

    scoring, batch = judge.options, BatchTexts.of_strings(texts)
    verdicts, spans_by_harm = judge.judge(batch), judge.harm_spans(batch)
    read = dict(zip(batch.owners.tolist(), batch.values, strict=True))
    for row, text in enumerate(texts):
        results = {field: column[row] for field, column in verdicts.values.items()}
        results[SPANS] = results[SPANS] or []
        harm_spans = {
            harm: [] if verdicts.unscored[row] else by_row.get(row, [])
            for harm, by_row in spans_by_harm.items()
        }
        hits = verdicts.rule_hits
        rules = [rule for rule in scoring.rules if rule.name in hits and hits[rule.name][row]]
        if as_json:
            named = {"text": text} | {field.name: value for field, value in results.items()}
            if harm_spans:
                named["harm_spans"] = harm_spans
            if scoring.has_rules_file:
                named["rules"] = [rule.name for rule in rules]
            print_json(named)
        else:
            shown = read.get(row, text)
            _show(shown, results.pop(SCORE), results.pop(FLAG), results.pop(SPANS))
            if verdicts.unscored[row] and row in read:
                _show_line("because of", _why_unscored(judge, verdicts, row))
            if row in read:
                _show_others(results, harm_spans)
            for rule in rules:
                if rule.reason != results[REASON]:
                    _show_line("also matches" if rule.blocks else "allowed by", rule.reason)


def _why_unscored(judge: "Judge", verdicts: "Verdicts", row: int) -> str:
    if not verdicts.foreign[row]:
        harms = [harm for harm in judge.options.harm_thresholds if verdicts.points[harm][row] < 0]
        return f"a language in which the model cannot score {', '.join(harms)}"
    if judge.options.multilingual:
        return "a language that the model does not read"
    may_help = judge.engine.config.languages and not judge.options.english_only
    return "another language than English" + ("; try --recheck" if may_help else "")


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
