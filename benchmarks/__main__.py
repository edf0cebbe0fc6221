"""`python -m benchmarks`"""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.files import COMMENTS, SMALL_FILES, Files
from benchmarks.ratios import USUAL_TOPICS, Topic
from train.command import new_app, run_app

app = new_app()
Data = Annotated[Path, typer.Option(metavar="DIR", help="The folder that `fetch` fills.")]
Work = Annotated[Path, typer.Option(metavar="DIR", help="For the input files, about 3 GB.")]
DATA, WORK = Path("data"), Path("runs/benchmark")


@app.command()
def speed(
    peer_python: Annotated[
        Path, typer.Option(help="A Python with benchmarks/requirements.txt installed.")
    ] = Path("runs/peers/bin/python"),
    release: Annotated[
        Path, typer.Option(metavar="DIR", help="A checkout of release 0.2.0.")
    ] = Path("runs/release"),
    data: Data = DATA,
    work: Work = WORK,
    only: Annotated[
        list[Topic] | None,
        typer.Option(help="Just these rows; repeatable. Default: the first five."),
    ] = None,
    comments: Annotated[int, typer.Option(min=SMALL_FILES)] = COMMENTS,
    rounds: Annotated[int, typer.Option(min=1)] = 2,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw quality against speed here.")
    ] = None,
) -> None:
    """Rate, memory and quality, beside other filters."""
    from benchmarks.speed import Runs, compare

    runs = Runs(Files(data, work, comments), peer_python, release)
    compare(runs, only or USUAL_TOPICS, rounds, plot)


@app.command()
def fidelity(data: Data = DATA, work: Work = WORK) -> None:
    """The flags that the gate keeps, and how much the explanations' words matter."""
    from benchmarks.fidelity import print_explanation_effect, print_gate_losses

    files = Files(data, work)
    print_gate_losses(files)
    print_explanation_effect(files)


@app.command()
def serving(
    data: Data = DATA,
    work: Work = WORK,
    seconds: Annotated[float, typer.Option(min=0.1, help="For each of eight cases.")] = 10,
) -> None:
    """The server's rate and latency, on loopback."""
    from benchmarks.serving import print_serving

    print_serving(Files(data, work), seconds)


@app.command()
def nightly(data: Data = DATA, work: Work = WORK) -> None:
    """Folder runs, locally and through Dask."""
    from benchmarks.nightly import print_folder_runs

    print_folder_runs(Files(data, work))


@app.command()
def report(
    data: Data = DATA,
    work: Work = WORK,
    records: Annotated[int, typer.Option(min=1000)] = 5_000_000,
) -> None:
    """The time and memory of `report`, and the time that its page takes to open."""
    from benchmarks.report import print_report_costs

    print_report_costs(Files(data, work), records)


@app.command()
def rules(
    data: Data = DATA, work: Work = WORK, rounds: Annotated[int, typer.Option(min=1)] = 3
) -> None:
    """The share of the rate that `--rules` costs."""
    from benchmarks.rules import print_rule_costs

    print_rule_costs(Files(data, work), rounds)


@app.command()
def seen(
    data: Data = DATA,
    work: Work = WORK,
    stored: Annotated[int, typer.Option(min=10, help="Records in the file.")] = 10_000_000,
    quick: Annotated[bool, typer.Option("--quick", help="Only the case of all new.")] = False,
) -> None:
    """The rate and memory of a scan with `--seen`."""
    from benchmarks.seen import print_seen_costs

    print_seen_costs(Files(data, work), stored, quick)


@app.command()
def growth(
    data: Data = DATA,
    work: Work = WORK,
    comments: Annotated[int, typer.Option(min=1, help="The usual size.")] = 32_000,
    rounds: Annotated[int, typer.Option(min=1)] = 1,
    only: Annotated[str, typer.Option(metavar="WORD", help="Such as parquet.")] = "",
) -> None:
    """Time and peak memory of each format, at the usual size and at ten times it."""
    from benchmarks.growth import print_growth

    print_growth(Files(data, work), comments, rounds, only)


@app.command()
def audit(
    data: Data = DATA,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A model bundle. Default: the bundled one.")
    ] = None,
    draws: Annotated[int, typer.Option(min=1)] = 500,
    size: Annotated[int, typer.Option(min=1, help="Records in each draw.")] = 600,
) -> None:
    """How often an audit's interval holds the true share of hate, and how wide it is."""
    from benchmarks.audit import print_audit_coverage

    print_audit_coverage(data, model, draws, size)


if __name__ == "__main__":  # Dask's worker processes import this module
    run_app(app, "python -m benchmarks")
