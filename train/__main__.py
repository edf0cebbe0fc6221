"""`python -m train`"""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from hatefilter.cli import options
from hatefilter.cli.printing import print_json, print_lines
from hatefilter.scoring.bundle import CARD, Bundle
from train.command import Labels, Output, export_run, new_app, run_app
from train.data.labels import LABELS
from train.recipe import SHIPPED_RECIPE, load_recipe
from train.study.commands import fit, study

app = new_app()
Data = Annotated[Path, typer.Option(metavar="DIR", help="The folder that `fetch` fills.")]
Run = Annotated[
    Path, typer.Option(metavar="DIR", help="For caches, checkpoints and the Keras model.")
]
RUN = Path("runs/build")
Verdicts = Annotated[
    Path, typer.Option(metavar="DIR", help="Default: train/labels.", show_default=False)
]
RecipeFile = Annotated[
    Path,
    typer.Option(
        "--recipe", metavar="FILE", help="Default: train/recipe.toml.", show_default=False
    ),
]


@app.command()
def fetch(
    names: Annotated[list[str] | None, typer.Argument(help="Corpora to get. Default: all.")] = None,
    data: Data = Path("data"),
    sources: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: train/data/sources*.toml.")
    ] = None,
) -> None:
    """Download the public corpora, comments and test sets, and convert them."""
    from train.data.fetch import fetch_all

    fetch_all(names or [], data, sources)


@app.command()
def build(
    data: Data = Path("data"),
    labels: Verdicts = LABELS,
    recipe: RecipeFile = SHIPPED_RECIPE,
    run: Run = RUN,
    output: Output = Path("runs/bundle"),
    recheck_from: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Keep this bundle's transformer, and only set its thresholds anew."
        ),
    ] = None,
) -> None:
    """Train a model by the recipe, and export it. After an interruption it goes on where it was."""
    from train.build import Build
    from train.model.trained import recheck_files

    kept = recheck_files(Bundle.open(recheck_from)) if recheck_from else None
    if recheck_from and not kept:
        raise typer.BadParameter(f"{recheck_from} has no transformer. Leave out --recheck-from.")
    Build(load_recipe(recipe), data, labels, run).save(kept)
    export_run(run, output)


@app.command()
def evaluate(
    data: Data = Path("data"),
    labels: Verdicts = LABELS,
    model: options.Model = None,
    card: Annotated[
        bool, typer.Option("--card", help="Write the result into the bundle, as its model card.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Measure a bundle on the test rows and the public test sets."""
    from train.evaluation.card import render_card
    from train.evaluation.measure import measure

    bundle = Bundle.open(model)
    figures = measure(bundle, data, labels)
    text = render_card(bundle.config, figures)
    if card:
        (bundle.folder / CARD).write_text(text, encoding="utf-8")
    if as_json:
        print_json(figures)
    else:
        print_lines(*text.splitlines())


@app.command()
def adapt(
    labels: Labels,
    output: Output = Path("adapted-model"),
    label_field: options.LabelField = "label",
    positive: options.Positive = None,
    text_field: options.TextFields = None,
    records: options.Records = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    model: options.Model = None,
    seed: Annotated[int, typer.Option(help="Decides which rows are held out.")] = 7,
) -> None:
    """Fine-tune the bundled model on your own labels, for use with `--model`."""
    from train.adapt.community import compare, read_labelled, split_rows

    reading = options.read_options(text_field, records, input_format, encoding, delimiter)
    base = Bundle.open(model)
    if output.resolve() == base.folder.resolve():
        raise typer.BadParameter("the output would replace the model that it starts from.")
    fitted, held_out = split_rows(read_labelled(labels, reading, label_field, positive or []), seed)

    from train.adapt.fine_tune import adapt

    with tempfile.TemporaryDirectory() as run:
        adapt(base, fitted, seed, Path(run))
        export_run(Path(run), output)
    print_lines(
        *compare(base, Bundle.open(output), held_out),
        "",
        f"Use it with: hatefilter scan --model {output}",
    )


app.command()(study)
app.command()(fit)
run_app(app, "python -m train")
