"""Every figure of the model card, measured through the product's own engine."""

from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import Bundle
from train.data import benchmark_sets as sets
from train.data.corpora import load_rows, split_of
from train.evaluation.dodges import measure_dodges
from train.evaluation.everyday import measure_everyday
from train.evaluation.harms import measure_harms, measure_targets, measure_threats
from train.evaluation.scoring import Figures, Judge, figures_by, sample, set_figures
from train.recipe import Recipe

TEST_SAMPLE = 3000  # the recheck would take long over all the test rows
SET_NAMES = {
    sets.ETHOS: "ETHOS",
    sets.HATECHECK: "HateCheck",
    sets.IDENTITY_HARMLESS: "Harmless identity sentences",
    sets.HOLISTIC_BIAS: "HolisticBias",
}
_IS_TALK = pl.col("source").is_not_null()


def measure(bundle: Bundle, data: Path, recipe: Recipe) -> Figures:
    public, rows = _public_sets(data), load_rows(data, recipe)
    test = split_of(rows, "test").filter(~_IS_TALK)
    labelled = test.drop_nulls("label")
    talk = split_of(rows, "dev", "test", "unseen").filter(_IS_TALK)
    unseen = recipe.everyday.unseen if recipe.everyday else []
    judges = {"default": Judge(bundle)}
    if bundle.config.recheck:
        judges["recheck"] = Judge(bundle, recheck=True)

    default = judges["default"]
    figures = {
        "train_rows": dict(split_of(rows, "train")["corpus"].value_counts().rows()),
        "corpora": figures_by(default.scored(labelled), "corpus", default.thresholds["balanced"]),
        **_hate(default, public, labelled),
        "recheck": _hate(judges["recheck"], public, labelled) if "recheck" in judges else None,
        "everyday": {name: measure_everyday(judge, talk, unseen) for name, judge in judges.items()},
    }
    if bundle.config.harms:
        identity = pl.concat(
            part.with_columns(set=pl.lit(name))
            for name, part in public.items()
            if not part["label"].any()
        )
        test_talk = split_of(talk, "test")
        figures["harms"] = measure_harms(default, test, test_talk, identity)
        figures["threats"] = {
            name: measure_threats(each, test_talk) for name, each in judges.items()
        }
        figures["targets"] = measure_targets(default, default.scored(public["HateCheck"]))
    return figures


def _public_sets(data: Path) -> dict[str, pl.DataFrame]:
    """HolisticBias may be missing, since `fetch` cannot make it."""
    found = {}
    for name, read in sets.READERS.items():
        if (path := data / "eval" / name).exists():
            found[SET_NAMES[name]] = read(path)
        elif name != sets.HOLISTIC_BIAS:
            raise UsageError(f"{path}: missing. Get it with `python -m train fetch --data {data}`.")
    return found


def _hate(judge: Judge, public: dict[str, pl.DataFrame], test: pl.DataFrame) -> Figures:
    named = {name: judge.scored(rows) for name, rows in public.items()}
    named["Ordinary comments"] = ordinary = judge.scored(test.filter("ordinary"))
    some = judge.scored(sample(test.filter(~pl.col("ordinary")), TEST_SAMPLE))
    named["A sample of the test rows"] = some
    if not judge.rechecks:
        named["All test rows"] = judge.scored(test)
    balanced = judge.thresholds["balanced"]
    return {
        "sets": {
            name: {mode: set_figures(rows, at) for mode, at in judge.thresholds.items()}
            for name, rows in named.items()
        },
        "functions": figures_by(named["HateCheck"], "function", balanced),
        "groups": figures_by(named["HateCheck"], "group", balanced),
        "dodges": measure_dodges(judge, some, ordinary),
    }
