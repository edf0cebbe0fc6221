"""Fit one network to keep, for `python -m export`."""

from itertools import islice

import numpy as np

from train.model.trained import Description, StudyNetwork, TrainedModel, mixed_lengths
from train.progress import console
from train.study.checkpoints import Checkpoint, train_until_settled
from train.study.choices import LENGTHS, NORMALISER_VERSION
from train.study.comments import Comments
from train.study.folds import inner_split
from train.study.keras_learner import KerasLearner
from train.study.tables import Sources, table_maker


def fit_final(
    network: str, embedding: str, comments: Comments, sources: Sources, epochs: int | None = None
) -> TrainedModel:
    """With `epochs`, on all rows. Otherwise a tenth is held out, and picks the checkpoint."""
    rows = np.arange(len(comments.labels))
    learner = KerasLearner(network, comments, table_maker(embedding, comments, sources)(rows))
    if epochs:
        for epoch in islice(learner.epochs(rows, sources.seed), epochs):
            console.print(f"Epoch {epoch} of {epochs}")
    else:
        rows, held_out = inner_split(rows, comments.labels, sources.seed)
        checkpoint = Checkpoint(held_out)
        for epoch in train_until_settled(
            learner, rows, [checkpoint], comments.labels, sources.seed
        ):
            console.print(f"Epoch {epoch}: loss {checkpoint.losses[-1]:.4f} on held-out rows")
        learner.restore(checkpoint.weights)
        epochs = checkpoint.epoch
    origin = (
        f"The `{network}` network of Rajput et al. on `{embedding}` embeddings, fitted to "
        f"{len(rows):,} labelled comments up to epoch {epochs}. Its error rates are unmeasured."
    )
    description = Description(
        network=None,
        vocabulary=comments.vocabulary,
        modes={},
        gate_ceiling=None,
        origin=origin,
        parity_texts=mixed_lengths(comments.texts),
        study_network=StudyNetwork(network, LENGTHS[network]),
        normaliser_version=NORMALISER_VERSION,
    )
    return TrainedModel(learner.model, None, description)
