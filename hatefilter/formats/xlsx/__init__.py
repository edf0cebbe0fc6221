"""Excel workbooks. These modules need openpyxl, and are imported on first use."""

from hatefilter.errors import InputError, UsageError
from hatefilter.formats.format import Extra, Format, Head, Reader, Writer
from hatefilter.formats.options import WriteOptions
from hatefilter.streams.destination import Write

_EXTRA = Extra("excel", "openpyxl", "an Excel workbook (xlsx)")


def _reader(head: Head) -> Reader:
    _EXTRA.require(InputError)
    from hatefilter.formats.xlsx.reader import XlsxReader

    return XlsxReader(head)


def _writer(write: Write, options: WriteOptions) -> Writer:
    _EXTRA.require(UsageError)
    from hatefilter.formats.xlsx.writer import XlsxWriter

    return XlsxWriter(write, options)


XLSX = Format(
    "xlsx",
    _reader,
    # A zip whose first member is a part of an Office file.
    magic=rb"PK\x03\x04.{26}(?:\[Content_Types\]\.xml|_rels/|docProps/|xl/)",
    writer=_writer,
    suffixes=(".xlsx",),
)
