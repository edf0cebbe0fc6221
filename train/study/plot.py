"""F1 and specificity with error bars, beside the paper's figures."""

import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from train.study.choices import FOLDS, PAPER
from train.study.results import T_95, Result

STYLES = {"published": ("#5b6573", -0.14), "nested": ("#b93a26", 0.14)}
TITLES = {"f1": "Macro-F1, %", "specificity": "Specificity, %"}


def draw(results: Sequence[Result], path: Path) -> None:
    pairs = list(dict.fromkeys(result.trial.pair for result in results))
    figure = Figure(figsize=(8.4, 1.4 + 0.38 * len(pairs)), layout="constrained")
    panels = figure.subplots(1, len(TITLES), sharey=True)
    for column, (axes, (metric, title)) in enumerate(zip(panels, TITLES.items(), strict=True)):
        marks = {}
        for result in results:
            trial = result.trial
            (colour, shift), row = STYLES[trial.protocol], pairs.index(trial.pair)
            reach = T_95 * result.spread(metric) / math.sqrt(FOLDS)
            marks[f"{trial.protocol}, 95% interval"] = axes.errorbar(
                result.mean(metric), row + shift, xerr=reach, fmt="o", color=colour, capsize=2
            )
            if claimed := PAPER.get(trial.pair):
                marks["the paper"] = axes.scatter(
                    claimed[column], row + STYLES["published"][1], 45, "black", marker="x", zorder=3
                )
        axes.set_xlabel(title)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="x", alpha=0.25)
    names = {result.trial.pair: result.trial.model for result in results}
    panels[0].set_yticks(range(len(pairs)), names.values())
    panels[0].invert_yaxis()
    figure.legend(marks.values(), marks, loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(path, dpi=130)
