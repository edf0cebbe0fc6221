"""Judge a Keras model on held-out rows, in the windows that scanning uses."""

from collections.abc import Sequence

import keras
import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score

from hatefilter.metrics import auc
from hatefilter.text.sequences import cut_windows
from hatefilter.text.tokenizer import Tokenizer
from train.data.outputs import HATE
from train.model.fit import predict
from train.recipe import NetworkSettings


class DevSet:
    def __init__(
        self,
        rows: pl.DataFrame,
        tokenizer: Tokenizer,
        settings: NetworkSettings,
        outputs: Sequence[str] = (HATE,),
    ) -> None:
        self.rows = rows
        self._outputs = outputs
        encoded = tokenizer.encode(rows["text"].to_list())
        windows, self._firsts = cut_windows(encoded, settings.window, settings.stride)
        self.windows = windows.to_lists()

    def logits(self, model: keras.Model) -> NDArray[np.float32]:
        return np.maximum.reduceat(predict(model, self.windows), self._firsts)

    @property
    def is_hate(self) -> NDArray[np.bool_]:
        return (self.rows[HATE] > 0.5).to_numpy()

    def average_precision(self, model: keras.Model) -> float:
        return float(average_precision_score(self.is_hate, self.logits(model)))

    def quality(self, model: keras.Model) -> float:
        """The mean over the outputs whose rows have both labels."""
        logits = self.logits(model).reshape(len(self.rows), -1)
        qualities = (
            _quality(self.rows.select("corpus", label=pl.col(name) >= 0.5, logit=column))
            for name, column in zip(self._outputs, logits.T, strict=True)
        )
        return float(np.nanmean(list(qualities)))


def _quality(rows: pl.DataFrame) -> float:
    """The mean of the pooled AUC and the AUC within corpora, by their positive rows.

    The pooled AUC alone would reward telling the corpora apart.
    """
    rows = rows.drop_nulls("label")
    mixed = [part for part in rows.partition_by("corpus") if part["label"].n_unique() == 2]
    within = [auc(part["label"], part["logit"]) for part in mixed]
    sizes = [len(part.filter("label")) for part in mixed]
    pooled = auc(rows["label"], rows["logit"])
    return float(pooled + np.average(within, weights=sizes)) / 2 if mixed else pooled
