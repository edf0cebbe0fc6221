"""The vocabulary and static BE of a set of texts, built once and then read from the cache."""

from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.streams.atomic import atomic_file
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import Vocabulary
from train.cache import cache_path
from train.model.vocabulary import build_vocabulary
from train.recipe import VocabularySettings


def load_embeddings(
    texts: pl.Series, settings: VocabularySettings, cache: Path
) -> tuple[Vocabulary, NDArray[np.float32]]:
    path = cache_path(cache, "static-be.npz", settings, texts.to_list())
    if not path.exists():
        _build(texts, settings, path)
    with np.load(path) as stored:
        return msgspec.json.decode(stored["vocabulary"].item(), type=Vocabulary), stored["table"]


def principal_components(
    table: NDArray[np.float32], width: int, whitening: float = 0.0
) -> NDArray[np.float32]:
    """The table's first components, scaled so that the mean entry has unit size.

    `whitening` evens out their sizes: from 0, not at all, to 1, wholly.
    """
    centred = table - table[1:].mean(axis=0)
    centred[0] = 0
    _, directions = np.linalg.eigh(centred.T @ centred)
    reduced = centred @ directions[:, ::-1][:, :width]
    reduced /= reduced.std(axis=0).clip(min=1e-6) ** whitening
    return np.asarray(reduced / reduced.std(), np.float32)


def _build(texts: pl.Series, settings: VocabularySettings, path: Path) -> None:
    from train.model.static_be import Bert, choose_contexts  # torch is needed only without a cache

    bert = Bert(settings.bert.name, settings.bert.revision)
    vocabulary = build_vocabulary(texts, bert.tokenizer.get_vocab(), settings)
    sentences = Tokenizer(vocabulary).encode(texts.to_list()).to_lists()
    contexts = choose_contexts(sentences, len(vocabulary.tokens), settings.contexts_per_token)
    table = bert.static_embeddings(vocabulary, contexts)
    with atomic_file(path) as file:
        np.savez(file, vocabulary=msgspec.json.encode(vocabulary), table=table)
