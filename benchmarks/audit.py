"""Audits of heated comments whose every label is known, beside simple random samples."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter import Scorer
from hatefilter.metrics import wilson_interval
from hatefilter.review.audit.survey import Survey, draw, strata
from hatefilter.terminal import warn
from hatefilter.text.sequences import Mask
from train.data.corpora import HEATED, read_comments
from train.data.labels import read_labels, with_verdicts
from train.evaluation.markdown import markdown_table

HEADER = ["Rows", "`unsure`", "Records", "Hate", "Estimate", "Covered", "Width", "Of a plain one's"]


def print_audit_coverage(data: Path, model: Path | None, draws: int, size: int) -> None:
    rows = _read_rows(data / HEATED)
    scorer = Scorer(model)
    rows = rows.with_columns(score=scorer.score(rows["text"]).round(4)).drop_nans("score")
    rows = rows.sort("score", descending=True, maintain_order=True)
    table, recalls, verdict = [], [], pl.col("verdict")
    for splits in (["dev"], ["test"], ["dev", "test"]):
        part, name = rows.filter(pl.col("split").is_in(splits)), " and ".join(splits)
        readings = {
            "left out": part.filter(verdict != 0.5).with_columns(hateful=verdict > 0.5),
            "harmless": part.with_columns(hateful=verdict > 0.5),
            "hate": part.with_columns(hateful=verdict >= 0.5),
        }
        for unsure, some in readings.items():
            hateful = some["hateful"].to_numpy()
            flags = some["score"].to_numpy() >= scorer.thresholds["balanced"]
            shares, found = _audits(hateful, flags, draws, size)
            ratio = np.diff(shares[:, 1:]).mean() / _plain_width(hateful, draws, size)
            cells = [name, unsure, f"{len(some):,}"]
            table.append([*cells, *_summary(shares, hateful.mean()), f"{ratio:.2f}"])
            if unsure == "left out":
                recalls.append([*cells, *_summary(found, flags[hateful].mean())])
    print(f"{draws} draws of {size}.\n\n{markdown_table(HEADER, table)}\n")
    print(markdown_table([*HEADER[:3], "Recall", *HEADER[4:-1]], recalls))


def _read_rows(folder: Path) -> pl.DataFrame:
    """The `dev` and `test` rows, which are all read, whatever their score."""
    rows = read_comments(folder)
    labels = read_labels().join(rows, "corpus", "semi")
    rows = with_verdicts(rows, labels).filter(pl.col("split") != "train")
    if unread := rows["verdict"].null_count():
        warn(f"{unread:,} of {len(rows):,} rows have no verdict, and are left out.")
    return rows.drop_nulls("verdict")


def _audits(
    hateful: Mask, flags: Mask, draws: int, size: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each draw's estimate and interval: of the share of hate, and of the recall."""
    design = strata([len(hateful)], size)
    stratum_weights = np.array([each.size / each.draws for each in design])
    shares, recalls = [], []
    for seed in range(draws):
        ranks, numbers = draw(design, np.random.default_rng(seed))
        weights, labels, flagged = stratum_weights[numbers], hateful[ranks], flags[ranks]
        shares.append(Survey(weights, numbers, 1 - 1 / weights).share(labels, np.ones_like(labels)))
        as_in_eval = Survey(weights, numbers, np.ones_like(weights))
        recalls.append(as_in_eval.share(flagged, labels, flagged, ~flagged))
    return np.array(shares), np.array(recalls)


def _plain_width(hateful: Mask, draws: int, size: int) -> float:
    """Wilson's interval, narrowed like ours for the part of the records that was read."""
    size = min(size, len(hateful) - 1)
    hits = np.random.default_rng(0).hypergeometric(hateful.sum(), (~hateful).sum(), size, draws)
    gain = 1 / (1 - size / len(hateful))
    return float(np.diff([wilson_interval(each * gain, size * gain) for each in hits]).mean())


def _summary(shares: NDArray[np.float64], truth: float) -> list[str]:
    estimates, low, high = shares.T
    covered = ((low <= truth) & (truth <= high)).mean()
    return [
        f"{truth:.2%}",
        f"{estimates.mean():.2%}",
        f"{covered:.1%}",
        f"{(high - low).mean():.2%}",
    ]
