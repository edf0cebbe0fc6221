"""What the networks learn to tell: hate, the other harms, and the group that hate is aimed at."""

import tomllib
from pathlib import Path

import polars as pl

from hatefilter.scoring.outputs import GROUPS, HARMS

HATE = "label"
# Each is a column from 0 to 1, and null where a row is not labelled for it.
OUTPUTS = (HATE, *HARMS, *GROUPS)

_NAMES = tomllib.loads(Path(__file__).with_name("groups.toml").read_text(encoding="utf-8"))


def group_columns(targets: pl.Expr) -> list[pl.Expr]:
    """From a corpus's own `|`-separated names. A row that names none of the groups gets nulls."""
    names = targets.str.to_lowercase().str.split("|")
    named = {
        group: names.list.eval(pl.element().is_in([group, *_NAMES[group]])).list.any()
        for group in GROUPS
    }
    is_known = pl.any_horizontal(named.values())
    return [pl.when(is_known).then(named[group]).cast(pl.Float32).alias(group) for group in GROUPS]
