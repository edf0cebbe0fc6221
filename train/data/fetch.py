"""Fill the data folder from the public sources, and say what could not be got."""

import csv
import io
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import polars as pl

from hatefilter.errors import HatefilterError, UsageError
from hatefilter.streams.atomic import atomic_file
from hatefilter.terminal import warn
from train.data import layouts
from train.data.benchmark_sets import benchmark_texts
from train.data.catalogue import CorpusSource, load_sources
from train.data.cleaning import repeat_key
from train.data.download import download
from train.data.labels import LABELS, LEAST_FOUND, label_key, read_labels
from train.data.query import run_query
from train.progress import console

__all__ = ["fetch_all", "load_sources"]

COMMENT_FOLDERS = ("everyday", "heated")
LANGUAGE_TESTS, LANGUAGE_FOLDERS = "languages/eval", ("languages/train", "languages/everyday")


def fetch_all(names: Sequence[str], data: Path, sources_path: Path | None) -> None:
    """What is already there is kept, and one failure does not stop the rest."""
    sources = load_sources(sources_path)
    if unknown := set(names) - set(sources):
        raise UsageError(f"unknown corpus {min(unknown)!r}. Choose from: {', '.join(sources)}.")
    keys_of = cache(_repeat_keys)
    labels = pl.concat([read_labels(), read_labels(LABELS / "languages")])
    failed = []
    for name in names or sources:
        source = sources[name]
        target = data / source.folder / f"{name}.csv"
        try:
            if not target.exists():
                labelled = set(labels.filter(corpus=name)["key"])
                content = _fetch(name, source, labelled, data, keys_of)
                target.parent.mkdir(parents=True, exist_ok=True)
                with atomic_file(target) as file:
                    file.write(content)
            console.print(f"{target}: {source.credit} ({source.licence})")
        except HatefilterError as error:
            warn(f"{name}: {error}")
            failed.append(name)
    if failed:
        raise HatefilterError(
            f"{len(failed)} source(s) failed: {', '.join(failed)}. "
            "Run this again to get just those."
        )


def _fetch(
    name: str,
    source: CorpusSource,
    labelled: set[str],
    data: Path,
    keys_of: Callable[[Path], set[str]],
) -> bytes:
    if source.query is None:
        return b"".join(original.content for original in download(source))
    rows = run_query(source, source.query, download(source))
    if source.folder == "harms":
        records = list(layouts.harms_records(rows, _known(data, ["harms"], keys_of), labelled))
    elif source.folder in COMMENT_FOLDERS:
        known = _known(data, COMMENT_FOLDERS, keys_of)
        records = layouts.comment_records(rows, known, labelled, source.rows)
    elif source.folder == LANGUAGE_TESTS:
        records = layouts.benchmark_records(rows)
    elif source.folder in LANGUAGE_FOLDERS:
        known = _known(data, [LANGUAGE_TESTS, *LANGUAGE_FOLDERS], keys_of)
        records = layouts.language_records(rows, known, labelled, source.rows)
    else:
        records = list(layouts.corpus_records(rows))
    if not records:
        raise HatefilterError("no new rows were found in its files. Check the source's query.")
    if source.rows and abs(len(records) - source.rows) > source.rows / 5:
        warn(f"{name}: {len(records):,} rows, where the bundled model's copy has {source.rows:,}.")
    found = labelled and labelled & {label_key(record["text"]) for record in records}
    if len(found) < LEAST_FOUND * len(labelled):
        warn(f"{name}: only {len(found):,} of its {len(labelled):,} labels found their text.")
    if "target" in source.optional and not any(record.get("target") for record in records):
        warn(f"{name}: no targets were found, so it will not teach the groups.")
    converted = io.StringIO()
    writer = csv.DictWriter(converted, list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return converted.getvalue().encode()


def _known(data: Path, folders: Sequence[str], keys_of: Callable[[Path], set[str]]) -> set[str]:
    """The texts that a new file of one of `folders` must not repeat."""
    paths = [path for folder in ("train", *folders) for path in data.glob(f"{folder}/*.csv")]
    tables = (keys_of(path) for path in paths if path.stem != "sources")
    return keys_of(data).union(*tables)


def _repeat_keys(path: Path) -> set[str]:
    """Of one table, or of the test sets if `path` is the data folder."""
    try:
        if path.is_file():
            texts = pl.read_csv(path, columns=["text"], infer_schema=False)["text"]
        else:
            texts = benchmark_texts(path)
    except pl.exceptions.PolarsError as error:
        where = path if path.is_file() else path / "eval"
        raise HatefilterError(
            f"{where} cannot be read to leave out repeats. Mend it, or delete and fetch it."
        ) from error
    return set(map(repeat_key, texts.drop_nulls().to_list()))
