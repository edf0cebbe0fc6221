"""`hatefilter info`"""

import msgspec

from hatefilter import __version__
from hatefilter.cli import options
from hatefilter.cli.printing import print_json, print_lines, table_lines
from hatefilter.errors import DeviceError
from hatefilter.scoring.bundle import CARD, MODEL, Bundle


def info(model: options.Model = None, as_json: options.AsJson = False) -> None:
    """Show the model, what each mode costs, and the usable devices."""
    from hatefilter.scoring import runtime

    bundle = Bundle.open(model)
    config, graph = bundle.config, bundle.read(MODEL)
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
                "providers": providers,
                "wheels": wheels,
                "warning": warning,
            }
        )
        return
    modes = [
        [name, f"{point.threshold:.4f}", f"{point.false_positive_rate:.1%}", f"{point.recall:.1%}"]
        for name, point in config.modes.items()
    ]
    print_lines(
        f"hatefilter {__version__}",
        f"Model: {config.model_id}, described in {bundle.folder / CARD}",
        f"Gate ceiling: {config.gate_ceiling or 'no gate'}",
        "",
        *table_lines(
            ["mode", "threshold", "ordinary comments flagged", "hate caught (recall)"], modes
        ),
        "",
        f"Providers: {', '.join(providers)} ({', '.join(wheels)})",
        *filter(None, [no_cuda, warning]),
    )
