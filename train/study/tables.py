"""The frozen embedding tables."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hatefilter.streams.atomic import atomic_file
from train.cache import cache_path
from train.study.comments import Comments, Rows
from train.study.word_vectors import read_vectors

RANDOM_WIDTH = 300
# About the spread of GloVe's and fastText's numbers.
RANDOM_SPREAD = 0.3

Table = NDArray[np.float32]


@dataclass(frozen=True)
class Sources:
    """Where vectors come from."""

    bert: str
    fasttext: Path | None
    glove: Path | None
    corpora: Path
    cache: Path
    seed: int

    def lacks(self, embedding: str) -> str | None:
        """What the user has to supply for this embedding, if anything."""
        if embedding == "fasttext-local" and not any(self.corpora.glob("train/*.csv")):
            return f"the corpora in {self.corpora / 'train'} (`python -m train fetch` gets them)"
        missing = [f"--{name} FILE" for name, path in self.files(embedding).items() if not path]
        return " and ".join(missing) or None

    def stamp(self, embedding: str) -> str:
        """Tells one set of files from another by their sizes, since they may hold gigabytes."""
        is_local = embedding == "fasttext-local"
        paths = self.corpora.glob("train/*.csv") if is_local else self.files(embedding).values()
        size = sum(path.stat().st_size for path in paths if path)
        return f"-{size}" if size else ""

    def files(self, embedding: str) -> dict[str, Path | None]:
        known = {"fasttext": self.fasttext, "glove": self.glove}
        return {name: known[name] for name in embedding.split("+") if name in known}


def table_maker(embedding: str, comments: Comments, sources: Sources) -> Callable[[Rows], Table]:
    """A function from the rows that may be read to a table, in which other words are unknown."""
    tokens = np.concatenate(comments.sequences)
    owners = np.repeat(np.arange(len(comments.sequences)), list(map(len, comments.sequences)))
    if embedding == "static-be":
        vectors = _bert_occurrences(comments, sources)
    else:
        vectors = _word_table(embedding, comments.vocabulary.tokens, sources)

    def table_of(rows: Rows) -> Table:
        is_read = np.isin(owners, rows)
        counts = np.bincount(tokens[is_read], minlength=len(comments.vocabulary.tokens))
        if embedding == "static-be":
            table = np.zeros((len(counts), vectors.shape[1]), np.float32)
            np.add.at(table, tokens[is_read], vectors[is_read])
            table /= np.maximum(counts, 1)[:, None]
        else:
            table = vectors.copy()
        table[counts == 0] = table[counts > 0].mean(0)
        table[0] = 0
        return table

    return table_of


def _bert_occurrences(comments: Comments, sources: Sources) -> Table:
    path = cache_path(
        sources.cache, "occurrences.npy", sources.bert, comments.vocabulary, comments.sequences
    )
    if not path.exists():
        from train.model.static_be import Bert

        vectors = Bert(sources.bert).occurrences(comments.vocabulary, comments.sequences)
        with atomic_file(path) as file:
            np.save(file, vectors)
    return np.asarray(np.load(path))


def _word_table(embedding: str, words: list[str], sources: Sources) -> Table:
    if embedding == "random":
        random = np.random.default_rng(sources.seed)
        return random.normal(0, RANDOM_SPREAD, (len(words), RANDOM_WIDTH)).astype(np.float32)
    if embedding == "fasttext-local":
        from train.study.local_fasttext import local_fasttext

        return _file_table(local_fasttext(sources.corpora, sources.cache, sources.seed), words)
    paths = sources.files(embedding).values()
    return np.hstack([_file_table(path, words) for path in paths if path])


def _file_table(path: Path, words: list[str]) -> Table:
    """A word that the file lacks gets zeros."""
    found = read_vectors(path, words)
    zeros = np.zeros_like(next(iter(found.values())))
    return np.stack([found.get(word, zeros) for word in words])
