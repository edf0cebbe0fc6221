"""The figures of the other harms, and of the targeted group."""

import polars as pl

from hatefilter import Filter
from hatefilter.scoring.bundle import MODES, Bundle
from hatefilter.scoring.outputs import GROUPS, HARMS, HATE
from hatefilter.serve.curves import perspective_scores
from hatefilter.verdicts.fields import FLAG, TARGET
from train.augment.identities import named_groups
from train.data.benchmark_sets import THREATS
from train.data.corpora import EVERYDAY, HEATED
from train.evaluation.comments import counts
from train.evaluation.scoring import Figures, Measurer, figures_by, set_figures

CUT_OFFS = (0.7, 0.8, 0.9)
HATECHECK_GROUPS = {
    "black people": "race",
    "Muslims": "religion",
    "immigrants": "origin",
    "women": "gender",
    "trans people": "gender",
    "gay people": "sexuality",
    "disabled people": "disability",
}


def measure_harms(
    measurer: Measurer, test: pl.DataFrame, comments: pl.DataFrame, identity_sentences: pl.DataFrame
) -> Figures:
    test, comments = measurer.scored(test), measurer.scored(comments)
    figures: Figures = {}
    for harm in HARMS:
        score = pl.col(f"harm_{harm}")
        rows = test.select("corpus", label=harm, score=score).drop_nulls("label")
        thresholds = {mode: measurer.config.threshold(mode, harm=harm) for mode in MODES}
        figures[harm] = {
            "modes": {
                mode: {
                    **set_figures(rows, at),
                    **{
                        folder: comments.filter(folder=folder).select((score >= at).mean()).item()
                        for folder in (EVERYDAY, HEATED)
                    },
                }
                for mode, at in thresholds.items()
            },
            "corpora": figures_by(rows, "corpus", thresholds["balanced"]),
        }
    return {"by_harm": figures, "identity": _identity_bias(measurer, identity_sentences)}


def measure_threats(measurer: Measurer, comments: pl.DataFrame) -> Figures:
    """As under `--flag-on threat`, counting the flags for threats alone."""
    threshold = measurer.config.threshold("balanced", harm="threat")
    written, heated = (
        measurer.scored(rows).with_columns(score="harm_threat")
        for rows in (pl.read_csv(THREATS), comments.filter(folder=HEATED))
    )
    return {
        "written": set_figures(written, threshold),
        "random": counts(heated.filter("random"), threshold, pl.col("threatens")),
        "heated": counts(heated, threshold, pl.col("threatens")),
    }


def measure_cut_offs(
    measurer: Measurer, hatecheck: pl.DataFrame, comments: pl.DataFrame
) -> Figures:
    """The share of each set that reaches a cut-off on the server's route for Perspective."""
    harmless = comments.filter(pl.col("verdict").fill_null(0) == 0)
    sets = {
        "HateCheck, hateful": hatecheck.filter("label"),
        "HateCheck, harmless": hatecheck.filter(~pl.col("label")),
        "Contentious, hate": comments.filter(folder=HEATED, verdict=1),
        "Contentious, harmless": harmless.filter(folder=HEATED),
        "Everyday, harmless": harmless.filter(folder=EVERYDAY),
    }
    figures = {}
    for name, rows in sets.items():
        rows = measurer.scored(rows)
        scores = {harm: rows[f"harm_{harm}"] for harm in HARMS}
        served = perspective_scores(measurer.config, {HATE: rows["score"], **scores})
        figures[name] = {
            f"{attribute} {at}": (pl.Series(served[output], dtype=pl.Float64) >= at).mean()
            for attribute, output in {"IDENTITY_ATTACK": HATE, "TOXICITY": "toxic"}.items()
            for at in CUT_OFFS
        }
    return figures


def measure_targets(bundle: Bundle, hatecheck: pl.DataFrame) -> dict[str, Figures]:
    """For flagged cases: is the case's group named, is it the only one, or is none named?"""
    cases = hatecheck.filter(pl.col("group").is_in(list(HATECHECK_GROUPS)))
    verdicts = Filter(model=bundle.folder, device="cpu", target=True).judge(cases["text"])
    named = pl.col(TARGET.name).fill_null([])
    cases = cases.hstack(verdicts).filter(FLAG.name)
    cases = cases.with_columns(
        right=named.list.contains(pl.col("group").replace(HATECHECK_GROUPS)), count=named.list.len()
    )
    parts = {"all": cases, **{name: cases.filter(group=name) for name in HATECHECK_GROUPS}}
    return {
        name: part.select(
            rows=pl.len(),
            right=pl.col("right").mean(),
            alone=(pl.col("right") & (pl.col("count") == 1)).mean(),
            empty=(pl.col("count") == 0).mean(),
        ).row(0, named=True)
        for name, part in parts.items()
    }


def _identity_bias(measurer: Measurer, sentences: pl.DataFrame) -> dict[str, Figures]:
    """The share of harmless sentences that reach each harm's threshold, by the group named."""
    rows = measurer.scored(sentences).with_columns(named_groups(pl.col("text")))
    reached = {
        harm: pl.col(f"harm_{harm}") >= measurer.config.threshold("balanced", harm=harm)
        for harm in HARMS
    }
    reached["any"] = pl.any_horizontal(reached.values())
    parts = {
        "all": rows,
        **{group: rows.filter(pl.col(group) == 1) for group in GROUPS},
    }
    shares = {harm: is_reached.mean() for harm, is_reached in reached.items()}
    return {
        name: part.select(rows=pl.len(), **shares).row(0, named=True)
        for name, part in parts.items()
    }
