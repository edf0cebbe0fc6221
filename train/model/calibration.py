"""Make scores mean what they say on dev, and set each mode's threshold."""

import keras
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from hatefilter.metrics import threshold_for_false_positives
from hatefilter.scoring.bundle import OperatingPoint
from train.model.dev import DevSet
from train.model.fit import sigmoid

# The share of ordinary dev comments that each mode may flag.
FALSE_POSITIVE_RATES = {"strict": 0.001, "balanced": 0.005, "sensitive": 0.02}


def calibrate(model: keras.Model, dev: DevSet) -> dict[str, OperatingPoint]:
    """Fold Platt scaling into the model's last layer, and return the modes."""
    logits = dev.logits(model)
    scaling = LogisticRegression().fit(logits[:, None], dev.labels)
    slope, offset = scaling.coef_.item(), scaling.intercept_.item()
    kernel, bias = model.get_layer("logit").get_weights()
    model.get_layer("logit").set_weights([slope * kernel, slope * bias + offset])

    scores = sigmoid(slope * logits + offset).astype(float).round(4)
    ordinary = dev.rows["ordinary"].to_numpy()
    harmless = scores[ordinary if ordinary.any() else ~dev.labels]
    return {
        mode: operating_point(
            min(threshold_for_false_positives(harmless, rate), 1.0), harmless, scores[dev.labels]
        )
        for mode, rate in FALSE_POSITIVE_RATES.items()
    }


def operating_point(
    threshold: float, harmless: NDArray[np.float64], hateful: NDArray[np.float64]
) -> OperatingPoint:
    false_positive_rate, recall = (
        round(float((scores >= threshold).mean()), 4) for scores in (harmless, hateful)
    )
    return OperatingPoint(threshold, false_positive_rate, recall)
