"""Quality against speed, for the benchmarks' page."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

OURS, PEERS = "#b93a26", "#5b6573"


def draw(points: Mapping[str, tuple[float, float]], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, (rate, area) in points.items():
        colour = OURS if name.startswith("hatefilter") else PEERS
        axes.scatter(rate, area, color=colour)
        axes.annotate(
            name, (rate, area), (-4, 7), textcoords="offset points", ha="left", color=colour
        )
    axes.set(xlabel="Comments per second, whole process", ylabel="ETHOS AUC", ylim=(0.6, 0.95))
    axes.set_xlim(0, 1.15 * max(rate for rate, _ in points.values()))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(path, dpi=130)
