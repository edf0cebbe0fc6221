"""Draw and swap identity terms, so that no one group's name comes to mean hate."""

import re
import tomllib
from pathlib import Path
from random import Random

import polars as pl

from hatefilter.scoring.outputs import GROUPS

TERMS = tomllib.loads(Path(__file__).with_name("identities.toml").read_text(encoding="utf-8"))
TRAITS: list[str] = [trait for terms in TERMS.values() for trait in terms["traits"]]
_SINGULARS, _PLURALS = zip(*(n for terms in TERMS.values() for n in terms["nouns"]), strict=True)
# These are mostly plain words for people, and a sentence seldom survives their swap.
_PLAIN_WORDS = {"man", "men", "girl", "girls", "boy", "boys"}
NAMED_GROUP = re.compile(
    rf"\b(?:(?:{'|'.join(dict.fromkeys(TRAITS))}) (?:people|folks?|men|women)"
    rf"|{'|'.join(name for name in dict.fromkeys(_PLURALS) if name not in _PLAIN_WORDS)})\b",
    re.IGNORECASE,
)
# Python is slow over so many alternatives, so polars picks the texts for it.
MAY_NAME_GROUP = pl.col("text").str.contains(f"(?i-u){NAMED_GROUP.pattern}")


def draw_group(random: Random) -> str:
    if random.random() < 0.55:
        return str(random.choice(_PLURALS))
    return _with_trait(("people", "people", "folks", "men", "women"), random)


def draw_member(random: Random) -> str:
    if random.random() < 0.55:
        return str(random.choice(_SINGULARS))
    return _with_trait(("person", "person", "man", "woman"), random)


def _with_trait(nouns: tuple[str, ...], random: Random) -> str:
    trait = random.choice(TRAITS)
    return f"{trait} {nouns[0] if trait in TERMS['gender']['traits'] else random.choice(nouns)}"


def swap_group(text: str, random: Random) -> str:
    """Put another group in the place of the one that `text` names, if it names just one."""
    if len({name.lower() for name in NAMED_GROUP.findall(text)}) != 1:
        return text
    return NAMED_GROUP.sub(draw_group(random), text)


def named_groups(texts: pl.Expr) -> list[pl.Expr]:
    """For each group, whether a text names it; nulls unless it names just one of them."""
    named = {}
    for group in GROUPS:
        terms = {*TERMS[group]["traits"], *(n for pair in TERMS[group]["nouns"] for n in pair)}
        named[group] = texts.str.contains(rf"(?i)\b(?:{'|'.join(sorted(terms - _PLAIN_WORDS))})\b")
    is_one = pl.sum_horizontal(named.values()) == 1
    return [pl.when(is_one).then(named[group]).cast(pl.Float32).alias(group) for group in GROUPS]
