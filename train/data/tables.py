"""Read one CSV of the data folder, and name the first row that is not valid."""

from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError

SPLITS = ("train", "dev", "test")


def read_table(path: Path, layout: str = "", *checks: pl.Expr) -> pl.DataFrame:
    """All cells as strings. `layout` names the columns that `checks` test."""
    remedy = f"It must be UTF-8 CSV with the columns text, {layout}split ({', '.join(SPLITS)})"
    try:
        rows = pl.read_csv(path, infer_schema=False)
        is_valid = pl.all_horizontal(pl.col("split").is_in(SPLITS), *checks)
        invalid = rows.select(~is_valid.fill_null(False)).to_series().arg_true()
        rows = rows.drop_nulls("text")
    except pl.exceptions.PolarsError as error:
        raise UsageError(f"{path}: cannot be read. {remedy}.") from error
    if len(invalid):
        raise UsageError(f"{path}: row {invalid[0] + 2} is not valid. {remedy}.")
    return rows
