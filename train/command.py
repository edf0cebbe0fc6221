"""What `python -m train` and `python -m export` share: options, quiet libraries, plain errors."""

import logging
import os
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from hatefilter.errors import ExitCode, HatefilterError, describe, how_to_install
from hatefilter.terminal import warn

_EXTRAS = {
    "tensorflow",
    "keras",
    "torch",
    "transformers",
    "sklearn",
    "tf2onnx",
    "onnx",
    "onnx_ir",
    "gensim",
    "matplotlib",
}

Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The bundle to write.")]
Labels = Annotated[
    list[str],
    typer.Argument(metavar="LABELS...", help="Labelled comments, in any format that `scan` reads."),
]


def new_app() -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def export_run(run: Path, output: Path) -> None:
    """As a process, since `export` imports `train` and not the other way round."""
    command = [sys.executable, "-m", "export", str(run.absolute()), "-o", str(output.absolute())]
    if code := subprocess.run(command, cwd=Path(__file__).parent.parent, check=False).returncode:
        raise typer.Exit(code)


def run_app(app: typer.Typer, name: str) -> None:
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)
    # The BiLSTM gets its mask explicitly, and nothing after it wants one.
    warnings.filterwarnings("ignore", ".*does not support masking")
    try:
        app(prog_name=name)
    except ModuleNotFoundError as error:
        if (package := (error.name or "").partition(".")[0]) not in _EXTRAS:
            raise
        extras = "study,export" if package == "gensim" else "train,export"
        warn(f"{name} needs {error.name}. {how_to_install(extras)}")
        sys.exit(ExitCode.USAGE)
    except (HatefilterError, OSError) as error:
        code, message = describe(error)
        warn(str(message))
        sys.exit(code)
