"""`python -m docs.refresh`: rewrite all that the docs take from the code, the model or a benchmark.

That is each `<!-- generated: NAME -->` block, the output in each `console` block, and the
screenshot. `--paste NAME` first fills that `<!-- measured: NAME -->` block from stdin.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from docs import figures, options

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = r"(<!-- {kind}: ({name}) -->\n).*?(?=<!-- end -->)"
_CONSOLE = r"(```console\n\$ ((?:.*\\\n)*.*)\n)(?s:.*?)(?=```)"


def shell(command: str, folder: Path = ROOT) -> str:
    """What a user sees, with the bundled model."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", command],
        cwd=folder,
        env=os.environ | {"PATH": path, "HATEFILTER_MODEL": "", "clone": str(ROOT)},
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise RuntimeError(f"{command}: exit code {done.returncode}\n{done.stderr}")
    return done.stderr + done.stdout


def _generated(name: str) -> str:
    kind, _, command = name.partition(" of ")
    return options.table(command) if kind == "options" else figures.BLOCKS[name]()


def with_blocks(page: str) -> str:
    pattern = _BLOCK.format(kind="generated", name=r"[\w ]+")
    return re.sub(pattern, lambda found: f"{found[1]}{_generated(found[2])}\n", page, flags=re.S)


def with_outputs(page: str) -> str:
    return re.sub(_CONSOLE, lambda found: found[1] + shell(found[2]), page)


def _paste(name: str) -> None:
    page = figures.BENCHMARKS.read_text(encoding="utf-8")
    pattern = re.compile(_BLOCK.format(kind="measured", name=re.escape(name)), re.S)
    if not pattern.search(page):
        raise typer.BadParameter(f"{figures.BENCHMARKS} has no measured block named {name}.")
    if not (tables := sys.stdin.read().strip()):
        raise typer.BadParameter("stdin is empty. Pipe a benchmark's output into this command.")
    page = pattern.sub(lambda found: f"{found[1]}{tables}\n", page)
    figures.BENCHMARKS.write_text(page, encoding="utf-8")


def main(
    paste: Annotated[
        str | None, typer.Option(metavar="NAME", help="Stdin is this benchmark's output.")
    ] = None,
) -> None:
    """Rewrite the generated parts of the docs, and redraw the screenshot."""
    from docs.screenshot import draw

    if paste:
        _paste(paste)
    draw(shell, ROOT / "docs" / "report.png")
    for path in PAGES:
        page = with_outputs(with_blocks(path.read_text(encoding="utf-8")))
        path.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
