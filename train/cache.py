"""File names for slow results, which change whenever what went into the result does."""

import hashlib
from pathlib import Path

import msgspec

from hatefilter.text import NORMALISER_VERSION


def cache_path(folder: Path, name: str, *inputs: object) -> Path:
    digest = hashlib.sha256(msgspec.json.encode([NORMALISER_VERSION, *inputs])).hexdigest()
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{digest[:12]}-{name}"
