"""The reference's option tables, from the commands' own help."""

import re
from collections import Counter
from typing import Any

import typer

from hatefilter.cli.app import app
from train.evaluation.markdown import markdown_table

SHARED = "several commands"


def _row(option: Any, command: Any) -> tuple[str, str]:
    usage, _ = option.get_help_record(typer.Context(command))
    usage = re.sub(r"<list\[|[<>]|\]>", "", usage).replace("|", r"\|")
    meaning = re.sub(r"(?<![\w`-])(--?[a-z][a-z-]*|[a-z]+_\w*|\$[A-Z_]+)", r"`\1`", option.help)
    if option.default is not None and not option.is_flag:
        meaning += f" Default: {option.default}."
    return f"`{usage}`", meaning


def table(name: str) -> str:
    """A command's own options, and the names of those that it shares; or all the shared ones."""
    commands = typer.main.get_group(app).commands
    rows = {
        command: {
            _row(each, commands[command]): max(each.opts, key=len)
            for each in commands[command].params
            if each.param_type_name == "option"
        }
        for command in commands
    }
    uses = Counter(row for each in rows.values() for row in each)
    header = ["Option", "Meaning"]
    if name == SHARED:
        return markdown_table(header, (row for row in uses if uses[row] > 1))
    own = [row for row in rows[name] if uses[row] == 1]
    shared = ", ".join(f"`{flag}`" for row, flag in rows[name].items() if uses[row] > 1)
    parts = [markdown_table(header, own)] if own else []
    return "\n\n".join([*parts, f"[Shared](#shared-options): {shared}."])
