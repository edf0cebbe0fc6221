"""The model card: measured figures set into the templates `card*.md`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from string import Template

from hatefilter.metrics import wilson_interval
from hatefilter.scoring.bundle import MODES, Config
from hatefilter.scoring.outputs import HARMS
from train.data.catalogue import load_sources
from train.data.corpora import EVERYDAY, HEATED
from train.data.languages import FOLDER
from train.evaluation.comments import LENGTHS
from train.evaluation.disguises import CAUGHT_SAMPLE, HARMLESS_SAMPLE
from train.evaluation.languages import CORPUS_SAMPLE
from train.evaluation.markdown import markdown_table
from train.evaluation.scoring import Figures

HARDEST_FUNCTIONS = 5
_RUNS = {"default": "default", "recheck": "`--recheck`"}
_HARMLESS = {"everyday": "Everyday", "heated": "Contentious", "objects": "Objecting to hate"}
_OUTCOME = ["Hate caught", "Harmless flagged"]
_NO_LICENCE = "none stated"


def render_card(config: Config, figures: Figures) -> str:
    runs, languages = figures["runs"], figures["languages"]
    return _fill(
        "card.md",
        model_id=config.model_id,
        modes=_modes(config),
        **_comments({name: run["comments"] for name, run in runs.items()}),
        **{f"labels_{name}": f"{count:,}" for name, count in figures["labels"].items()},
        **_benchmarks(runs),
        caught_sample=f"{CAUGHT_SAMPLE:,}",
        harmless_sample=f"{HARMLESS_SAMPLE:,}",
        languages=_languages(languages) if languages else "This model scores only English.",
        harms=_fill("card_harms.md", **_harms(config, figures)) if config.harms else "",
        data=_data(figures["train_rows"], bool(languages)),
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
    names = [_RUNS[run] for run in runs]
    return {
        "drawn": markdown_table(
            ["Mode", "Run", "Flags that are hate", *_OUTCOME, "Unsure flagged"],
            (
                [f"`{mode}`", _RUNS[run], *_outcome(counts), str(counts["unsure_flagged"])]
                for mode in MODES
                for run, each in runs.items()
                for counts in [each["modes"][mode]]
            ),
        ),
        "precision": markdown_table(
            ["Average precision", *names],
            (
                [title, *(_area(each["average_precision"][rows]) for each in runs.values())]
                for rows, title in {"random": "Drawn at random", "all": "All test comments"}.items()
            ),
        ),
        "harmless": markdown_table(
            ["Harmless comments", *names],
            [
                *(
                    [title, *(_wrongly(each[part]) for each in runs.values())]
                    for part, title in _HARMLESS.items()
                ),
                *(
                    [
                        f"Contentious, {words} words",
                        *(_wrongly(each["lengths"][words]) for each in runs.values()),
                    ]
                    for words in LENGTHS
                ),
            ],
        ),
    }


def _outcome(counts: Figures) -> list[str]:
    right, wrong = counts["harmful_flagged"], counts["harmless_flagged"]
    return [_share(right, right + wrong), _share(right, counts["harmful"]), _wrongly(counts)]


def _wrongly(counts: Figures) -> str:
    return _share(counts["harmless_flagged"], counts["harmless"], 2)


def _benchmarks(runs: Figures) -> dict[str, str]:
    first = runs["default"]

    def side_by_side(part: str, *keys: str) -> Iterator[list[str]]:
        for name in first[part]:
            cells = ([run[part][name][key] for run in runs.values()] for key in keys)
            yield [name.replace("_", " "), *map(_percents, cells)]

    def right(row: Figures) -> float:
        return float(1 - row["flagged"] if row["recall"] is None else row["recall"])

    functions = {
        name: [right(run["functions"][name]) for run in runs.values()]
        for name in first["functions"]
    }
    hardest = sorted(functions, key=lambda name: min(functions[name]))[:HARDEST_FUNCTIONS]
    return {
        "sets": markdown_table(
            ["Set", "Run", "Rows", "AUC", "Macro-F1", *_OUTCOME],
            (
                [name, _RUNS[run], *_metrics(each["sets"][name]["balanced"])]
                for name in first["sets"]
                for run, each in runs.items()
            ),
        ),
        "plain": markdown_table(["Kind", *_OUTCOME], side_by_side("plain", "recall", "flagged")),
        "groups": markdown_table(["Group", *_OUTCOME], side_by_side("groups", "recall", "flagged")),
        "disguises": markdown_table(
            ["Disguise", "Flags kept", "Ordinary comments flagged"],
            side_by_side("disguises", "flags_kept", "harmless_flagged"),
        ),
        "functions": markdown_table(
            ["Kind of case", "Right"],
            ([f"`{name}`", _percents(functions[name])] for name in hardest),
        ),
    }


def _languages(languages: Figures) -> str:
    def toxic_area(language: Figures, corpus: str) -> float | None:
        by_corpus: Figures = language["harms"].get("toxic", {}).get("corpora", {})
        return by_corpus[corpus]["auc"] if corpus in by_corpus else None

    has_harms = any(each["harms"] for each in languages.values())
    return _fill(
        "card_languages.md",
        corpus_sample=f"{CORPUS_SAMPLE:,}",
        languages=markdown_table(
            [
                "Language",
                "Scored",
                "HateCheck AUC",
                "Hateful cases caught",
                "Harmless cases flagged",
                "Harmless everyday comments flagged",
            ],
            (
                [
                    f"`{name}`",
                    ", ".join(_percent(share, 0) for share in each["scored"].values()),
                    _area(each["hatecheck"]["auc"]),
                    *(_percent(each["hatecheck"][key]) for key in ("recall", "flagged")),
                    _share(each["everyday"]["harmless_flagged"], each["everyday"]["harmless"], 1),
                ]
                for name, each in languages.items()
            ),
        ),
        corpora=markdown_table(
            ["Language", "Corpus", "Hateful rows", "AUC for hate", "AUC for toxic"],
            (
                [
                    f"`{name}`",
                    corpus,
                    f"{row['positives']:,} of {row['rows']:,}",
                    _area(row["auc"]),
                    _area(toxic_area(each, corpus)),
                ]
                for name, each in languages.items()
                for corpus, row in each["corpora"].items()
            ),
        ),
        harms=_language_harms(languages) if has_harms else "",
    ).rstrip()


def _language_harms(languages: Figures) -> str:
    def cell(harms: Figures, harm: str, show: Callable[[Figures], str]) -> str:
        return show(harms[harm]) if harm in harms else ""

    def shares(harm: Figures) -> str:
        return f"{_percent(harm['hatecheck_caught'], 0)}, {_percent(harm['everyday_flagged'])}"

    def area(harm: Figures) -> str:
        return f"{_area(harm['labelled']['auc'])}, on {harm['labelled']['positives']}"

    rows = (
        [
            f"`{name}`",
            *(cell(each["harms"], harm, shares) for harm in HARMS),
            cell(each["harms"], "threat", area),
        ]
        for name, each in languages.items()
    )
    table = markdown_table(["Language", *HARMS, "AUC for threats"], rows)
    return _fill("card_language_harms.md", harms=table)


def _harms(config: Config, figures: Figures) -> dict[str, str]:
    by_harm, identity = figures["harms"]["by_harm"], figures["harms"]["identity"]
    cut_offs, targets = figures["cut_offs"], figures["targets"]["all"]
    threats = {name: run["threats"] for name, run in figures["runs"].items()}
    return {
        "modes": markdown_table(
            [
                "Harm",
                "Thresholds, from `strict`",
                *("AUC", "Precision", "Caught", "Everyday flagged", "Contentious flagged"),
            ],
            (
                [
                    harm,
                    ", ".join(f"{config.threshold(mode, harm=harm):g}" for mode in MODES),
                    _area(row["auc"]),
                    *(_percent(row[key]) for key in ("precision", "recall", EVERYDAY, HEATED)),
                ]
                for harm, each in by_harm.items()
                for row in [each["modes"]["balanced"]]
            ),
        ),
        "threats": markdown_table(
            [
                *("Run", "Flags that are threats", "Threats caught", "Others flagged"),
                *("Written threats caught", "Figures of speech flagged"),
            ],
            (
                [
                    _RUNS[run],
                    *_outcome(each["random"]),
                    *(_percent(each["written"][key]) for key in ("recall", "flagged")),
                ]
                for run, each in threats.items()
            ),
        ),
        "cut_offs": markdown_table(
            ["Cut-off", *cut_offs],
            (
                [name, *(_percent(each[name]) for each in cut_offs.values())]
                for name in next(iter(cut_offs.values()))
            ),
        ),
        "identity": markdown_table(
            list(identity), [[_percent(row["any"]) for row in identity.values()]]
        ),
        **{key: _percent(targets[key], 0) for key in ("right", "empty")},
    }


def _data(trained_on: dict[str, int], has_languages: bool) -> str:
    """By licence and then by credit, beginning with those that state no licence."""
    names: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, source in load_sources().items():
        if has_languages or not source.folder.startswith(FOLDER):
            names[source.licence][source.credit].append(name + "†" * (name not in trained_on))

    def credited(by_credit: dict[str, list[str]]) -> str:
        return "; ".join(f"{', '.join(each)} ({credit})" for credit, each in by_credit.items())

    licences = sorted(names, key=lambda licence: (not licence.startswith(_NO_LICENCE), licence))
    return markdown_table(
        ["Licence", "Sources and credits"], ([each, credited(names[each])] for each in licences)
    )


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


def _percents(by_run: Sequence[float | None]) -> str:
    return "-" if by_run[0] is None else " / ".join(map(_percent, by_run))
