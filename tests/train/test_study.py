"""The paper's study in miniature: its folds, checkpoints, figures and command."""

import hashlib
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
import pytest
from helpers import FILLERS, train, write
from scipy import stats
from typer import Typer

from hatefilter import HatefilterError
from train.data.benchmark_sets import ETHOS
from train.study import commands, runner
from train.study.choices import choose_trials
from train.study.ethos import load_ethos
from train.study.folds import split_fold
from train.study.outcomes import Outcome, Outcomes, Trial
from train.study.results import Result, difference, update_results, winner
from train.study.tables import Sources
from train.study.trials import fit_and_test

LABELS = np.arange(200) % 5 < 2
CHEAP = "--network cnn-attention --embedding random --protocol nested"


def toy_ethos(count=60):
    random = Random(0)
    rows = (
        f"{' '.join(random.choices(FILLERS, k=4))} {'goblins stink' * (n % 2)};{n % 2}\n"
        for n in range(count)
    )
    return "comment;isHate\n" + "".join(rows)


def study(arguments):
    """In this process, which has the libraries loaded."""
    app = Typer()
    app.command()(commands.study)
    app(f"--data ethos.csv {arguments}".split(), standalone_mode=False)


def result(network, protocol, false_alarms):
    """Each fold has ten rows of each label, and that many false alarms."""
    trial, labels = Trial(network, "static-be", protocol), [True] * 10 + [False] * 10
    scores = ([1.0] * (10 + count) + [0.0] * (10 - count) for count in false_alarms)
    return Result(trial, [Outcome(trial, 1, 1, [], [], labels, each) for each in scores])


def test_folds_are_stratified_and_nested_keeps_the_test_fold_out():
    tested = []
    for fold in range(1, 11):
        published, nested = (split_fold(LABELS, fold, name, 7) for name in ("published", "nested"))
        assert list(published.choose) == list(published.test) == list(nested.test)
        assert LABELS[nested.test].sum() == 8 and len(nested.test) == 20
        assert sorted([*published.fit, *published.test]) == list(range(200))
        assert sorted([*nested.fit, *nested.choose, *nested.test]) == list(range(200))
        assert not set(nested.read) & set(nested.test)
        tested += list(nested.test)
    assert sorted(tested) == list(range(200))


class Scripted:
    """Surest of the test fold after epoch 2, and of all other rows after epoch 3."""

    def __init__(self, test):
        self.test, self.trained = test, 0

    def epochs(self, rows, seed):
        for self.epoch in range(1, 11):
            self.trained += 1
            yield self.epoch

    def score(self, rows):
        sure = 0.9 - 0.05 * abs(self.epoch - np.where(np.isin(rows, self.test), 2, 3))
        return np.where(LABELS[rows], sure, 1 - sure)

    def weights(self):
        return self.epoch

    def restore(self, weights):
        self.epoch = weights


def test_each_protocol_tests_the_checkpoint_that_its_own_rows_picked():
    splits = {
        Trial("", "", name): split_fold(LABELS, 1, name, 7) for name in ("published", "nested")
    }
    split = splits[Trial("", "", "nested")]
    learner = Scripted(split.test)
    published, nested = fit_and_test(learner, split.fit, splits, LABELS, 1, 7)
    assert (published.epoch, len(published.losses), max(published.scores)) == (2, 6, 0.9)
    assert (nested.epoch, learner.trained, max(nested.scores)) == (3, 7, pytest.approx(0.85))


def test_options_choose_a_part_of_the_study():
    def pairs(networks, embeddings):
        return [trial.pair for trial in choose_trials(networks, embeddings, ["nested"])]

    assert len(pairs([], ["static-be"])) == 6 and pairs(["bert"], []) == [("bert", "bert")]
    assert pairs(["gru"], ["glove"]) == [("gru", "glove")]
    with pytest.raises(HatefilterError, match="Choose from: cnn-attention"):
        pairs(["rnn"], [])


def test_folds_from_other_vectors_are_not_reused():
    sources = Sources("", None, write("glove.txt", "a 1\n"), Path(), Path(), 7)
    outcomes = Outcomes(Path("run"), stamp=sources.stamp)
    outcome = Outcome(Trial("gru", "glove", "nested"), 1, 1, [], [], [], [])
    outcomes.save(outcome)
    assert outcomes.finished(outcome.trial, 10) == [outcome]
    write("glove.txt", "a 1 2\n")
    assert outcomes.finished(outcome.trial, 10) == []


def test_a_difference_has_the_corrected_interval():
    alarms = [0, 1, 3, 2, 1, 0, 4, 2, 1, 1]
    first, second = result("gru", "nested", [0] * 10), result("lstm", "nested", alarms)
    plain = stats.ttest_1samp(10 * np.array(alarms), 0).confidence_interval()
    widened = (plain.high - plain.low) / 2 * (1 + 10 / 9) ** 0.5
    assert difference(first, second, "specificity") == pytest.approx((15, widened), rel=1e-3)


def test_the_winner_has_all_folds_and_comes_from_the_nested_protocol():
    honest = result("gru", "nested", [2] * 10)
    others = [
        result("lstm", "published", [0] * 10),
        result("lstm", "nested", [3] * 10),
        result("bilstm", "nested", [0] * 9),
    ]
    assert winner([*others, honest]) is honest


def test_a_part_of_the_study_keeps_the_other_rows_of_the_results():
    path = Path("results.csv")
    update_results(path, [result(name, "nested", [0] * 10) for name in ("gru", "lstm")], 7)
    update_results(path, [result("gru", "nested", [1, 3] * 5)], 8)
    rows = pl.read_csv(path).select("network", "specificity", "specificity_sd", "seed").rows()
    assert rows == [("gru", 80.0, 10.54, 8), ("lstm", 100.0, 0.0, 7)]
    with pytest.raises(HatefilterError, match="line 1"):
        update_results(write("mine.csv", "a,b\n"), [], 7)


def test_an_interrupted_study_resumes_with_the_same_figures_and_refits(monkeypatch, capfd):
    write("ethos.csv", toy_ethos())
    monkeypatch.setattr("train.study.keras_learner.MOST_EPOCHS", 4)
    fitted = []

    def until_the_third(learner, fit, splits, labels, fold, seed):
        fitted.append(fold)
        if len(fitted) == 3:
            raise InterruptedError
        return fit_and_test(learner, fit, splits, labels, fold, seed)

    monkeypatch.setattr(runner, "fit_and_test", until_the_third)
    with pytest.raises(InterruptedError):
        study(CHEAP)
    (second,) = Path("runs/study").glob("*/*.2.json")
    after_another_fold = second.read_text()
    second.unlink()
    study(f"{CHEAP} --plot plot.png --refit winner")
    assert fitted == [1, 2, 3, *range(2, 11)] and second.read_text() == after_another_fold

    out, err = capfd.readouterr()
    assert "balance 1.000" in out and "Winner: cnn-attention + random, nested" in out
    assert "SHA-256 differs" in err and "[10/10]" in err
    rows = pl.read_csv(second.with_name("results.csv"))
    assert ",".join(rows.columns[:8]) == (
        "network,embedding,protocol,f1,accuracy,precision,recall,specificity"
    )
    assert rows["f1"].item() > 90 and Path("plot.png").read_bytes().startswith(b"\x89PNG")
    assert "fitted to 60 labelled" in Path("winner/trained.json").read_text()


def test_bert_is_fine_tuned_for_both_protocols(tiny_bert, monkeypatch):
    write("ethos.csv", toy_ethos(400))
    monkeypatch.setattr("train.study.bert.LEARNING_RATE", 1e-2)
    study(f"--network bert --bert {tiny_bert} --fold 4")
    for protocol in ("published", "nested"):
        (path,) = Path("runs/study").glob(f"*/bert.bert.{protocol}.4.json")
        outcome = pl.read_json(path).explode("labels", "scores")
        assert ((outcome["scores"] >= 0.5) == outcome["labels"]).all()


@pytest.mark.parametrize("is_tampered", [False, True])
def test_ethos_is_downloaded_and_checked(home, is_tampered):
    write("served/rows.csv", toy_ethos() + "one more;0\n" * is_tampered)
    sources = write(
        "sources.toml",
        f"""[{Path(ETHOS).stem}]
        folder = "eval"
        credit = ""
        licence = ""
        home = "{home}"
        files.rows = "rows.csv"
        sha256.rows = "{hashlib.sha256(toy_ethos().encode()).hexdigest()}"
        """,
    )
    if is_tampered:
        with pytest.raises(HatefilterError):
            load_ethos(None, sources)
        assert not Path("data/eval", ETHOS).exists()
    else:
        ethos = load_ethos(None, sources)
        assert ethos.is_pinned and len(ethos.rows) == 60


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,1\n", "cannot be read"),
        (toy_ethos(8), "10 rows"),
        (toy_ethos(2) + "a;", "row 4"),
    ],
    ids=["columns", "few", "gap"],
)
def test_a_wrong_copy_of_ethos_is_refused(content, message):
    with pytest.raises(HatefilterError, match=message):
        load_ethos(write("ethos.csv", content))


def test_an_embedding_without_its_file_is_refused(tmp_path):
    data = write(tmp_path / "ethos.csv", toy_ethos())
    run = train("study", "--data", data, "--embedding", "fasttext+glove", expect=2)
    assert "needs --fasttext FILE and --glove FILE" in run.err
