"""The study's results, for the terminal."""

from collections.abc import Sequence

from hatefilter.cli.printing import table_lines
from train.study.outcomes import Trial
from train.study.results import METRICS, Result, difference, winner

COMPARED = ("f1", "specificity")


def report_lines(results: Sequence[Result]) -> list[str]:
    rows = [
        [str(result.trial), str(len(result.outcomes)), *(_cell(result, name) for name in METRICS)]
        for result in results
    ]
    lines = ["Percent, ± the standard deviation between folds:"]
    lines += table_lines(["", "folds", *METRICS], rows)
    if compared := _comparisons(results):
        lines += ["", "Less bilstm + static-be under the same protocol, ± the 95% interval:"]
        lines += table_lines(["", *COMPARED], compared)
    if peeked := [result for result in results if result.trial.protocol == "published"]:
        lines += ["", "F1 under `published`, by what picks the epoch on the test fold:"]
        rows = [
            [result.trial.model, f"{result.mean('f1'):.2f}", f"{result.best_epoch_f1:.2f}"]
            for result in peeked
        ]
        lines += table_lines(["", "lowest loss", "highest F1"], rows)
    if best := winner(results):
        lines += ["", f"Winner: {best.trial}, with an F1 of {best.mean('f1'):.2f}."]
    return lines


def _cell(result: Result, metric: str) -> str:
    spread = f" ± {result.spread(metric):4.1f}" if len(result.outcomes) > 1 else ""
    return f"{result.mean(metric):.2f}{spread}"


def _comparisons(results: Sequence[Result]) -> list[list[str]]:
    complete = {result.trial: result for result in results if result.is_complete}
    rows = []
    for trial, result in complete.items():
        claimed = complete.get(Trial("bilstm", "static-be", trial.protocol))
        if claimed and claimed is not result:
            gaps = (difference(result, claimed, metric) for metric in COMPARED)
            rows.append([str(trial), *(f"{gap:+.1f} ± {reach:4.1f}" for gap, reach in gaps)])
    return rows
