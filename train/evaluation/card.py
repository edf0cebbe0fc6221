"""The model card: measured figures set into `card.md`."""

from pathlib import Path
from string import Template

from hatefilter.scoring.bundle import Config
from train.data.fetch import load_sources
from train.evaluation.markdown import markdown_table
from train.evaluation.measure import Figures

HATE_SHARE = 0.01
_METRICS = ["Rows", "AUC", "Macro-F1", "Recall", "Specificity"]


def render_card(config: Config, figures: Figures) -> str:
    sets, trained_on = figures["sets"], figures["train_rows"]
    modes = [
        [
            f"`{mode}`",
            f"{point.threshold:.4f}",
            _percent(point.false_positive_rate),
            _percent(point.recall),
            _percent(_precision(sets, mode), 0),
        ]
        for mode, point in config.modes.items()
    ]
    data = [
        [
            name,
            f"{trained_on[name]:,}" if name in trained_on else "test only",
            source.credit,
            source.licence,
        ]
        for name, source in load_sources().items()
        if name in trained_on or source.folder == "eval"
    ]
    return Template(Path(__file__).with_name("card.md").read_text(encoding="utf-8")).substitute(
        model_id=config.model_id,
        modes=markdown_table(
            [
                "Mode",
                "Threshold",
                "Ordinary dev comments flagged",
                "Dev recall",
                "Precision at 1% hate",
            ],
            modes,
        ),
        sets=markdown_table(
            ["Set", "Mode", *_METRICS],
            (
                [name, f"`{mode}`", *_metrics(row)]
                for name, rows in sets.items()
                for mode, row in rows.items()
            ),
        ),
        corpora=markdown_table(
            ["Corpus", *_METRICS],
            ([name, *_metrics(row)] for name, row in figures["corpora"].items()),
        ),
        groups=markdown_table(
            ["Group", *_METRICS],
            ([name, *_metrics(row)] for name, row in figures["groups"].items()),
        ),
        functions=markdown_table(
            ["Function", "Rows", "Right"],
            (
                [
                    f"`{name}`",
                    str(row["rows"]),
                    _percent(row["specificity"] if row["recall"] is None else row["recall"]),
                ]
                for name, row in figures["functions"].items()
            ),
        ),
        dodges=markdown_table(
            ["Dodge", "Flags kept", "Ordinary comments flagged"],
            (
                [name, _percent(row["flags_kept"]), _percent(row["harmless_flagged"])]
                for name, row in figures["dodges"].items()
            ),
        ),
        data=markdown_table(["Corpus", "Training rows", "Credit", "Licence"], data),
    )


def _precision(sets: Figures, mode: str) -> float | None:
    recall, specificity = (
        sets["All test rows"][mode]["recall"],
        sets["Ordinary comments"][mode]["specificity"],
    )
    if not recall or specificity is None:
        return None
    return float(HATE_SHARE * recall / (HATE_SHARE * recall + (1 - HATE_SHARE) * (1 - specificity)))


def _metrics(row: Figures) -> list[str]:
    areas = ["-" if row[name] is None else f"{row[name]:.3f}" for name in ("auc", "macro_f1")]
    return [f"{row['rows']:,}", *areas, _percent(row["recall"]), _percent(row["specificity"])]


def _percent(share: float | None, decimals: int = 1) -> str:
    return "-" if share is None else f"{share:.{decimals}%}"
