"""The README's figures, copied from the model card and the benchmarks' page."""

import textwrap
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from hatefilter.scoring.bundle import BUNDLED_MODEL, CARD, MODES, Bundle
from train.evaluation.markdown import markdown_table

BENCHMARKS = Path(__file__).with_name("performance.md")
# A new environment after `pip install .`, less the models: `du --si` on Linux with Python 3.11.
LIBRARIES_MB = 463
LANGUAGES = {
    "ar": "Arabic",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "hi": "Hindi",
    "hi-Latn": "romanised Hindi",
    "it": "Italian",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "zh": "Chinese",
}


def _rows(page: Path) -> list[dict[str, str]]:
    """Of all its tables, by their headers."""
    rows: list[dict[str, str]] = []
    lines = page.read_text(encoding="utf-8").replace("`", "").splitlines()
    for is_table, table in groupby(lines, key=lambda line: line.startswith("|")):
        if is_table:
            header, _, *body = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table)
            rows += (dict(zip(header, cells, strict=True)) for cells in body)
    return rows


def _cell(page: Path, column: str, **where: str) -> str:
    for row in _rows(page):
        if column in row and row.items() >= where.items():
            return row[column]
    raise LookupError(f"{page} has no table with the column {column!r} and a row for {where}")


def _card(column: str, **where: str) -> str:
    return _cell(BUNDLED_MODEL / CARD, column, **where)


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 110, break_on_hyphens=False, break_long_words=False)


def _accuracy() -> str:
    columns = ["Flags that are hate", "Hate caught", "Harmless flagged"]
    runs = [(mode, "default") for mode in MODES] + [("balanced", "--recheck")]
    table = markdown_table(
        ["Mode", *columns],
        (
            [
                f"`{mode}`" if run == "default" else f"`{mode}` with `{run}`",
                *(_card(column, Mode=mode, Run=run).partition(", ")[0] for column in columns),
            ]
            for mode, run in runs
        ),
    )
    hateful, harmless = (
        _card(column, Mode="balanced", Run="default").rpartition(" of ")[2]
        for column in columns[1:]
    )
    ethos, hatecheck = (
        "{} ({} with `--recheck`)".format(
            *(_card(column, Set=name, Run=run) for run in ("default", "--recheck"))
        )
        for name, column in (("ETHOS", "AUC"), ("HateCheck", "Macro-F1"))
    )
    basis = (
        "The default mode is `balanced`. "
        f"The figures rest on {hateful} hateful and {harmless} harmless English comments, drawn at "
        "random from threads on race, religion, war, gender and immigration; brackets hold 95% "
        "intervals. The comments are **model-labelled**, as the training data is, which flatters "
        "the figures, and unsure ones are left out. On sets that people labelled, ETHOS AUC is "
        f"{ethos} and HateCheck macro-F1 {hatecheck}."
    )
    return f"{table}\n\n{_paragraph(basis)}"


def _languages() -> str:
    """Romanised Hindi has no AUC, since its test set is all hate."""
    column = "HateCheck AUC"
    rows = [row for row in _rows(BUNDLED_MODEL / CARD) if column in row]
    if not rows:
        return "This model reads no other language."
    areas = sorted(row[column] for row in rows if row[column] != "-")
    return _paragraph(
        f"With `--recheck` it also reads {', '.join(LANGUAGES[row['Language']] for row in rows)}. "
        f"On Multilingual HateCheck their AUC is {areas[0]} to {areas[-1]}; those are "
        "constructed cases, so expect worse on real comments."
    )


def _speed() -> str:
    def rate(run: str) -> str:
        return _cell(BENCHMARKS, "Comments/s", Run=run)

    return _paragraph(
        f"On two cores it scans {rate('hatefilter')} English comments a second in "
        f"{_cell(BENCHMARKS, 'Peak MB', Run='hatefilter')} MB, or {rate('hatefilter --recheck')} "
        f"with `--recheck`. fastText scans {rate('fastText, one core')} on one core, and "
        f"{rate('fastText, two processes')} as two processes."
    )


def _size() -> str:
    models = sum(path.stat().st_size for path in BUNDLED_MODEL.iterdir()) / 1e6
    return (
        f"An install takes about {round(LIBRARIES_MB + models, -1):.0f} MB, "
        f"of which the models are {models:.0f} MB."
    )


def _screenshot() -> str:
    """The title names the model, so that a picture of another one shows as stale."""
    model_id = Bundle.open(BUNDLED_MODEL).config.model_id
    return f'![The review page, on the sample exports](docs/report.png "Scored by {model_id}")'


BLOCKS: dict[str, Callable[[], str]] = {
    "accuracy": _accuracy,
    "languages": _languages,
    "speed": _speed,
    "size": _size,
    "screenshot": _screenshot,
}
