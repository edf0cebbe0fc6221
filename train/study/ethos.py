"""Find ETHOS: the user's copy, or a download from its pinned home."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError
from train.data.benchmark_sets import ETHOS, read_ethos
from train.data.fetch import fetch_all, load_sources
from train.study.choices import FOLDS

DOWNLOADS = Path("data")
_REMEDY = "ETHOS has the columns comment;isHate. Leave out --data to download it"


@dataclass(frozen=True)
class Ethos:
    path: Path
    rows: pl.DataFrame
    is_pinned: bool


def load_ethos(data: Path | None, sources: Path | None = None) -> Ethos:
    """`data` is the file itself, or a folder that `python -m train fetch` has filled."""
    name = Path(ETHOS).stem
    if data is None:
        fetch_all([name], data := DOWNLOADS, sources)
    path = data / "eval" / ETHOS if data.is_dir() else data
    if not path.is_file():
        raise UsageError(f"{path}: no such file. {_REMEDY}.")
    try:
        rows = read_ethos(path)
    except pl.exceptions.PolarsError as error:
        raise UsageError(f"{path}: cannot be read. {_REMEDY}.") from error
    if len(gaps := (rows["text"].is_null() | rows["label"].is_null()).arg_true()):
        raise UsageError(f"{path}: row {gaps[0] + 2} lacks its comment or label. {_REMEDY}.")
    if min(rows["label"].sum(), (~rows["label"]).sum()) < FOLDS:
        raise UsageError(f"{path}: {FOLDS} folds need {FOLDS} rows of each label. {_REMEDY}.")
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return Ethos(path, rows, digest in load_sources(sources)[name].sha256.values())
