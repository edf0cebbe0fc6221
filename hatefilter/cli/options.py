"""Options that several commands share."""

import codecs
import functools
import inspect
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
import typer

from hatefilter.errors import BundleError, UsageError
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.registry import INPUT_NAMES, OUTPUT_NAMES, without_preset
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.outputs import HARMS
from hatefilter.verdicts.options import ScoringOptions

# Typer takes its choices from a Literal, which a type checker cannot see computed.
if TYPE_CHECKING:
    InputName = str
    OutputName = str
    HarmName = str
else:
    InputName = Literal[INPUT_NAMES]
    OutputName = Literal[OUTPUT_NAMES]
    HarmName = Literal[HARMS]

Command = Callable[..., None]


def _mode_help() -> str:
    try:
        modes = Bundle.open().config.modes
    except BundleError:  # help must work without a model
        modes = {}
    costs = (
        f"{name} flags {point.false_positive_rate:.1%} of ordinary comments and catches "
        f"{point.recall:.0%} of hate"
        for name, point in modes.items()
    )
    return f"How readily to flag. On held-out rows, {'; '.join(costs)}."


def share(value: float | None) -> float | None:
    if value is not None and (math.isnan(value) or not 0 <= value <= 1):
        raise typer.BadParameter("give a number from 0 to 1.")
    return value


Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="Files, folders, or - for stdin.")
]
TextFields = Annotated[
    list[str] | None,
    typer.Option(
        "--text-field",
        metavar="NAME",
        help="Column or dotted path of the text; repeatable. Default: detected.",
    ),
]
Records = Annotated[
    str | None,
    typer.Option(
        "--records",
        metavar="PATH",
        help="A JSON document's comments, e.g. chats.list.messages. Default: detected.",
    ),
]
InputFormat = Annotated[
    InputName | None,
    typer.Option(
        "--from",
        help="The input's format; lines is plain text, a comment a line. Default: detected.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="The input's encoding, e.g. cp1251. Default: detected."
    ),
]
Delimiter = Annotated[
    str | None,
    typer.Option(
        "--delimiter", metavar="CHAR", help="The CSV delimiter, or 'tab'. Default: detected."
    ),
]
NoHeader = Annotated[
    bool,
    typer.Option("--no-header", help="A table's first row is a record; columns are column_1, …"),
]
Mode = Annotated[
    Literal["strict", "balanced", "sensitive"], typer.Option("--mode", help=_mode_help())
]
Threshold = Annotated[
    float | None,
    typer.Option(
        "--threshold", metavar="X", callback=share, help="Flag scores from X up, whatever the mode."
    ),
]
Recheck = Annotated[
    bool,
    typer.Option(
        "--recheck", help="Have a transformer score the doubtful comments again: better, slower."
    ),
]
Harms = Annotated[
    bool, typer.Option("--harms", help=f"Add a harm_ score for each of: {', '.join(HARMS)}.")
]
FlagOn = Annotated[
    list[str] | None,
    typer.Option(
        "--flag-on",
        metavar="HARM[=X]",
        help=f"Flag this harm too ({', '.join(HARMS)}), at the mode's threshold or from X up; "
        "repeatable. Adds hate_reason and the harm's score.",
    ),
]
Target = Annotated[
    bool, typer.Option("--target", help="Add hate_target: the groups that hate is aimed at.")
]
Language = Annotated[bool, typer.Option("--language", help="Add hate_language, such as en or de.")]
EnglishOnly = Annotated[
    bool,
    typer.Option(
        "--english-only", help="An unflagged comment in another language is unscored, not clean."
    ),
]
Harm = Annotated[
    HarmName | None, typer.Option("--harm", help="The labels are for this harm, not for hate.")
]
Model = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A model bundle. Default: the bundled one."),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option("--device", help="auto takes CUDA where it works.")
]
Exact = Annotated[
    bool, typer.Option("--exact", help="Run the BiLSTM on every text, skipping the quick gate.")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        metavar="N",
        min=1,
        max=1024,
        help="Scoring threads. Default: one for each usable core.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
LabelField = Annotated[
    str,
    typer.Option(
        "--label-field",
        metavar="NAME",
        help="The field with the labels: 0/1, true/false, yes/no or vote shares.",
    ),
]
Positive = Annotated[
    list[str] | None,
    typer.Option(
        "--positive",
        metavar="VALUE",
        help="The label that means hate (or the harm); any other means not. Repeatable.",
    ),
]


def _scoring_options(
    *,
    mode: Mode = "balanced",
    threshold: Threshold = None,
    recheck: Recheck = False,
    harms: Harms = False,
    flag_on: FlagOn = None,
    target: Target = False,
    language: Language = False,
    english_only: EnglishOnly = False,
    exact: Exact = False,
) -> ScoringOptions:
    return ScoringOptions(
        mode=mode,
        threshold=threshold,
        recheck=recheck,
        harms=harms,
        flag_on=tuple(map(_harm_to_flag, flag_on or ())),
        target=target,
        language=language,
        english_only=english_only,
        exact=exact,
    )


def with_scoring(*left_out: str) -> Callable[[Command], Command]:
    """Gives a command the scoring options, which it receives together as its `asked`."""
    offered = inspect.signature(_scoring_options).parameters
    added = [each for name, each in offered.items() if name not in left_out]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            asked = _scoring_options(**{each.name: given.pop(each.name) for each in added})
            command(asked=asked, **given)

        parameters = [
            each.replace(kind=each.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for each in (added if own.name == "asked" else [own])
        ]
        # Typer reads both.
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _harm_to_flag(value: str) -> tuple[str, float | None]:
    name, has_threshold, number = value.partition("=")
    harm = name.strip().lower()
    if harm not in HARMS:
        raise UsageError(
            f"--flag-on: unknown harm {name!r}. Choose from {', '.join(HARMS)}; "
            "repeat the option for several."
        )
    try:
        return harm, share(float(number)) if has_threshold else None
    except (ValueError, typer.BadParameter):
        raise UsageError(
            f"--flag-on {harm}: {number!r} is no threshold. Give a number from 0 to 1, "
            f"as in --flag-on {harm}=0.8."
        ) from None


def measured_options(scoring: ScoringOptions, harm: str | None) -> ScoringOptions:
    """With `--harm`, the mode and the threshold are that harm's."""
    if not harm:
        return scoring
    if scoring.flag_on:
        raise UsageError(
            "--harm measures one harm alone. Leave out --flag-on, or leave out --harm to "
            "measure hate and harms together."
        )
    return msgspec.structs.replace(scoring, threshold=None, flag_on=((harm, scoring.threshold),))


def read_options(
    text_fields: list[str] | None,
    records: str | None,
    format_: str | None,
    encoding: str | None,
    delimiter: str | None,
    no_header: bool = False,
) -> ReadOptions:
    if delimiter in ("tab", "\\t"):
        delimiter = "\t"
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise UsageError("--delimiter takes one character other than a quote, or the word tab.")
    if encoding:
        try:
            "".encode(codecs.lookup(encoding).name)
        except (LookupError, UnicodeError):
            raise UsageError(
                f"unknown --encoding {encoding!r}. Try utf-8, utf-16 or cp1252."
            ) from None
    return without_preset(
        ReadOptions(tuple(text_fields or ()), records, format_, encoding, delimiter, no_header)
    )
