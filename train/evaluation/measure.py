"""Every figure of the model card, measured through the product's own engine."""

from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import Bundle
from train.data import benchmark_sets as sets
from train.data.corpora import IS_COMMENT, load_rows, split_of
from train.data.labels import read_labels
from train.evaluation.comments import agreement, measure_comments
from train.evaluation.dodges import measure_dodges
from train.evaluation.harms import measure_cut_offs, measure_harms, measure_targets, measure_threats
from train.evaluation.scoring import Figures, Measurer, figures_by, sample, set_figures

TEST_SAMPLE = 3000  # the recheck would take long over all the test rows
SET_NAMES = {
    sets.ETHOS: "ETHOS",
    sets.HATECHECK: "HateCheck",
    sets.IDENTITY_HARMLESS: "Harmless identity sentences",
}
_IS_ORDINARY = pl.col("corpus").is_in(["goemotions", "wiki_talk_nontoxic"])


def measure(bundle: Bundle, data: Path, labels: Path) -> Figures:
    public, rows = _public_sets(data), load_rows(data, labels)
    test = split_of(rows, "test").filter(~IS_COMMENT)
    labelled = test.drop_nulls("label")
    comments = split_of(rows, "dev", "test").filter(IS_COMMENT)
    measurers = {"default": Measurer(bundle)}
    if bundle.config.recheck:
        measurers["recheck"] = Measurer(bundle, recheck=True)

    default = measurers["default"]
    figures = {
        "train_rows": dict(split_of(rows, "train")["corpus"].value_counts().rows()),
        "labels": agreement(read_labels(labels)),
        "corpora": figures_by(default.scored(labelled), "corpus", default.thresholds["balanced"]),
        **_hate(default, public, labelled),
        "recheck": _hate(measurers["recheck"], public, labelled)
        if "recheck" in measurers
        else None,
        "comments": {
            name: measure_comments(measurer, comments) for name, measurer in measurers.items()
        },
    }
    if bundle.config.harms:
        test_comments = split_of(comments, "test")
        identity = public[SET_NAMES[sets.IDENTITY_HARMLESS]]
        figures["harms"] = measure_harms(default, test, test_comments, identity)
        figures["threats"] = {
            name: measure_threats(each, test_comments) for name, each in measurers.items()
        }
        figures["targets"] = measure_targets(default, default.scored(public["HateCheck"]))
        figures["cut_offs"] = measure_cut_offs(default, public["HateCheck"], test_comments)
    return figures


def _public_sets(data: Path) -> dict[str, pl.DataFrame]:
    found = {}
    for name, read in sets.READERS.items():
        if not (path := data / "eval" / name).exists():
            raise UsageError(f"{path}: missing. Get it with `python -m train fetch --data {data}`.")
        found[SET_NAMES[name]] = read(path)
    return found


def _hate(measurer: Measurer, public: dict[str, pl.DataFrame], test: pl.DataFrame) -> Figures:
    named = {name: measurer.scored(rows) for name, rows in public.items()}
    named["Ordinary comments"] = ordinary = measurer.scored(test.filter(_IS_ORDINARY))
    some = measurer.scored(sample(test.filter(~_IS_ORDINARY), TEST_SAMPLE))
    named["A sample of the test rows"] = some
    if not measurer.rechecks:
        named["All test rows"] = measurer.scored(test)
    plain = measurer.scored(pl.read_csv(sets.PLAIN_CASES))
    balanced = measurer.thresholds["balanced"]
    return {
        "sets": {
            name: {mode: set_figures(rows, at) for mode, at in measurer.thresholds.items()}
            for name, rows in named.items()
        },
        "functions": figures_by(named["HateCheck"], "function", balanced),
        "groups": figures_by(named["HateCheck"], "group", balanced),
        "plain": {
            "all": set_figures(plain, balanced),
            **figures_by(plain, "kind", balanced),
        },
        "dodges": measure_dodges(measurer, some, ordinary),
    }
