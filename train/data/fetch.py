"""Download the corpora of `sources.toml`, and convert them to `text,label,split`."""

import csv
import hashlib
import io
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from hatefilter.errors import HatefilterError, UsageError
from hatefilter.records.limits import RECORD_BYTES
from hatefilter.streams.atomic import atomic_file
from hatefilter.terminal import warn
from train.progress import console
from train.recipe import Settings, load_toml

SOURCES = Path(__file__).with_name("sources.toml")
TIMEOUT_SECONDS = 60
_PERSONAL = {
    r"https?://\S+": "https://example.com",
    r"[\w.+-]+@[\w-]+\.[a-z]{2,}(?:\.[a-z]{2,})*": "user@example.com",
    r"(?<![\w@])@\w{2,}": "@user",
    r"\bu/[\w-]+": "u/user",
    r"\b\d{1,3}(?:\.\d{1,3}){3}\b": "192.0.2.1",
    r"\b\d{3}[-. ]\d{3}[-. ]\d{4}\b": "555-0100",
}


class CorpusSource(Settings, frozen=True):
    credit: str
    licence: str
    home: str
    files: dict[str, str]
    query: str | None = None
    folder: str = "train"
    has_header: bool = True
    sha256: dict[str, str] = {}


def load_sources(path: Path | None = None) -> dict[str, CorpusSource]:
    return load_toml(path or SOURCES, dict[str, CorpusSource])


def fetch_all(names: Sequence[str], data: Path, sources_path: Path | None) -> None:
    """What is already there is kept, and one failure does not stop the rest."""
    sources = load_sources(sources_path)
    if unknown := set(names) - set(sources):
        raise UsageError(f"unknown corpus {min(unknown)!r}. Choose from: {', '.join(sources)}.")
    failures = 0
    for name in names or sources:
        target = data / sources[name].folder / f"{name}.csv"
        try:
            if not target.exists():
                content = _fetch(sources[name])
                target.parent.mkdir(parents=True, exist_ok=True)
                with atomic_file(target) as file:
                    file.write(content)
            console.print(f"{target}: {sources[name].credit} ({sources[name].licence})")
        except HatefilterError as error:
            warn(f"{name}: {error}")
            failures += 1
    if failures:
        raise HatefilterError(f"{failures} source(s) failed. Run this again to get just those.")


def hashed_split(text: str) -> str:
    return {0: "test", 1: "dev"}.get(
        int(hashlib.sha256(text.encode()).hexdigest()[:8], 16) % 10, "train"
    )


def _fetch(source: CorpusSource) -> bytes:
    files = {table: _download(source, table) for table in source.files}
    if source.query is None:
        return next(iter(files.values()))
    converted = io.StringIO()
    try:
        csv.writer(converted).writerows(
            [("text", "label", "split"), *_convert(source, source.query, files)]
        )
    except (sqlite3.Error, csv.Error, ValueError) as error:
        raise HatefilterError(
            f"its layout is not the expected one ({error}). Correct its query in sources.toml."
        ) from error
    return converted.getvalue().encode()


def _download(source: CorpusSource, table: str) -> bytes:
    url = source.home + quote(source.files[table])
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read()
    except (OSError, HTTPException) as error:
        raise HatefilterError(
            f"cannot get {url} ({error}). Check the network, or the address in sources.toml."
        ) from error
    if table in source.sha256 and hashlib.sha256(content).hexdigest() != source.sha256[table]:
        raise HatefilterError(f"{url} has another SHA-256 than the pinned one, so it was not kept.")
    return content


def _convert(
    source: CorpusSource, query: str, files: dict[str, bytes]
) -> Iterator[tuple[str, int, str]]:
    with closing(sqlite3.connect(":memory:")) as database:
        for table, content in files.items():
            header, *rows = _rows(source, table, content.decode("utf-8-sig", "replace"))
            columns = ", ".join('"' + name.replace('"', '""') + '"' for name in header)
            database.execute(f'CREATE TABLE "{table}" ({columns})')
            whole = (row for row in rows if len(row) == len(header))
            database.executemany(
                f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(header))})', whole
            )
        for text, label, split in database.execute(query):
            for pattern, stand_in in _PERSONAL.items():
                text = re.sub(pattern, stand_in, text or "")
            if text.strip():
                yield text, label, split or hashed_split(text)


def _rows(source: CorpusSource, table: str, text: str) -> list[list[str]]:
    name = source.files[table]
    if name.endswith(".json"):
        return [["json"], [text]]
    csv.field_size_limit(2 * RECORD_BYTES)
    rows = list(
        csv.reader(io.StringIO(text, newline=""), delimiter="\t" if name.endswith(".tsv") else ",")
    )
    if source.has_header or not rows:
        return rows
    return [[f"c{number}" for number in range(1, len(rows[0]) + 1)], *rows]
