"""Do the gate and the explanations stay true to the BiLSTM?"""

from collections.abc import Iterable
from random import Random

import numpy as np
import polars as pl

from benchmarks.files import Files
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.engine import Engine
from train.data.corpora import split_of
from train.evaluation.markdown import markdown_table

EXPLAINED = 1000
REMOVED_WORDS = 3


def print_gate_losses(
    files: Files, names: Iterable[str] = ("comments", "ethos", "hatecheck")
) -> None:
    engine, rows = Engine(Bundle.open()), []
    thresholds = {mode: point.threshold for mode, point in engine.config.modes.items()}
    for name in names:
        texts = pl.read_ndjson(files.path(f"{name}.jsonl"), infer_schema_length=None)["text"]
        with_gate, without = (engine.score(texts.to_list(), exact=each) for each in (False, True))
        flags = [(with_gate.round(4) >= at, without.round(4) >= at) for at in thresholds.values()]
        kept = [f"{kept[wanted].mean():.2%} of {wanted.sum():,}" for kept, wanted in flags]
        rows.append([name, f"{(np.abs(with_gate - without) > 0).mean():.0%}", *kept])
    print(markdown_table(["File", "Scored by the gate", *thresholds], rows), end="\n\n")


def print_explanation_effect(files: Files) -> None:
    """Score flagged test rows without their top words, and without as many random ones."""
    engine, random = Engine(Bundle.open(), exact=True), Random(0)
    texts = split_of(files.rows, "test")["text"].shuffle(seed=0).to_list()
    threshold = engine.config.threshold("balanced")
    flagged = [
        text for text, score in zip(texts, engine.score(texts), strict=True) if score >= threshold
    ][:EXPLAINED]
    without_top, without_random = [], []
    for text, spans in zip(flagged, engine.explain(flagged), strict=True):
        top = sorted(spans, key=lambda span: -span.weight)[:REMOVED_WORDS]
        words, rest = text.split(), text
        for span in sorted(top, key=lambda span: -span.start):
            rest = rest[: span.start] + rest[span.end :]
        dropped = random.sample(range(len(words)), min(len(top), len(words)))
        without_top.append(rest)
        without_random.append(" ".join(word for at, word in enumerate(words) if at not in dropped))
    variants = {
        "whole": flagged,
        f"without the top {REMOVED_WORDS} words": without_top,
        "without as many random words": without_random,
    }
    scores = {name: engine.score(variant) for name, variant in variants.items()}
    rows = (
        [name, f"{each.mean():.3f}", f"{(each >= threshold).mean():.0%}"]
        for name, each in scores.items()
    )
    print(
        markdown_table([f"{len(flagged):,} flagged comments", "Mean score", "Still flagged"], rows)
    )
