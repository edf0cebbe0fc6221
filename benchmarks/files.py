"""The benchmark's input files, made from the data folder once and then kept."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from hatefilter.streams.atomic import atomic_file
from hatefilter.streams.destination import open_destination
from train.data import benchmark_sets
from train.data.corpora import load_corpora, split_of
from train.data.everyday import read_everyday
from train.recipe import EverydaySettings

COMMENTS = 320_000
BERT_SLICE = 500
SMALL_FILES, SMALL_FILE_COMMENTS = 2000, 50
WIDE_FIELDS = 45


class Files:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data = data
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def rows(self) -> pl.DataFrame:
        return load_corpora(self.data, {})

    @cached_property
    def comments(self) -> pl.DataFrame:
        """Everyday talk, which is large enough that no comment repeats."""
        return repeated(read_everyday(self.data, EverydaySettings([]))["text"], COMMENTS)

    def path(self, name: str) -> Path:
        makers: dict[str, Callable[[], pl.DataFrame]] = {
            "comments.jsonl": lambda: self.comments,
            "comments.csv": lambda: self.comments,
            "comments.jsonl.zst": lambda: self.comments,
            "slice.jsonl": lambda: self.comments.head(BERT_SLICE),
            "one.jsonl": lambda: self.comments.head(1),
            "tenfold.jsonl": lambda: repeated(self.comments["text"], 10 * COMMENTS),
            "wide.jsonl": self._wide,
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
        path = self.folder / name
        if not path.exists():
            rows = makers[name]()
            with open_destination(path) as write:
                for at, part in enumerate(rows.iter_slices(100_000)):
                    write(
                        (
                            part.write_csv(include_header=not at)
                            if name.endswith(".csv")
                            else part.write_ndjson()
                        ).encode()
                    )
        return path

    def small_files(self) -> Path:
        folder = self.folder / "small"
        if not (folder / f"{SMALL_FILES - 1:04}.jsonl").exists():
            folder.mkdir(exist_ok=True)
            for number in range(SMALL_FILES):
                with atomic_file(folder / f"{number:04}.jsonl") as file:
                    self.comments.slice(
                        number * SMALL_FILE_COMMENTS, SMALL_FILE_COMMENTS
                    ).write_ndjson(file)
        return folder

    def _wide(self) -> pl.DataFrame:
        """Like a Reddit dump: some fifty fields, a few of them nested, around `body`."""
        fillers = [pl.lit(None), pl.lit(False), pl.col("id") + 1_700_000_000, pl.lit("t3_example")]
        return self.comments.select(
            "id",
            *(
                fillers[number % len(fillers)].alias(f"attribute_{number}")
                for number in range(WIDE_FIELDS)
            ),
            body="text",
            gildings=pl.struct(gid_1=pl.lit(0)),
            all_awardings=pl.lit([], pl.List(pl.String)),
        )

    def _half_hate(self) -> pl.DataFrame:
        hateful = repeated(self.rows.filter(label=1)["text"], COMMENTS // 2)
        return pl.concat([hateful, self.comments.head(COMMENTS // 2)]).sample(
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
