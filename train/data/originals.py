"""Read a downloaded file as rows, in the way that its suffix says."""

import csv
import gzip
import io
import json
import pickletools
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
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
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
)


def read_rows(
    path: str, content: bytes, has_header: bool, escape: str | None = None
) -> Iterator[Row]:
    suffix = PurePosixPath(path).suffix
    if path.endswith(".tar.bz2"):
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            for member in archive:
                if member.isfile() and (file := archive.extractfile(member)):
                    yield from read_rows(member.name, file.read(), has_header, escape)
    elif suffix == ".zip":
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            for name in packed.namelist():
                for row in read_rows(name, packed.read(name), has_header, escape):
                    yield row | {"_member": name}
    elif suffix == ".pkl":
        # Unpickling would run whatever the file says. This only lists its instructions.
        values = (value for _, value, _ in pickletools.genops(content))
        yield from ({"line": value} for value in values if isinstance(value, str))
    elif suffix == ".gz":
        yield from read_rows(
            path.removesuffix(suffix), gzip.decompress(content), has_header, escape
        )
    elif suffix == ".parquet":
        flat = pl.selectors.string() | pl.selectors.numeric() | pl.selectors.boolean()
        yield from pl.read_parquet(content).select(flat).iter_rows(named=True)
    elif suffix == ".xlsx":
        yield from _named(_first_sheet(content), has_header)
    else:
        text = content.decode("utf-8-sig", "replace")
        if suffix in (".json", ".jsonl"):
            yield from ({"json": document} for document in _documents(text))
        elif suffix == ".txt":
            yield from ({"line": line} for line in re.split("\r?\n|\0", text))
        else:
            yield from _named(_table(text, suffix, escape), has_header)


def _documents(text: str) -> list[str]:
    """One, or one to a line, whatever the suffix says. A line that was cut short is left out."""
    return [text] if _is_json(text) else list(filter(_is_json, text.split("\n")))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _table(text: str, suffix: str, escape: str | None) -> Iterator[list[str]]:
    csv.field_size_limit(2 * RECORD_BYTES)
    first_line = text.partition("\n")[0]
    has_tabs = suffix == ".tsv" or ("\t" in first_line and "," not in first_line)
    return csv.reader(
        io.StringIO(text, newline=""), delimiter="\t" if has_tabs else ",", escapechar=escape
    )


def _first_sheet(content: bytes) -> Iterator[list[str]]:
    # Here, since the study fetches its one file without the `excel` extra.
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    sheet = book.worksheets[0]
    width = len(next(sheet.iter_rows(values_only=True), ()))
    for cells in sheet.iter_rows(max_col=width, values_only=True):
        yield ["" if cell is None else unescape(str(cell)) for cell in cells]


def _named(table: Iterable[Sequence[str]], has_header: bool) -> Iterator[Row]:
    """A column without a name of its own is called by its position."""
    rows = filter(None, table)
    if not has_header:
        return ({f"c{number}": cell for number, cell in enumerate(cells, 1)} for cells in rows)
    header: list[str] = []
    for number, cell in enumerate(next(rows, ()), 1):
        name = cell.strip().lower()  # SQLite's names are without case
        header.append(name if name and name not in header else f"c{number}")
    return (dict(zip(header, cells, strict=True)) for cells in rows if len(cells) == len(header))
