"""A community's labelled comments: reading them, holding some out, and judging on those."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hatefilter import Scorer
from hatefilter.cli.printing import table_lines
from hatefilter.errors import UsageError
from hatefilter.formats.options import ReadOptions
from hatefilter.metrics import Confusion, auc
from hatefilter.review.labels import LabelReader
from hatefilter.review.reading import InputReader
from hatefilter.scoring.bundle import Bundle
from hatefilter.series import series_of
from hatefilter.terminal import warn

HELD_OUT_SHARE = 0.25
LEAST_OF_EACH_LABEL = 4
TELLING_ROWS = 100


def read_labelled(
    names: Sequence[str], options: ReadOptions, field: str, positive: Sequence[str]
) -> pl.DataFrame:
    """Each distinct text once, with its last label, so that none is both fitted and held out."""
    reader, label_reader = InputReader(names, options), LabelReader(field, positive)
    last = {
        "\n".join(text for _, text in row.record.texts or ()): row
        for rows in reader.each(label_reader.labelled)
        for row in rows
    }
    labels = {text: float(row.label) for text, row in last.items() if not row.is_withdrawn}
    label_reader.check_found(reader.description, len(labels))
    reader.rejects.conclude()
    hateful = int(sum(labels.values()))
    if min(hateful, len(labels) - hateful) < LEAST_OF_EACH_LABEL:
        raise UsageError(
            f"{reader.description}: {hateful} hateful and {len(labels) - hateful} harmless "
            "comments are too few. "
            f"Label at least {LEAST_OF_EACH_LABEL} of each; a few hundred in all make a difference."
        )
    return pl.DataFrame({"text": series_of(list(labels)), "label": list(labels.values())})


def split_rows(rows: pl.DataFrame, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows to fit, and a held-out share of each label."""
    rows = rows.sample(fraction=1.0, shuffle=True, seed=seed)
    is_held_out = (pl.int_range(pl.len()) < HELD_OUT_SHARE * pl.len()).over("label")
    return rows.filter(~is_held_out), rows.filter(is_held_out)


def compare(before: Bundle, after: Bundle, held_out: pl.DataFrame) -> list[str]:
    labels, lines, alarms = held_out["label"].to_numpy() == 1, [], []
    for name, bundle in (("before", before), ("after", after)):
        scores = np.nan_to_num(Scorer(bundle.folder, exact=True).score(held_out["text"])).round(4)
        counts = Confusion.of(labels, scores >= bundle.config.threshold("balanced"))
        figures = (auc(labels, scores), counts.macro_f1, counts.recall, counts.specificity)
        lines.append([name, *(f"{figure:.3f}" for figure in figures), str(counts.false_positives)])
        alarms.append(counts.false_positives)
    if alarms[1] > alarms[0]:
        warn(
            f"warning: false alarms rose from {alarms[0]} to {alarms[1]} on the held-out rows. "
            "Keep the old model, or find a higher threshold with `hatefilter calibrate --model`."
        )
    if len(labels) < TELLING_ROWS:
        warn(
            f"warning: {len(labels)} held-out rows are too few to tell the two models apart. "
            "Label more."
        )
    header = ["", "auc", "macro_f1", "recall", "specificity", "false alarms"]
    return [f"On {len(labels):,} held-out rows, in balanced mode:", *table_lines(header, lines)]
