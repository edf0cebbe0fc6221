"""`hatefilter info`"""

import msgspec

from hatefilter import __version__
from hatefilter.cli import options
from hatefilter.cli.printing import print_json, print_lines, table_lines
from hatefilter.errors import DeviceError
from hatefilter.scoring.bundle import CARD, MODEL, Bundle, Config, OperatingPoint


def info(model: options.Model = None, as_json: options.AsJson = False) -> None:
    """Verify and show the model, what each mode costs, and the usable devices."""
    from hatefilter.scoring import runtime
    from hatefilter.scoring.engine import Engine
    from hatefilter.scoring.language import ENGLISH

    bundle = Bundle.open(model)
    config, graph = bundle.config, bundle.read(MODEL)
    for name in config.files:
        bundle.read(name)
    # Loading tries each graph.
    Engine(bundle, "cpu", recheck=bool(config.recheck), harms=bool(config.harms))
    providers, no_cuda = [runtime.CPU], None
    try:
        runtime.Session(graph, "cuda")
        providers.append(runtime.CUDA)
    except DeviceError as error:
        no_cuda = str(error)
    wheels = runtime.installed_wheels()
    clash = f"Both wheels are installed, and they overwrite each other. Run: {runtime.SWAP_COMMAND}"
    warning = clash if len(wheels) > 1 else None

    if as_json:
        print_json(
            {
                "version": __version__,
                "model": config.model_id,
                "path": str(bundle.folder),
                "modes": msgspec.to_builtins(config.modes),
                "gate_ceiling": config.gate_ceiling,
                "files": config.files,
                "recheck": msgspec.to_builtins(config.recheck),
                "languages": [ENGLISH, *config.languages],
                "harms": msgspec.to_builtins(config.harms),
                "providers": providers,
                "wheels": wheels,
                "warning": warning,
            }
        )
        return
    print_lines(
        f"hatefilter {__version__}",
        f"Model: {config.model_id}, described in {bundle.folder / CARD}",
        f"Files, all intact: {', '.join(config.files)}",
        f"Gate ceiling: {config.gate_ceiling or 'no gate'}",
        "",
        *_table("mode", "hate caught (recall)", config.modes),
        "",
        *_recheck_lines(config),
        "",
        *_language_lines(config),
        "",
        *_harm_lines(config),
        "",
        f"Providers: {', '.join(providers)} ({', '.join(wheels)})",
        *filter(None, [no_cuda, warning]),
    )


def _recheck_lines(config: Config) -> list[str]:
    if not config.recheck:
        return ["No transformer, so no --recheck."]
    return [
        f"With --recheck, a transformer reads what scores {config.recheck.floor} or more:",
        *_table("mode", "hate caught (recall)", config.recheck.modes),
    ]


def _language_lines(config: Config) -> list[str]:
    if not config.languages:
        return ["Languages: English only."]
    rows = []
    for name, each in config.languages.items():
        point = each.modes.get("balanced")
        rates = [f"{point.false_positive_rate:.1%}", f"{point.recall:.1%}"] if point else ["", ""]
        rows.append([name, *rates, ", ".join(each.harms) or "none"])
    titles = ["language", "harmless comments flagged", "hate caught (recall)", "harms"]
    return [
        "Languages besides English, with --recheck and in serve (rates for balanced):",
        *table_lines(titles, rows),
    ]


def _harm_lines(config: Config) -> list[str]:
    if not config.harms:
        return ["No harms, so no --harms, --flag-on or --target."]
    points = {
        f"{harm}, {mode}": point
        for harm, modes in config.harms.modes.items()
        for mode, point in modes.items()
    }
    return [
        "With --flag-on:",
        *_table("harm, mode", "caught (recall)", points),
        "",
        f"--target names a group from a score of {config.harms.group_threshold} up.",
    ]


def _table(title: str, caught: str, points: dict[str, OperatingPoint]) -> list[str]:
    rows = [
        [name, f"{point.threshold:.4f}", f"{point.false_positive_rate:.1%}", f"{point.recall:.1%}"]
        for name, point in points.items()
    ]
    return table_lines([title, "threshold", "harmless comments flagged", caught], rows)
