"""Read a downloaded file as rows, in the way that its suffix says."""

import csv
import gzip
import io
import json
import pickle
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from hatefilter.records.limits import RECORD_BYTES

Row = dict[str, Any]
# What a damaged file, or one of another kind, raises.
UNREADABLE = (
    csv.Error,
    pl.exceptions.PolarsError,
    tarfile.TarError,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
)


def read_rows(path: str, content: bytes, has_header: bool) -> Iterator[Row]:
    suffix = PurePosixPath(path).suffix
    if path.endswith(".tar.bz2"):
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            for member in archive:
                if member.isfile() and (file := archive.extractfile(member)):
                    yield from read_rows(member.name, file.read(), has_header)
    elif suffix == ".gz":
        yield from read_rows(path.removesuffix(suffix), gzip.decompress(content), has_header)
    elif suffix == ".parquet":
        flat = pl.selectors.string() | pl.selectors.numeric() | pl.selectors.boolean()
        yield from pl.read_parquet(content).select(flat).iter_rows(named=True)
    elif suffix == ".pickle":
        yield {"json": _pickle_as_json(content)}
    else:
        text = content.decode("utf-8-sig", "replace")
        if suffix in (".json", ".jsonl"):
            yield from ({"json": document} for document in _documents(text))
        elif suffix == ".txt":
            yield from ({"line": line.rstrip("\r")} for line in text.split("\n"))
        else:
            yield from _table(text, suffix, has_header)


def _documents(text: str) -> list[str]:
    try:
        json.loads(text)
    except ValueError:  # one to a line, whatever the suffix says
        return [line for line in text.split("\n") if line.strip()]
    return [text]


def _table(text: str, suffix: str, has_header: bool) -> Iterator[Row]:
    csv.field_size_limit(2 * RECORD_BYTES)
    first_line = text.partition("\n")[0]
    has_tabs = suffix == ".tsv" or ("\t" in first_line and "," not in first_line)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter="\t" if has_tabs else ",")
    # Column names are without case in SQLite.
    header = [name.strip().lower() for name in next(rows, [])] if has_header else None
    for cells in rows:
        header = header or [f"c{number}" for number in range(1, len(cells) + 1)]
        if cells and len(cells) == len(header):
            yield dict(zip(header, cells, strict=True))


def _pickle_as_json(content: bytes) -> str:
    try:
        data = _DataUnpickler(io.BytesIO(content), encoding="utf-8", errors="replace").load()
    except Exception as error:  # a damaged pickle can raise anything
        raise ValueError("not a pickle of plain data") from error
    return json.dumps(data, skipkeys=True, default=lambda _: None)


class _Inert:
    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


class _DataUnpickler(pickle.Unpickler):
    """A pickle can run any code that it names, so every name gets a stand-in."""

    def find_class(self, module: str, name: str) -> type[_Inert]:
        return _Inert
