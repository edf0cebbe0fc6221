"""Fill in the sentence frames of `written.toml`."""

import re
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import polars as pl

from train.augment.identities import TRAITS, draw_group, draw_member

_WRITTEN = tomllib.loads(Path(__file__).with_name("written.toml").read_text(encoding="utf-8"))
_SLOT = re.compile(r"\{(\w+)\}")
DEV_EVERY = 6
HATEFUL_SHARE = 0.45
QUOTABLE_CHARACTERS = 70


def write_sentences(
    count: int, split: str, rows: pl.DataFrame | None, random: Random
) -> pl.DataFrame:
    """`count` labelled sentences from the frames of `split`, quoting from `rows`."""
    choices: dict[str, list[str]] = {
        **_WRITTEN["slots"],
        "trait": TRAITS,
        "hate": _quotable(rows, pl.col("label") == 1) or ["{group} {hostile}"],
        "remark": _quotable(rows, pl.col("ordinary")) or ["{everyday}."],
    }
    draws: dict[str, Callable[[], str]] = {
        **{name: partial(random.choice, options) for name, options in choices.items()},
        "group": partial(draw_group, random),
        "member": partial(draw_member, random),
        "a_member": lambda: _with_article(draw_member(random)),
    }

    def fill(frame: str) -> str:
        return _SLOT.sub(lambda slot: fill(draws.get(slot[1], str)()), frame)

    frames = [_frames("harmless", split), _frames("hateful", split)]
    labels = [random.random() < HATEFUL_SHARE for _ in range(count)]
    texts = [
        fill(random.choice(frames[label])) + random.choice(("", "", ".", ".", "!"))
        for label in labels
    ]
    return pl.DataFrame({"text": texts, "label": labels}, {"text": pl.String, "label": pl.Float32})


def _quotable(rows: pl.DataFrame | None, kind: pl.Expr) -> list[str]:
    is_short = pl.col("text").str.len_chars() <= QUOTABLE_CHARACTERS
    return [] if rows is None else rows.filter(kind, is_short)["text"].to_list()


def _frames(kind: str, split: str) -> list[str]:
    numbered = enumerate(_WRITTEN[kind], 1)
    return [frame for number, frame in numbered if (number % DEV_EVERY == 0) == (split == "dev")]


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
