"""Judge a Keras model on held-out rows, in the windows that scanning uses."""

import keras
import numpy as np
import polars as pl
from numpy.typing import NDArray

from hatefilter.metrics import auc
from hatefilter.scoring.windows import cut_windows
from hatefilter.text.tokenizer import Tokenizer
from train.model.fit import predict
from train.recipe import NetworkSettings


class DevSet:
    def __init__(self, rows: pl.DataFrame, tokenizer: Tokenizer, settings: NetworkSettings) -> None:
        self.rows = rows
        self.labels = rows["label"].to_numpy() == 1
        encoded = tokenizer.encode(rows["text"].to_list())
        windows, self._firsts = cut_windows(encoded, settings.window, settings.stride)
        self.windows = windows.to_lists()

    def logits(self, model: keras.Model) -> NDArray[np.float32]:
        return np.maximum.reduceat(predict(model, self.windows), self._firsts)

    def quality(self, model: keras.Model) -> float:
        """The mean of the pooled AUC and the AUC within corpora, by their hateful rows.

        The pooled AUC alone would reward telling the corpora apart.
        """
        logits = self.logits(model)
        corpora = self.rows["corpus"].to_numpy()
        groups = [corpora == name for name in np.unique(corpora)]
        mixed = [rows for rows in groups if 0 < self.labels[rows].mean() < 1]
        within = [auc(self.labels[rows], logits[rows]) for rows in mixed]
        sizes = [self.labels[rows].sum() for rows in mixed]
        pooled = auc(self.labels, logits)
        return float(pooled + np.average(within, weights=sizes)) / 2 if mixed else pooled
