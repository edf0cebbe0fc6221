"""The model card: measured figures set into `card.md` and `card_harms.md`."""

from pathlib import Path
from string import Template

from hatefilter.metrics import wilson_interval
from hatefilter.scoring.bundle import MODES, Config
from hatefilter.scoring.outputs import HARMS
from train.data.catalogue import load_sources
from train.data.corpora import EVERYDAY, HEATED
from train.evaluation.comments import LENGTHS
from train.evaluation.markdown import markdown_table
from train.evaluation.scoring import Figures

_RUNS = {"default": "default", "recheck": "`--recheck`"}
_HARMLESS = {
    "everyday": "Everyday, `test`",
    "heated": "Heated, `test`",
    "objects": "Heated, that object to hate",
}
_FLAGGED = ["Harmless flagged", "Unsure flagged"]
_METRICS = ["Rows", "AUC", "Macro-F1", "Hate caught", "Harmless flagged"]


def render_card(config: Config, figures: Figures) -> str:
    return _fill(
        "card.md",
        model_id=config.model_id,
        modes=_modes(config),
        **_comments(figures["comments"]),
        **{f"labels_{name}": f"{count:,}" for name, count in figures["labels"].items()},
        **_benchmarks(figures),
        corpora=markdown_table(
            ["Corpus", *_METRICS],
            ([name, *_metrics(row)] for name, row in figures["corpora"].items()),
        ),
        harms=_fill("card_harms.md", **_harms(config, figures)) if config.harms else "",
        **_data(figures["train_rows"]),
    )


def _fill(name: str, /, **values: str) -> str:
    return Template(Path(__file__).with_name(name).read_text(encoding="utf-8")).substitute(values)


def _modes(config: Config) -> str:
    runs = {"default": config.modes} | ({"recheck": config.recheck.modes} if config.recheck else {})
    return markdown_table(
        ["Threshold", *(f"`{mode}`" for mode in config.modes)],
        (
            [_RUNS[run], *(f"{point.threshold:.4f}" for point in modes.values())]
            for run, modes in runs.items()
        ),
    )


def _comments(runs: Figures) -> dict[str, str]:
    def wrongly(counts: Figures) -> str:
        return _share(counts["harmless_flagged"], counts["harmless"], 2)

    names = [_RUNS[run] for run in runs]
    return {
        "yardstick": markdown_table(
            ["Mode", "Run", "Flags that are hate", "Hate caught", *_FLAGGED],
            (
                [f"`{mode}`", _RUNS[run], *_outcome(each["yardstick"][mode])]
                for mode in MODES
                for run, each in runs.items()
            ),
        ),
        "precision": markdown_table(
            ["Average precision", *names],
            (
                [title, *(_area(each["average_precision"][rows]) for each in runs.values())]
                for rows, title in {"random": "Those rows", "all": "All heated `test` rows"}.items()
            ),
        ),
        "harmless": markdown_table(
            ["Harmless comments", *names],
            [
                *(
                    [title, *(wrongly(each[part]) for each in runs.values())]
                    for part, title in _HARMLESS.items()
                ),
                *(
                    [
                        f"Heated, {words} words",
                        *(wrongly(each["lengths"][words]) for each in runs.values()),
                    ]
                    for words in LENGTHS
                ),
            ],
        ),
    }


def _outcome(counts: Figures) -> list[str]:
    right, wrong = counts["harmful_flagged"], counts["harmless_flagged"]
    return [
        _share(right, right + wrong),
        _share(right, counts["harmful"]),
        _share(wrong, counts["harmless"], 2),
        str(counts["unsure_flagged"]),
    ]


def _benchmarks(first: Figures) -> dict[str, str]:
    runs = {"default": first} | ({"recheck": first["recheck"]} if first["recheck"] else {})

    def side_by_side(part: str, name: str, key: str) -> str:
        shares = [run[part][name][key] for run in runs.values()]
        return "-" if shares[0] is None else " / ".join(map(_percent, shares))

    def right(row: Figures) -> float:
        return float(1 - row["flagged"] if row["recall"] is None else row["recall"])

    return {
        "sets": markdown_table(
            ["Set", "Run", *_METRICS],
            (
                [name, _RUNS[run], *_metrics(each["sets"][name]["balanced"])]
                for name in first["sets"]
                for run, each in runs.items()
                if name in each["sets"]
            ),
        ),
        "plain": markdown_table(
            ["Kind", "Cases", "Hate caught", "Harmless flagged"],
            (
                [
                    name.replace("_", " "),
                    str(row["rows"]),
                    *(side_by_side("plain", name, key) for key in ("recall", "flagged")),
                ]
                for name, row in first["plain"].items()
            ),
        ),
        "dodges": markdown_table(
            ["Dodge", "Flags kept", "Ordinary comments flagged"],
            (
                [name, *(side_by_side("dodges", name, key) for key in row)]
                for name, row in first["dodges"].items()
            ),
        ),
        "groups": markdown_table(
            ["Group", "Hate caught", "Harmless flagged"],
            (
                [name, *(side_by_side("groups", name, key) for key in ("recall", "flagged"))]
                for name in first["groups"]
            ),
        ),
        "functions": markdown_table(
            ["Function", "Rows", "Right"],
            (
                [
                    f"`{name}`",
                    str(row["rows"]),
                    " / ".join(_percent(right(run["functions"][name])) for run in runs.values()),
                ]
                for name, row in first["functions"].items()
            ),
        ),
    }


def _harms(config: Config, figures: Figures) -> dict[str, str]:
    by_harm, identity = figures["harms"]["by_harm"], figures["harms"]["identity"]
    corpora = dict.fromkeys(
        name for each in by_harm.values() for name, row in each["corpora"].items() if row["auc"]
    )
    return {
        "modes": markdown_table(
            ["Harm", "Mode", "Threshold", "Precision", "Caught", "Everyday", "Heated"],
            (
                [
                    harm,
                    f"`{mode}`",
                    f"{config.threshold(mode, harm=harm):.4f}",
                    *(_percent(row[key]) for key in ("precision", "recall")),
                    *(_percent(row[key], 2) for key in (EVERYDAY, HEATED)),
                ]
                for harm, each in by_harm.items()
                for mode, row in each["modes"].items()
            ),
        ),
        "areas": markdown_table(
            ["AUC", *HARMS],
            [
                ["**All**", *(_area(by_harm[harm]["modes"]["balanced"]["auc"]) for harm in HARMS)],
                *(
                    [name, *(_area(by_harm[h]["corpora"].get(name, {}).get("auc")) for h in HARMS)]
                    for name in corpora
                ),
            ],
        ),
        "threats": markdown_table(
            [
                "Heated `test` rows",
                "Run",
                "Flags that are threats",
                "Threats caught",
                "Others flagged",
            ],
            (
                [title, _RUNS[run], *_outcome(each[rows])[:3]]
                for rows, title in {"random": "Drawn at random", "heated": "All"}.items()
                for run, each in figures["threats"].items()
            ),
        ),
        "written": markdown_table(
            ["Run", "Threats caught", "Figures of speech flagged"],
            (
                [_RUNS[run], *(_percent(each["written"][key]) for key in ("recall", "flagged"))]
                for run, each in figures["threats"].items()
            ),
        ),
        "cut_offs": markdown_table(
            ["Reach", *figures["cut_offs"]],
            (
                [name, *(_percent(each[name]) for each in figures["cut_offs"].values())]
                for name in next(iter(figures["cut_offs"].values()))
            ),
        ),
        "identity": markdown_table(
            ["Sentences", "Rows", *HARMS, "Any"],
            (
                [name, f"{row['rows']:,}", *(_percent(row[harm]) for harm in (*HARMS, "any"))]
                for name, row in identity.items()
            ),
        ),
        "targets": markdown_table(
            ["Flagged cases", "Rows", "Right group named", "And no other", "None named"],
            (
                [
                    name,
                    f"{row['rows']:,}",
                    *(_percent(row[key]) for key in ("right", "alone", "empty")),
                ]
                for name, row in figures["targets"].items()
            ),
        ),
    }


def _data(trained_on: dict[str, int]) -> dict[str, str]:
    sources = load_sources()
    used = {name: each for name, each in sources.items() if name in trained_on}
    unlicensed = [name for name, each in used.items() if each.licence.startswith("none stated")]
    return {
        "data": markdown_table(
            ["Source", "`train` rows", "Credit", "Licence"],
            (
                [
                    f"[{name}]({source.page})",
                    f"{trained_on[name]:,}" if name in used else "not trained on",
                    source.credit,
                    source.licence,
                ]
                for name, source in sources.items()
            ),
        ),
        "unlicensed": ", ".join(unlicensed) or "none",
    }


def _metrics(row: Figures) -> list[str]:
    areas = (_area(row[name]) for name in ("auc", "macro_f1"))
    return [f"{row['rows']:,}", *areas, _percent(row["recall"]), _percent(row["flagged"])]


def _share(part: int, whole: int, decimals: int = 0) -> str:
    """With its 95% interval and its counts."""
    if not whole:
        return "-"
    low, high = (f"{100 * end:.{decimals}f}" for end in wilson_interval(part, whole))
    return f"{part / whole:.{decimals}%} ({low}–{high}), {part:,} of {whole:,}"


def _area(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _percent(share: float | None, decimals: int = 1) -> str:
    return "-" if share is None else f"{share:.{decimals}%}"
