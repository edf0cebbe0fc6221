"""The figures of the other harms, and of the targeted group."""

from pathlib import Path

import polars as pl

from hatefilter.scoring.bundle import MODES
from hatefilter.scoring.outputs import GROUPS, HARMS
from train.augment.identities import named_groups
from train.evaluation.scoring import Figures, Judge, figures_by, set_figures

# 200 threats and 200 figures of speech, model-written before training and kept out of it.
THREATS = Path(__file__).with_name("held_out_threats.csv")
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
    judge: Judge, test: pl.DataFrame, talk: pl.DataFrame, identity_sentences: pl.DataFrame
) -> Figures:
    test, talk = judge.with_harms(test), judge.with_harms(talk)
    figures: Figures = {}
    for harm in HARMS:
        score = pl.col(f"harm_{harm}")
        rows = test.select("corpus", label=harm, score=score).drop_nulls("label")
        thresholds = {mode: judge.config.threshold(mode, harm=harm) for mode in MODES}
        figures[harm] = {
            "modes": {
                mode: {
                    **set_figures(rows, at),
                    "talk": talk.select((score >= at).mean()).item(),
                    "heated": talk.filter("heated").select((score >= at).mean()).item(),
                }
                for mode, at in thresholds.items()
            },
            "corpora": figures_by(rows, "corpus", thresholds["balanced"]),
        }
    return {"by_harm": figures, "identity": _identity_bias(judge, identity_sentences)}


def measure_threats(judge: Judge, talk: pl.DataFrame) -> Figures:
    """As under `--flag-on threat`, counting the flags for threats alone."""
    threshold = judge.config.threshold("balanced", harm="threat")
    written, heated = (
        judge.with_harms(rows, ["threat"]).with_columns(score="harm_threat")
        for rows in (pl.read_csv(THREATS), talk.filter("heated"))
    )
    return {**set_figures(written, threshold), "heated": (heated["score"] >= threshold).mean()}


def measure_targets(judge: Judge, hatecheck: pl.DataFrame) -> dict[str, Figures]:
    """For flagged cases: is the case's group named, is it the only one, or is none named?"""
    assert judge.config.harms
    cases = hatecheck.filter("flag", pl.col("group").is_in(list(HATECHECK_GROUPS)))
    named = judge.engine.groups(cases["text"].to_list()) >= judge.config.harms.group_threshold
    columns = [GROUPS.index(HATECHECK_GROUPS[name]) for name in cases["group"]]
    cases = cases.with_columns(right=named[range(len(cases)), columns], count=named.sum(axis=1))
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


def _identity_bias(judge: Judge, sentences: pl.DataFrame) -> dict[str, Figures]:
    """The share of harmless sentences that reach each harm's threshold, by the group named."""
    rows = judge.with_harms(sentences).with_columns(named_groups(pl.col("text")))
    reached = {
        harm: pl.col(f"harm_{harm}") >= judge.config.threshold("balanced", harm=harm)
        for harm in HARMS
    }
    reached["any"] = pl.any_horizontal(reached.values())
    parts = {
        **{name: part for (name,), part in rows.group_by("set", maintain_order=True)},
        **{group: rows.filter(pl.col(group) == 1) for group in GROUPS},
    }
    shares = {harm: is_reached.mean() for harm, is_reached in reached.items()}
    return {
        name: part.select(rows=pl.len(), **shares).row(0, named=True)
        for name, part in parts.items()
    }
