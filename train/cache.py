"""File names for slow results, which change whenever what went into the result does."""

import hashlib
from pathlib import Path

import msgspec
import polars as pl

from hatefilter.text import NORMALISER_VERSION


def cache_path(folder: Path, name: str, *inputs: object) -> Path:
    """`inputs` may hold tables, and the paths of earlier results."""
    encoded = msgspec.json.encode([NORMALISER_VERSION, *inputs], enc_hook=_stand_in)
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{hashlib.sha256(encoded).hexdigest()[:12]}-{name}"


def _stand_in(value: pl.DataFrame | Path) -> str:
    if isinstance(value, Path):
        return value.name
    return hashlib.sha256(value.write_csv().encode()).hexdigest()
