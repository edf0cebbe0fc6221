"""The training loop: seeded, stopped early on dev, and resumable after each epoch."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from hatefilter.streams.atomic import atomic_file
from train.augment.examples import Examples
from train.model.batching import length_batches, pad
from train.progress import console, track
from train.recipe import FitSettings

PREDICTION_BATCH = 256
WARM_UP_SHARE = 0.03


def fit(
    model: keras.Model,
    examples_of_epoch: Callable[[int], Examples],
    dev_quality: Callable[[keras.Model], float],
    settings: FitSettings,
    checkpoint: Path,
    output_weights: Sequence[float] = (1.0,),
) -> None:
    """Leave `model` with the weights of the epoch whose `dev_quality` was highest."""
    tf.config.experimental.enable_op_determinism()
    examples = examples_of_epoch(0)
    steps = settings.epochs * -(-len(examples.targets) // settings.batch_size)
    _compile(model, settings, steps, output_weights)
    state = [*model.variables, *model.optimizer.variables]
    qualities, best = _restore(checkpoint, state) if checkpoint.exists() else ([], [])

    for epoch in range(len(qualities), settings.epochs):
        if qualities and epoch - 1 - int(np.argmax(qualities)) >= settings.patience:
            break
        examples = examples_of_epoch(epoch) if epoch else examples
        model.fit(_dataset(examples, settings.batch_size, epoch), shuffle=False, verbose=0)
        qualities.append(dev_quality(model))
        console.print(f"Epoch {epoch + 1} of {settings.epochs}: dev quality {qualities[-1]:.4f}")
        if qualities[-1] == max(qualities):
            best = model.get_weights()
        with atomic_file(checkpoint) as file:
            arrays = [*(variable.numpy() for variable in state), *best]
            np.savez(file, *arrays, qualities=json.dumps(qualities))
    model.set_weights(best)


def predict(model: keras.Model, sequences: Sequence[list[int]]) -> NDArray[np.float32]:
    """The logit of each sequence; from a model with several outputs, a row of them."""
    logits = np.zeros((len(sequences), model.output_shape[-1]), np.float32)
    for batch in length_batches(sequences, PREDICTION_BATCH):
        logits[batch] = model.predict_on_batch(pad(sequences, batch))
    return logits if logits.shape[1] > 1 else logits[:, 0]


def _compile(
    model: keras.Model, settings: FitSettings, steps: int, output_weights: Sequence[float]
) -> None:
    rate = keras.optimizers.schedules.CosineDecay(
        0.0,
        steps,
        0.02,
        warmup_target=settings.learning_rate,
        warmup_steps=int(WARM_UP_SHARE * steps),
    )
    optimiser = keras.optimizers.Adam(
        rate,
        epsilon=settings.epsilon,
        weight_decay=settings.offset_decay or None,
    )
    others = [weight for weight in model.trainable_variables if weight.name != "embeddings"]
    optimiser.exclude_from_weight_decay(others)

    def loss(targets: Any, logits: Any) -> Any:
        """A target that is NaN teaches nothing."""
        is_known = ~tf.math.is_nan(targets)
        losses = tf.nn.sigmoid_cross_entropy_with_logits(tf.where(is_known, targets, 0.0), logits)
        return tf.reduce_sum(tf.where(is_known, losses, 0.0) * output_weights, axis=-1)

    model.compile(optimiser, loss, jit_compile=False)
    optimiser.build(model.trainable_variables)


def _restore(checkpoint: Path, state: list[Any]) -> tuple[list[float], list[NDArray[Any]]]:
    with np.load(checkpoint) as stored:
        arrays = [stored[f"arr_{index}"] for index in range(len(stored.files) - 1)]
        qualities = json.loads(stored["qualities"].item())
    for variable, array in zip(state, arrays, strict=False):
        variable.assign(array)
    return qualities, arrays[len(state) :]


def _dataset(examples: Examples, batch_size: int, epoch: int) -> tf.data.Dataset:
    batches = length_batches(examples.sequences, batch_size, np.random.default_rng(epoch))
    targets = examples.targets.reshape(len(examples.targets), -1)

    def generate() -> Iterator[tuple[NDArray[Any], ...]]:
        for batch in track(batches, f"Epoch {epoch + 1}"):
            ids = pad(examples.sequences, batch)
            yield ids, targets[batch], examples.weights[batch]

    shapes = (((None, None), tf.int32), ((None, None), tf.float32), ((None,), tf.float32))
    dataset = tf.data.Dataset.from_generator(
        generate, output_signature=tuple(tf.TensorSpec(*shape) for shape in shapes)
    )
    return dataset.apply(tf.data.experimental.assert_cardinality(len(batches)))
