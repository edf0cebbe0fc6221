"""Labelled comments, cleaned as in the paper and numbered by a vocabulary of all their words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.errors import UsageError
from hatefilter.text.normalise import normalise, words_only
from hatefilter.text.parts import split_parts
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import Vocabulary
from train.study.choices import NORMALISER_VERSION

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Comments:
    texts: list[str]
    labels: NDArray[np.bool_]
    vocabulary: Vocabulary
    sequences: list[list[int]]

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "Comments":
        cleaned = words_only(normalise(rows["text"], NORMALISER_VERSION))
        counts = Counter(word for text in cleaned for word in split_parts(text))
        if not counts:
            raise UsageError("the comments hold no words. Check the text field.")
        vocabulary = Vocabulary([word for word, _ in counts.most_common()], pieces=[])
        texts = rows["text"].to_list()
        sequences = Tokenizer(vocabulary, "paper", NORMALISER_VERSION).encode(texts).to_lists()
        return cls(texts, rows["label"].to_numpy() == 1, vocabulary, sequences)
