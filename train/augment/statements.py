"""Short statements about a group, made of what real comments say about anyone or anything.

In the corpora, a short statement about a group is nearly always hateful. These show the rest of the
language in that place, for the tutor to label.
"""

import re
from random import Random

import polars as pl

from train.augment.identities import draw_group, draw_member
from train.augment.variations import negate

MOST_WORDS = 6  # besides the group
NEGATED = 0.3
_CLAUSE = r"[a-z][a-z' ]*[a-z]"
_WORDS = rf"((?: [a-z']+){{1,{MOST_WORDS - 1}}})"
# What a clause must look like, and the frames in which its captured words are put.
_KINDS = {
    rf"(?: is| are| was| were|'re|it's|he's|that's){_WORDS}$": (
        *["{group} are{words}"] * 4,
        "all {group} are{words}",
        "i think {group} are{words}",
        "you are{words} {member}",
    ),
    rf"\b(?:they|people|you|we){_WORDS}$": ("{group}{words}",),
    rf"^((?:[a-z']+ ){{1,{MOST_WORDS}}})(?:you|them|him|it|this|people|guys)$": ("{words}{group}",),
}
_ONE_PERSON = re.compile(r" an? ")


def statements(sentences: pl.Series, count: int, seed: int) -> pl.Series:
    """Up to `count` distinct texts. A larger count only adds to them."""
    random = Random(seed)
    plain = sentences.str.to_lowercase().str.replace_all("’", "'")
    clauses = plain.str.extract_all(_CLAUSE).explode().drop_nulls()
    pools = [
        (words, frames)
        for pattern, frames in _KINDS.items()
        if (words := _damped(clauses.str.extract(pattern).drop_nulls()))
    ]

    def draw() -> str:
        pool, frames = random.choice([pools[0], *pools])
        words, frame = random.choice(pool), random.choice(frames)
        if "{member}" in frame and not _ONE_PERSON.match(words):
            frame = frames[0]
        text = frame.format(words=words, group=draw_group(random), member=draw_member(random))
        return negate(text, random) if random.random() < NEGATED else text

    texts = pl.Series("text", [draw() for _ in range(count if pools else 0)], pl.String)
    return texts.unique(maintain_order=True)


def _damped(phrases: pl.Series) -> list[str]:
    """Common phrases and short ones come more often, but do not crowd out the rest."""
    counts = phrases.alias("phrase").value_counts().sort("phrase")
    times = pl.col("count").sqrt() * MOST_WORDS / pl.col("phrase").str.count_matches(" ")
    return counts.select(pl.col("phrase").repeat_by(times.cast(int)).explode())["phrase"].to_list()
