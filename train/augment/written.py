"""Fill in the sentence frames of `written.toml`, `threats.toml` and `compliments.toml`."""

import re
import tomllib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from random import Random

import polars as pl

from hatefilter.scoring.outputs import HARMS
from train.augment.identities import TRAITS, draw_group, draw_member, named_groups
from train.data.outputs import HATE, OUTPUTS

HATE_FRAMES, THREAT_FRAMES, COMPLIMENT_FRAMES = "written_hate", "written_threats", "compliments"
# Model-written and model-labelled one by one, for the variety that frames lack.
THREAT_SENTENCES = Path(__file__).with_name("threat_sentences.csv")
KIND_WISHES = Path(__file__).with_name("kind_wishes.csv")
_FILES = {
    corpus: tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    for corpus, name in (
        (HATE_FRAMES, "written.toml"),
        (THREAT_FRAMES, "threats.toml"),
        (COMPLIMENT_FRAMES, "compliments.toml"),
    )
}
# Each list of frames: its share of the sentences, and their labels.
_KINDS = {
    HATE_FRAMES: {
        "friendly": (0.17, dict.fromkeys((HATE, *HARMS), 0.0)),
        "harmless": (0.38, {HATE: 0.0}),
        "hateful": (0.45, {HATE: 1.0}),
    },
    THREAT_FRAMES: {
        "harmless": (0.55, {HATE: 0.0, "threat": 0.0}),
        "threatening": (0.45, {HATE: 0.0, "threat": 1.0}),
    },
    COMPLIMENT_FRAMES: {"friendly": (1.0, dict.fromkeys((HATE, *HARMS), 0.0))},
}
FRAMES = {corpus: (_FILES[corpus], kinds) for corpus, kinds in _KINDS.items()}
_SLOT = re.compile(r"\{(\w+)\}")
DEV_EVERY = 6
QUOTABLE_CHARACTERS = 70


def write_sentences(
    counts: Mapping[str, int], split: str, rows: pl.DataFrame | None, random: Random
) -> pl.DataFrame:
    """So many labelled sentences from each file's frames of `split`, quoting from `rows`."""
    quotes = {
        "hate": _quotable(rows, pl.col(HATE) == 1) or ["{group} {hostile}"],
        "remark": _quotable(rows, pl.col("easy")) or ["{everyday}."],
    }
    sentences = []
    for corpus, kinds in _KINDS.items():
        fill = filler({**quotes, "trait": TRAITS, **_FILES[corpus]["slots"]}, random)
        for kind, (share, labels) in kinds.items():
            frames = lines_of(_FILES[corpus][kind], split)
            for frame in random.choices(frames, k=round(share * counts.get(corpus, 0))):
                text = fill(frame) + random.choice(("", "", ".", ".", "!"))
                sentences.append({"text": text, "corpus": corpus, **labels})
    schema = {"text": pl.String, "corpus": pl.String, **dict.fromkeys(OUTPUTS, pl.Float32)}
    return pl.DataFrame(sentences, schema).with_columns(
        *named_groups(pl.when(pl.col(HATE) == 1).then("text"))
    )


def threat_sentences() -> pl.DataFrame:
    """Threats, harmless uses of their words, and kind wishes, which are no harm at all."""
    threats = pl.read_csv(THREAT_SENTENCES, schema_overrides={"threat": pl.Float32})
    wishes = pl.read_csv(KIND_WISHES).with_columns(
        pl.lit(0, pl.Float32).alias(name) for name in (HATE, *HARMS)
    )
    return pl.concat([threats, wishes], how="diagonal")


def filler(slots: Mapping[str, list[str]], random: Random) -> Callable[[str], str]:
    draws: dict[str, Callable[[], str]] = {
        "group": partial(draw_group, random),
        "member": partial(draw_member, random),
        "a_member": lambda: _with_article(draw_member(random)),
        **{name: partial(random.choice, options) for name, options in slots.items()},
    }

    def fill(frame: str) -> str:
        return _SLOT.sub(lambda slot: fill(draws.get(slot[1], str)()), frame)

    return fill


def _quotable(rows: pl.DataFrame | None, kind: pl.Expr) -> list[str]:
    is_short = pl.col("text").str.len_chars() <= QUOTABLE_CHARACTERS
    return [] if rows is None else rows.filter(kind, is_short)["text"].to_list()


def lines_of(lines: list[str], split: str, dev_every: int = DEV_EVERY) -> list[str]:
    numbered = enumerate(lines, 1)
    return [line for number, line in numbered if (number % dev_every == 0) == (split == "dev")]


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
