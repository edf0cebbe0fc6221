"""`python -m export`"""

from pathlib import Path
from typing import Annotated

import typer

from train.command import new_app, run_app

app = new_app()


@app.command()
def export(
    run: Annotated[Path, typer.Argument(help="From `python -m train build` or `study --refit`.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The bundle to write.")
    ],
) -> None:
    """Convert a trained Keras model to a bundle, if the two then give the same scores."""
    from export.bundle import export_bundle
    from train.model.trained import TrainedModel

    difference = export_bundle(TrainedModel.load(run), output)
    print(f"Wrote {output}. Its scores differ from Keras's by at most {difference:.1e}.")


run_app(app, "python -m export")
