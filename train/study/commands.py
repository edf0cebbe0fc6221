"""`python -m train study` and `python -m train fit`"""

import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from hatefilter.cli import options
from hatefilter.cli.printing import print_lines
from hatefilter.errors import UsageError
from hatefilter.metrics import balance
from hatefilter.terminal import warn
from train.adapt.community import read_labelled
from train.command import Labels, Output, export_run
from train.study.choices import (
    BERT,
    EMBEDDINGS,
    FOLDS,
    LENGTHS,
    PROTOCOLS,
    check_names,
    choose_trials,
)
from train.study.comments import Comments
from train.study.ethos import DOWNLOADS, load_ethos
from train.study.outcomes import Outcomes, Trial
from train.study.report import report_lines
from train.study.results import Result, read_results, update_results, winner
from train.study.tables import Sources

RESULTS = Path(__file__).parent.parent / "results" / "ethos.csv"
RUN = Path("runs/study")
BERT_BASE = "google-bert/bert-base-uncased"
SEED = 7

Run = Annotated[Path, typer.Option(metavar="DIR", help="For finished folds and cached vectors.")]
Bert = Annotated[str, typer.Option(metavar="NAME", help="A Hugging Face model, or its folder.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Decides the splits and first weights.")]
Vectors = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", exists=True, dir_okay=False, help="Published vectors, zipped or not."
    ),
]
Corpora = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The folder that holds train/, for fasttext-local."),
]


def study(
    network: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=", ".join([*LENGTHS, BERT]))
    ] = None,
    embedding: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=", ".join(EMBEDDINGS))
    ] = None,
    protocol: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=", ".join(PROTOCOLS))
    ] = None,
    fold: Annotated[list[int] | None, typer.Option(metavar="N", min=1, max=FOLDS)] = None,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="ETHOS, or the folder that holds eval/. Default: download it."
        ),
    ] = None,
    corpora: Corpora = None,
    fasttext: Vectors = None,
    glove: Vectors = None,
    bert: Bert = BERT_BASE,
    seed: Seed = SEED,
    run: Run = RUN,
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: train/results/ethos.csv.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the results.")] = None,
    refit: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Fit the winner on all rows, for `python -m export DIR`."),
    ] = None,
) -> None:
    """Repeat the paper's experiment on ETHOS. It goes on, fold by fold, where it stopped.

    --network, --embedding, --protocol and --fold run a part of it; each may be repeated.
    """
    trials = choose_trials(network or [], embedding or [], protocol or [])
    ethos = load_ethos(data)
    corpora = corpora or (ethos.path.parent.parent if data else DOWNLOADS)
    sources = Sources(bert, fasttext, glove, corpora, run / "cache", seed)
    trials = _runnable(trials, sources, insist=bool(embedding))
    comments = Comments.of(ethos.rows)
    outcomes = Outcomes(
        run, comments.texts, comments.labels.tolist(), seed, bert, stamp=sources.stamp
    )
    if not ethos.is_pinned:
        warn(f"warning: {ethos.path} is not ETHOS as pinned: its SHA-256 differs.")
    # Figures from other rows or another BERT would pass for the study's in the default file.
    is_standard = ethos.is_pinned and bert == BERT_BASE
    results = results or (RESULTS if is_standard else outcomes.folder / "results.csv")
    read_results(results)  # a wrong file is better refused before the hours of training

    from train.study.runner import run_missing

    run_missing(trials, sorted(set(fold or range(1, FOLDS + 1))), comments, sources, outcomes)
    found = [Result(trial, outcomes.finished(trial, FOLDS)) for trial in trials]
    hateful = int(comments.labels.sum())
    print_lines(
        f"{hateful} hateful and {len(comments.labels) - hateful} other comments; "
        f"balance {balance(comments.labels):.3f}.",
        "",
        *report_lines(found),
    )
    if complete := [result for result in found if result.is_complete]:
        update_results(results, complete, seed)
        print_lines(f"Wrote {results}.")
    if plot:
        _plot(complete, plot)
    if refit:
        _refit(complete, comments, sources, refit)


def fit(
    labels: Labels,
    network: Annotated[str, typer.Option(metavar="NAME", help=", ".join(LENGTHS))] = "bilstm",
    embedding: Annotated[
        str, typer.Option(metavar="NAME", help=", ".join(EMBEDDINGS))
    ] = "static-be",
    output: Output = Path("fitted-model"),
    label_field: options.LabelField = "label",
    positive: options.Positive = None,
    text_field: options.TextFields = None,
    records: options.Records = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    corpora: Corpora = DOWNLOADS,
    fasttext: Vectors = None,
    glove: Vectors = None,
    bert: Bert = BERT_BASE,
    seed: Seed = SEED,
    run: Run = RUN,
) -> None:
    """Train one of the paper's six networks on your own labels, for use with `--model`."""
    check_names("network", [network], LENGTHS)
    sources = Sources(bert, fasttext, glove, corpora or DOWNLOADS, run / "cache", seed)
    _runnable(choose_trials([network], [embedding], []), sources, insist=True)
    reading = options.read_options(text_field, records, input_format, encoding, delimiter)
    comments = Comments.of(read_labelled(labels, reading, label_field, positive or []))

    from train.study.final import fit_final

    with tempfile.TemporaryDirectory() as folder:
        fit_final(network, embedding, comments, sources).save(Path(folder))
        export_run(Path(folder), output)
    print_lines(f"Use it with: hatefilter scan --model {output}")


def _runnable(trials: Sequence[Trial], sources: Sources, insist: bool) -> list[Trial]:
    lacking = {
        trial.embedding: lack for trial in trials if (lack := sources.lacks(trial.embedding))
    }
    for embedding, lack in lacking.items():
        if insist:
            raise UsageError(f"{embedding} needs {lack}.")
        warn(f"{embedding} is left out: it needs {lack}.")
    if not (runnable := [trial for trial in trials if trial.embedding not in lacking]):
        raise UsageError("that leaves nothing to run. Name a --network and an --embedding.")
    return runnable


def _plot(complete: Sequence[Result], path: Path) -> None:
    from train.study.plot import draw

    if not complete:
        raise UsageError(f"--plot needs all {FOLDS} folds. Run again without --fold.")
    draw(complete, path)


def _refit(complete: Sequence[Result], comments: Comments, sources: Sources, run: Path) -> None:
    from train.study.final import fit_final

    best = winner([result for result in complete if result.trial.network != BERT])
    if not best:
        raise UsageError(
            f"--refit needs all {FOLDS} folds of a Keras network, since BERT cannot be exported."
        )
    epochs = statistics.median_high(outcome.epoch for outcome in best.outcomes)
    fit_final(*best.trial.pair, comments, sources, epochs).save(run)
    print_lines(
        f"Refitted the best Keras network, {best.trial.model}, on all rows. "
        f"Next: python -m export {run} -o DIR"
    )
