"""Parquet. Its modules need pyarrow, and are imported on first use."""

from hatefilter.errors import InputError, UsageError
from hatefilter.formats.format import Extra, Format

_EXTRA = Extra("parquet", "pyarrow", "Parquet")


PARQUET = Format(
    "parquet",
    _EXTRA.on_first_use(f"{__name__}.reader:ParquetReader", InputError),
    magic=rb"PAR1[\x00-\x08\x0e-\x1f]",
    writer=_EXTRA.on_first_use(f"{__name__}.writer:ParquetWriter", UsageError),
    suffixes=(".parquet", ".pq"),
)
