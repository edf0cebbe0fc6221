"""Every figure of the model card."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import polars as pl

from hatefilter.scoring.bundle import Bundle
from train.data import benchmark_sets as sets
from train.data.corpora import IS_COMMENT, load_rows, split_of
from train.data.labels import read_labels
from train.evaluation.comments import agreement, measure_comments
from train.evaluation.disguises import measure_disguises
from train.evaluation.harms import measure_cut_offs, measure_harms, measure_targets, measure_threats
from train.evaluation.languages import measure_languages
from train.evaluation.scoring import Figures, Measurer, figures_by, sample, set_figures

TEST_SAMPLE = 3000  # the recheck would take long over all the test rows
SET_NAMES = {
    sets.ETHOS: "ETHOS",
    sets.HATECHECK: "HateCheck",
    sets.IDENTITY_HARMLESS: "Harmless identity sentences",
}
_IS_ORDINARY = pl.col("corpus").is_in(["goemotions", "wiki_talk_nontoxic"])


def measure(bundle: Bundle, data: Path, labels: Path) -> Figures:
    if not bundle.config.languages:
        return measure_english(bundle, data, labels)
    # In a process of their own, since much of the work on English keeps only one core busy.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pending = pool.submit(measure_languages, bundle.folder, data, labels)
        figures, others = measure_english(bundle, data, labels), pending.result()
    figures["train_rows"] |= others["train_rows"]
    return figures | {"languages": others["by_language"]}


def measure_english(bundle: Bundle, data: Path, labels: Path) -> Figures:
    public = {
        SET_NAMES[name]: read(sets.present(data, f"eval/{name}"))
        for name, read in sets.READERS.items()
    }
    rows = load_rows(data, labels)
    test = split_of(rows, "test").filter(~IS_COMMENT)
    labelled = test.drop_nulls("label")
    comments = split_of(rows, "dev", "test").filter(IS_COMMENT)
    default = Measurer.for_english(bundle, recheck=False)
    runs = {"default": _run(default, public, labelled, comments)}
    if bundle.config.recheck:
        rechecking = Measurer.for_english(bundle, recheck=True)
        runs["recheck"] = _run(rechecking, public, labelled, comments)
    figures = {
        "train_rows": dict(split_of(rows, "train")["corpus"].value_counts().rows()),
        "labels": agreement(read_labels(labels)),
        "runs": runs,
        "languages": {},
        "corpora": figures_by(default.scored(labelled), "corpus", default.thresholds["balanced"]),
    }
    if bundle.config.harms:
        test_comments = split_of(comments, "test")
        identity = public[SET_NAMES[sets.IDENTITY_HARMLESS]]
        figures["harms"] = measure_harms(default, test, test_comments, identity)
        figures["targets"] = measure_targets(bundle, public["HateCheck"])
        figures["cut_offs"] = measure_cut_offs(default, public["HateCheck"], test_comments)
    return figures


def _run(
    measurer: Measurer, public: dict[str, pl.DataFrame], test: pl.DataFrame, comments: pl.DataFrame
) -> Figures:
    """What is measured both with the recheck and without."""
    named = {name: measurer.scored(rows) for name, rows in public.items()}
    named["Ordinary comments"] = ordinary = measurer.scored(test.filter(_IS_ORDINARY))
    some = measurer.scored(sample(test.filter(~_IS_ORDINARY), TEST_SAMPLE))
    named["Hate corpora"] = some
    plain = measurer.scored(pl.read_csv(sets.PLAIN_CASES))
    balanced, has_harms = measurer.thresholds["balanced"], measurer.config.harms
    return {
        "comments": measure_comments(measurer, comments),
        "sets": {
            name: {mode: set_figures(rows, at) for mode, at in measurer.thresholds.items()}
            for name, rows in named.items()
        },
        "functions": figures_by(named["HateCheck"], "function", balanced),
        "groups": figures_by(named["HateCheck"], "group", balanced),
        "plain": {"all": set_figures(plain, balanced), **figures_by(plain, "kind", balanced)},
        "disguises": measure_disguises(measurer, some, ordinary),
        "threats": measure_threats(measurer, split_of(comments, "test")) if has_harms else None,
    }
