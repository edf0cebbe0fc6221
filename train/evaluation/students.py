"""What fewer layers and fewer bits cost the recheck model, on dev rows."""

import time

import msgspec
import numpy as np
import polars as pl

from hatefilter.errors import UsageError
from hatefilter.metrics import auc
from hatefilter.scoring.transformer import Transformer
from train.build import Build
from train.evaluation.markdown import markdown_table
from train.evaluation.scoring import sample

CORPUS_ROWS, HARMLESS_TALK_ROWS = 700, 400
LONGEST = 300


def compare_students(build: Build) -> str:
    """The first row is the whole teacher, but for its cut token table."""
    if not (shipped := build.recipe.recheck):
        raise UsageError("The recipe needs a [recheck] section for this.")
    rows = build.dev_rows.filter(pl.col("label") != 0.5, pl.col("text").str.len_chars() <= LONGEST)
    is_talk = pl.col("source").is_not_null()
    corpora = sample(rows.filter(~is_talk, ~pl.col("ordinary")), CORPUS_ROWS)
    talk = [
        rows.filter(is_talk, label=1),
        sample(rows.filter(is_talk, label=0), HARMLESS_TALK_ROWS),
    ]
    rows = pl.concat([corpora, *talk])
    texts = build.classroom.tokenizer.undisguise(rows["text"].to_list())
    labels, parts = rows["label"] > 0.5, (slice(len(corpora)), slice(len(corpora), None))

    *fewer, most = build.teacher[0].exits
    lines, whole = [], None
    for layers, bits in ((most, 32), (most, 8), (most, 4), *((n, 8) for n in reversed(fewer))):
        files = build.recheck_files(msgspec.structs.replace(shipped, layers=layers, bits=bits))
        transformer = Transformer(*files)
        started = time.thread_time()
        log_odds = np.array([transformer.log_odds(text)[0] for text in texts])
        rate = len(texts) / (time.thread_time() - started)
        whole = log_odds if whole is None else whole
        lines.append(
            [
                f"{layers} layers, {bits} bits",
                f"{sum(map(len, files)) / 1e6:.0f}",
                f"{rate:.0f}",
                *(f"{auc(labels[part], log_odds[part]):.3f}" for part in parts),
                f"{np.abs(log_odds - whole).mean():.2f}",
            ]
        )
    header = ["Model", "MB", "Texts/s", "AUC, corpora", "AUC, read talk", "Log-odds moved"]
    return markdown_table(header, lines)
