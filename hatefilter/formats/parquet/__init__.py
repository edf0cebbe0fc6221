"""Parquet. Its modules need pyarrow, and are imported on first use."""

from hatefilter.errors import InputError, UsageError
from hatefilter.formats.format import Extra, Format, Head, Reader, Writer
from hatefilter.formats.options import WriteOptions
from hatefilter.streams.destination import Write

_EXTRA = Extra("parquet", "pyarrow", "Parquet")


def _reader(head: Head) -> Reader:
    _EXTRA.require(InputError)
    from hatefilter.formats.parquet.reader import ParquetReader

    return ParquetReader(head)


def _writer(write: Write, options: WriteOptions) -> Writer:
    _EXTRA.require(UsageError)
    from hatefilter.formats.parquet.writer import ParquetWriter

    return ParquetWriter(write, options)


PARQUET = Format(
    "parquet",
    _reader,
    magic=rb"PAR1[\x00-\x08\x0e-\x1f]",
    writer=_writer,
    suffixes=(".parquet", ".pq"),
)
