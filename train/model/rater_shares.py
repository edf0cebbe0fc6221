"""Fit the curves that bring a bundle's scores to the share of raters, for `hatefilter serve`.

python -m train.model.rater_shares BUNDLE DATA
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.cores import usable_cores
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.serve.readings import Reader, reading_options
from hatefilter.serve.shares import FILE, RaterShares, to_shares
from hatefilter.streams.atomic import atomic_file
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.options import ScoringOptions
from train.command import new_app, run_app
from train.data.drawing import lots
from train.data.tables import SPLITS, read_table
from train.evaluation.markdown import markdown_table
from train.model.share_curves import Rated, best_curve

CORPUS = Path("harms", "civil_comments.csv")
OUTPUTS = (HATE, *HARMS)
# Half of the rows are toxic; this is the share assumed for a real site. Fitted as they stand,
# the curves would take every doubtful comment for far worse than it is.
NATURAL_TOXIC_SHARE = 0.08
RECHECKED_ROWS = 1500  # of each split, at most
TEXTS_PER_TASK = 128
CUT_OFFS = (0.5, 0.8)


def fit_rater_shares(bundle_folder: Path, data: Path) -> str:
    """Write the curves into the bundle's folder, and return a table of their errors."""
    bundle, splits = Bundle.open(bundle_folder), _rated_splits(data / CORPUS)
    shares, table = RaterShares(bundle.config.model_id, {}, {}), []
    for recheck in (False, True) if bundle.config.recheck else (False,):
        curves = shares.rechecked if recheck else shares.plain
        options = reading_options(ScoringOptions(recheck=recheck), bundle.config)
        reader = Reader(Judge(bundle, "auto", options), {})
        train, dev, test = (
            _rated(reader, rows.head(RECHECKED_ROWS) if recheck else rows) for rows in splits
        )
        curves |= {output: best_curve(train[output], dev[output]) for output in reader.outputs}
        served = to_shares({output: rows.scores for output, rows in test.items()}, curves)
        for output, before in test.items():
            after = before._replace(scores=served[output])
            table.append([output + ", rechecked" * recheck, *_figures(before, after)])
    with atomic_file(bundle.folder / FILE) as file:
        file.write(msgspec.json.format(msgspec.json.encode(shares)) + b"\n")
    errors = ["Mean absolute error", "Calibration error", "The same, unweighted"]
    return markdown_table(["Score", *errors, *(f"Reach {each}" for each in CUT_OFFS)], table)


def _rated_splits(path: Path) -> list[pl.DataFrame]:
    """Shuffled. Only the rows with all six labels have shares; the others have a 0 or a 1."""
    if not path.exists():
        raise UsageError(f"{path}: not found. Run: python -m train fetch {path.stem}")
    labels = pl.col(OUTPUTS).cast(float)
    rows = read_table(path, f"{', '.join(OUTPUTS)}, ", labels.is_between(0, 1).fill_null(True))
    rows = rows.with_columns(labels).drop_nulls(OUTPUTS)
    splits = [rows.sort(pl.Series(lots(rows["text"], 0))).filter(split=name) for name in SPLITS]
    if any(split.is_empty() for split in splits):
        raise UsageError(f"{path}: each split needs rows that have all of {', '.join(OUTPUTS)}.")
    return splits


def _rated(reader: Reader, rows: pl.DataFrame) -> dict[str, Rated]:
    tasks = (part["text"].to_list() for part in rows.iter_slices(TEXTS_PER_TASK))
    with ThreadPoolExecutor(usable_cores()) as pool:
        readings = [reading for part in pool.map(reader.read, tasks) for reading in part]
    is_toxic = rows["toxic"].to_numpy() >= 0.5
    wanted = np.where(is_toxic, NATURAL_TOXIC_SHARE, 1 - NATURAL_TOXIC_SHARE)
    weights = wanted / np.where(is_toxic, is_toxic.mean(), 1 - is_toxic.mean())
    return {
        output: Rated(
            np.array([reading.scores[output] for reading in readings]),
            rows[output].to_numpy(),
            weights,
        )
        for output in reader.outputs
    }


def _figures(before: Rated, after: Rated) -> Iterator[str]:
    """The errors; then, of the rows whose raters reach each cut-off, those whose score does."""
    yield f"{before.absolute_error:.3f} → {after.absolute_error:.3f}"
    yield f"{before.calibration_error:.3f} → {after.calibration_error:.3f}"
    yield f"{before.unweighted.calibration_error:.3f} → {after.unweighted.calibration_error:.3f}"
    for cut_off in CUT_OFFS:
        served = after.scores[after.shares >= cut_off]
        yield f"{(served >= cut_off).sum()} of {len(served)}"


def main(bundle: Path, data: Path) -> None:
    """Fit a bundle's curves to the raters' shares in the folder that `fetch` fills."""
    print(fit_rater_shares(bundle, data))


if __name__ == "__main__":
    app = new_app()
    app.command()(main)
    run_app(app, "python -m train.model.rater_shares")
