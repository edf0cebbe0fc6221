"""The benchmark's input files, made from the data folder once and then kept."""

from collections.abc import Callable
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.reddit import as_reddit_dump
from hatefilter import Filter
from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import Bundle
from hatefilter.streams.destination import open_destination
from hatefilter.verdicts.fields import LANGUAGE
from train.data import benchmark_sets
from train.data.corpora import EVERYDAY, HEATED, load_corpora, read_comments, split_of
from train.data.languages import COMMENTS as FOREIGN_COMMENTS

COMMENTS, FOREIGN = 320_000, 5000
SMALL_FILES, SMALL_FILE_COMMENTS = 2000, 50
_AUTHOR = pl.format("user_{}", pl.col("id") * 7919 % 50_021)


class Files:
    def __init__(self, data: Path, folder: Path, size: int = COMMENTS) -> None:
        self.data, self.size = data, size
        self.million = 1_000_000 * size // COMMENTS
        self.folder = folder if size == COMMENTS else folder / f"of-{size}"
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def rows(self) -> pl.DataFrame:
        return load_corpora(self.data)

    @cached_property
    def comments(self) -> pl.DataFrame:
        """No comment repeats."""
        return repeated(self._english, self.size)

    def path(self, name: str) -> Path:
        makers: dict[str, Callable[[], pl.DataFrame]] = {
            **dict.fromkeys(
                (f"comments.{suffix}" for suffix in ("jsonl", "jsonl.zst", "csv", "parquet")),
                lambda: _with_authors(self.comments),
            ),
            "million.jsonl": lambda: _with_authors(repeated(self._english, self.million)),
            "tenfold.jsonl": lambda: _with_authors(repeated(self._english, 10 * self.size)),
            "wide.jsonl": lambda: as_reddit_dump(_with_authors(self.comments)),
            "half-hate.jsonl": self._half_hate,
            "train.jsonl": lambda: (
                split_of(self.rows, "train")
                .select("text", "label")
                .sample(fraction=1.0, shuffle=True, seed=0)
            ),
            "ethos.jsonl": lambda: benchmark_sets.read_ethos(
                self.data / "eval" / benchmark_sets.ETHOS
            ),
            "hatecheck.jsonl": lambda: benchmark_sets.read_hatecheck(
                self.data / "eval" / benchmark_sets.HATECHECK
            ),
        }
        return self._made(name, makers[name])

    def halves(self, name: str) -> list[Path]:
        paths = [self.folder / f"half-{number}-of-{name}" for number in (1, 2)]
        if not paths[1].exists():
            rows = pl.read_ndjson(self.path(name))
            for half, path in zip(rows.iter_slices(-(-len(rows) // 2)), paths, strict=True):
                _write(half, path)
        return paths

    def first(self, count: int) -> Path:
        return self._made(f"first-{count}.jsonl", lambda: _with_authors(self.comments.head(count)))

    def everyday(self, count: int) -> Path:
        def rows() -> pl.DataFrame:
            return _with_authors(repeated(read_comments(self.data / EVERYDAY)["text"], count))

        return self._made(f"everyday-{count}.jsonl", rows)

    def foreign(self, count: int) -> Path:
        """Of the same lengths at any `count`."""

        def rows() -> pl.DataFrame:
            places = (2 * np.arange(count) + 1) * len(self._foreign) // (2 * count)
            return _with_authors(repeated(self._foreign.gather(places), count))

        return self._made(f"foreign-{count}-{Bundle.open().config.model_id}.jsonl", rows)

    def small_files(self, comments_in_each: int = SMALL_FILE_COMMENTS) -> Path:
        folder = self.folder / f"files-of-{comments_in_each}"
        if not (folder / f"{SMALL_FILES - 1:04}.jsonl").exists():
            folder.mkdir(exist_ok=True)
            rows = _with_authors(self.comments.head(SMALL_FILES * comments_in_each))
            for number, part in enumerate(rows.iter_slices(comments_in_each)):
                part.write_ndjson(folder / f"{number:04}.jsonl")
        return folder

    def _made(self, name: str, make: Callable[[], pl.DataFrame]) -> Path:
        if not (path := self.folder / name).exists():
            _write(make(), path)
        return path

    @cached_property
    def _english(self) -> pl.Series:
        """Contentious threads fill in for what the everyday comments lack of `COMMENTS`."""
        everyday, heated = (read_comments(self.data / each)["text"] for each in (EVERYDAY, HEATED))
        texts = pl.concat([everyday, heated.shuffle(seed=0)]).unique(maintain_order=True)
        return texts.head(max(COMMENTS, everyday.n_unique()))

    @cached_property
    def _foreign(self) -> pl.Series:
        """Everyday comments that the model takes for one of its other languages, shortest first."""
        if not (languages := list(Bundle.open().config.languages)):
            raise UsageError("This model scores only English. Choose other rows with --only.")
        texts = read_comments(self.data / FOREIGN_COMMENTS)["text"].shuffle(seed=0).head(FOREIGN)
        named = Filter(language=True).judge(texts)[LANGUAGE.name]
        texts = texts.filter(named.is_in(languages))
        return texts.gather(texts.str.len_bytes().arg_sort())

    def _half_hate(self) -> pl.DataFrame:
        hateful = repeated(self.rows.filter(label=1)["text"], self.size // 2)
        return pl.concat([hateful, self.comments.head(self.size // 2)]).sample(
            fraction=1.0, shuffle=True, seed=0
        )


def repeated(texts: pl.Series, count: int) -> pl.DataFrame:
    """Shuffled; a repeat ends in the number of its round, so that no two comments are equal."""
    texts = texts.unique(maintain_order=True)
    rounds, rows = np.divmod(np.random.default_rng(0).permutation(count), len(texts))
    marked = (
        pl.when(pl.col("round") > 0).then(pl.format("{} {}", "text", "round")).otherwise("text")
    )
    shuffled = texts.shuffle(seed=0).gather(rows)
    return pl.DataFrame({"id": np.arange(count), "text": shuffled, "round": rounds}).select(
        "id", text=marked
    )


def _with_authors(comments: pl.DataFrame) -> pl.DataFrame:
    return comments.select("id", author=_AUTHOR, text="text")


def _write(rows: pl.DataFrame, path: Path) -> None:
    with open_destination(path) as write:
        if path.suffix == ".parquet":
            rows.write_parquet(content := BytesIO())
            write(content.getvalue())
            return
        for at, part in enumerate(rows.iter_slices(100_000)):
            is_csv = path.suffix == ".csv"
            write(
                (part.write_csv(include_header=not at) if is_csv else part.write_ndjson()).encode()
            )
