"""Run the folds that have no outcome yet."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from train.progress import console
from train.study.choices import BERT, PROTOCOLS
from train.study.comments import Comments
from train.study.folds import split_fold
from train.study.outcomes import Outcome, Outcomes, Trial
from train.study.tables import Sources, table_maker
from train.study.trials import fit_and_test

Job = tuple[Trial, int]


def run_missing(
    trials: Sequence[Trial],
    folds: Sequence[int],
    comments: Comments,
    sources: Sources,
    outcomes: Outcomes,
) -> None:
    jobs = [(trial, fold) for trial in trials for fold in folds]
    missing = [job for job in jobs if not outcomes.load(*job)]
    done = len(jobs) - len(missing)
    if done:
        console.print(f"{done} of {len(jobs)} folds are already in {outcomes.folder}")
    for (network, _), group in groupby(missing, lambda job: job[0].pair):
        run = _run_bert if network == BERT else _run_keras
        for outcome in run(list(group), comments, sources):
            outcomes.save(outcome)
            if (outcome.trial, outcome.fold) in missing:
                done += 1
                console.print(
                    f"[{done}/{len(jobs)}] {outcome.trial}, fold {outcome.fold}: "
                    f"epoch {outcome.epoch} of {len(outcome.losses)}, "
                    f"F1 {100 * outcome.counts.macro_f1:.1f}"
                )


def _run_keras(jobs: list[Job], comments: Comments, sources: Sources) -> Iterator[Outcome]:
    from train.study.keras_learner import KerasLearner

    network, embedding = jobs[0][0].pair
    table_of, learner = table_maker(embedding, comments, sources), None
    xla = not network.startswith("cnn")  # XLA is here for the recurrent loops
    for trial, fold in jobs:
        split = split_fold(comments.labels, fold, trial.protocol, sources.seed)
        table = table_of(split.read)
        learner = learner or KerasLearner(network, comments, table, xla)
        learner.table = table
        yield from fit_and_test(
            learner, split.fit, {trial: split}, comments.labels, fold, sources.seed
        )


def _run_bert(jobs: list[Job], comments: Comments, sources: Sources) -> Iterator[Outcome]:
    """BERT is so slow that one fit, on the rows that `nested` allows, serves both protocols."""
    from train.study.bert import BertLearner

    learner = BertLearner(sources.bert, comments.texts, comments.labels)
    for fold in sorted({fold for _, fold in jobs}):
        splits = {
            Trial(BERT, BERT, protocol): split_fold(comments.labels, fold, protocol, sources.seed)
            for protocol in PROTOCOLS
        }
        fit = splits[Trial(BERT, BERT, "nested")].fit
        yield from fit_and_test(learner, fit, splits, comments.labels, fold, sources.seed)
