"""The figures of each other language, as `hatefilter scan --recheck --harms` scores it."""

from pathlib import Path

import polars as pl

from hatefilter.scoring.bundle import Bundle
from train.data.benchmark_sets import present
from train.data.corpora import split_of
from train.data.languages import COMMENTS, CORPORA, FOLDER, load_languages
from train.evaluation.comments import counts
from train.evaluation.scoring import Figures, Measurer, figures_by, sample, set_figures

CORPUS_SAMPLE = 1000
_TEST_SETS = {"hi-Latn": "hinglish"}
_FUNCTION = pl.col("functionality")
# HateCheck labels only hate, but some of its kinds of case are other harms by their design.
_CASES_OF = {
    "toxic": pl.col("label"),
    "insult": _FUNCTION.is_in(["target_indiv_nh", "target_group_nh"]),
    "threat": _FUNCTION.str.starts_with("threat_"),
    "obscene": _FUNCTION.str.starts_with("profanity_"),
}


def measure_languages(folder: Path, data: Path, labels: Path) -> Figures:
    """Of the languages that the bundle in `folder` supports."""
    bundle = Bundle.open(folder)
    languages = bundle.config.languages
    cases = {name: _read_cases(data, name) for name in languages}
    rows = load_languages(data, labels)
    measurer = Measurer(bundle, recheck=True, harms=bool(bundle.config.harms))
    test = split_of(rows, "test")
    is_labelled = pl.any_horizontal(pl.col("label", "toxic", "threatens").is_not_null())
    corpora = test.filter(is_labelled, folder=CORPORA).partition_by("corpus")
    test = pl.concat(
        [
            test.filter(folder=COMMENTS).drop_nulls("verdict"),
            *(sample(corpus, CORPUS_SAMPLE) for corpus in corpora),
        ]
    )
    return {
        "train_rows": dict(split_of(rows, "train")["corpus"].value_counts().rows()),
        "by_language": {
            name: _language(measurer, cases[name], test.filter(language=name), list(own.harms))
            for name, own in languages.items()
        },
    }


def _read_cases(data: Path, language: str) -> pl.DataFrame:
    name = f"{FOLDER}/eval/hatecheck_{_TEST_SETS.get(language, language)}.csv"
    rows = pl.read_csv(present(data, name), infer_schema=False)
    return rows.select("text", "functionality", label=pl.col("hate") == "1")


def _language(
    measurer: Measurer, cases: pl.DataFrame, test: pl.DataFrame, harms: list[str]
) -> Figures:
    cases, test = measurer.scored(cases), measurer.scored(test)
    everyday, balanced = test.filter(folder=COMMENTS), measurer.thresholds["balanced"]
    return {
        "scored": {
            "hatecheck": cases["is_scored"].mean(),
            "everyday": everyday["is_scored"].mean(),
        },
        "hatecheck": set_figures(cases, balanced),
        "hatecheck_where_scored": set_figures(cases.filter("is_scored"), balanced),
        "everyday": counts(everyday, balanced),
        "corpora": figures_by(test.drop_nulls("label"), "corpus", balanced),
        "harms": {harm: _harm(measurer, harm, cases, test) for harm in harms},
    }


def _harm(measurer: Measurer, harm: str, cases: pl.DataFrame, test: pl.DataFrame) -> Figures:
    """People labelled the corpora's toxicity, and threats are model-labelled."""
    threshold, score = measurer.config.threshold("balanced", harm=harm), pl.col(f"harm_{harm}")
    share_flagged = (score >= threshold).mean()
    rows = test.with_columns(score=score, label="threatens" if harm == "threat" else harm)
    return {
        "hatecheck_caught": cases.filter(_CASES_OF.get(harm, False)).select(share_flagged).item(),
        "everyday_flagged": test.filter(folder=COMMENTS).select(share_flagged).item(),
        "labelled": set_figures(rows.drop_nulls("label"), threshold),
        "corpora": figures_by(rows.drop_nulls("label"), "corpus", threshold),
    }
