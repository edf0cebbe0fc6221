"""Excel workbooks. These modules need openpyxl, and are imported on first use."""

from hatefilter.errors import InputError, UsageError
from hatefilter.formats.format import Extra, Format

_EXTRA = Extra("excel", "openpyxl", "an Excel workbook (xlsx)")


XLSX = Format(
    "xlsx",
    _EXTRA.on_first_use(f"{__name__}.reader:XlsxReader", InputError),
    # A zip whose first member is a part of an Office file.
    magic=rb"PK\x03\x04.{26}(?:\[Content_Types\]\.xml|_rels/|docProps/|xl/)",
    writer=_EXTRA.on_first_use(f"{__name__}.writer:XlsxWriter", UsageError),
    suffixes=(".xlsx",),
)
