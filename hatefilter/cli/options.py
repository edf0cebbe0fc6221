"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
import typer

from hatefilter.errors import UsageError
from hatefilter.formats.registry import INPUT_NAMES, OUTPUT_NAMES
from hatefilter.formats.registry import read_options as read_options
from hatefilter.scoring.outputs import HARMS
from hatefilter.verdicts.choice import DEVICES
from hatefilter.verdicts.options import MODES, ScoringOptions, harm_to_flag, is_share

# Typer takes its choices from a Literal, which a type checker cannot see computed.
if TYPE_CHECKING:
    InputName = str
    OutputName = str
    HarmName = str
    ModeName = str
    DeviceName = str
else:
    InputName = Literal[INPUT_NAMES]
    OutputName = Literal[OUTPUT_NAMES]
    HarmName = Literal[HARMS]
    ModeName = Literal[MODES]
    DeviceName = Literal[DEVICES]

Command = Callable[..., None]


def share(value: float | None) -> float | None:
    if value is not None and not is_share(value):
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
    ModeName,
    typer.Option("--mode", help="How readily to flag; strict has the fewest false alarms."),
]
Threshold = Annotated[
    float | None,
    typer.Option(
        "--threshold",
        metavar="X",
        callback=share,
        help="Flag hate scores from X up, whatever the mode.",
    ),
]
Recheck = Annotated[
    bool,
    typer.Option(
        "--recheck",
        help="A transformer scores doubtful comments again, and other languages: better, slower.",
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
        "repeatable.",
    ),
]
Target = Annotated[
    bool, typer.Option("--target", help="Add hate_target: the groups that hate is aimed at.")
]
Language = Annotated[bool, typer.Option("--language", help="Add hate_language, such as en or de.")]
EnglishOnly = Annotated[
    bool,
    typer.Option(
        "--english-only",
        help="Leave other languages unscored, even with --recheck, and do not warn of them.",
    ),
]
Rules = Annotated[
    Path | None,
    typer.Option("--rules", metavar="FILE", help="Your own block and allow rules, in TOML."),
]
Harm = Annotated[
    HarmName | None, typer.Option("--harm", help="The labels are for this harm, not for hate.")
]
Model = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="DIR",
        help="A model bundle. Default: $HATEFILTER_MODEL, or the bundled one.",
    ),
]
Device = Annotated[DeviceName, typer.Option("--device", help="auto takes CUDA where it works.")]
Exact = Annotated[
    bool,
    typer.Option("--exact", help="Skip the quick first pass: slower, with slightly more flags."),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        metavar="N",
        min=1,
        max=1024,
        help="Cores to use. Default: all that are usable.",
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


def _field_with(what: str) -> Any:
    return typer.Option(metavar="NAME", help=f"The field with {what}. Default: detected.")


IdField = Annotated[str | None, _field_with("a comment's id")]
AuthorField = Annotated[str | None, _field_with("the author")]
TimeField = Annotated[str | None, _field_with("the time")]
LinkField = Annotated[str | None, _field_with("the web address")]
DateOrder = Annotated[
    Literal["dmy", "mdy"] | None,
    typer.Option(help="How to read a date such as 03/04/2024. Default: detected."),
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
    rules: Rules = None,
    exact: Exact = False,
) -> ScoringOptions:
    return ScoringOptions(
        mode=mode,
        threshold=threshold,
        recheck=recheck,
        harms=harms,
        flag_on=tuple(map(harm_to_flag, flag_on or ())),
        target=target,
        language=language,
        english_only=english_only,
        exact=exact,
    ).with_rules(rules)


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
