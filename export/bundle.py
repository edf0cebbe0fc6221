"""Write a bundle, but only one that scores as its Keras model does."""

from pathlib import Path

import keras
import msgspec
import numpy as np

from export.graph import bilstm_graph, plain_graph
from hatefilter.errors import HatefilterError
from hatefilter.scoring import bundle
from hatefilter.scoring.engine import BATCH_TOKENS, run_batches
from hatefilter.scoring.runtime import Session
from hatefilter.scoring.transformer import sigmoid
from hatefilter.streams.atomic import atomic_file
from hatefilter.text.sequences import cut_windows
from hatefilter.text.tokenizer import Sequences, Tokenizer
from train.model.fit import predict
from train.model.trained import RECHECK_FILES, Description, TrainedModel

TOLERANCE = 1e-4


def export_bundle(trained: TrainedModel, folder: Path) -> float:
    """Return the largest difference from Keras that the check found."""
    description = trained.description
    network, normaliser = description.network, description.normaliser
    graph = bilstm_graph(trained.model, network) if network else plain_graph(trained.model)
    files = {bundle.MODEL: graph.SerializeToString()}
    models = {bundle.MODEL: trained.model}
    if trained.gate:
        files[bundle.GATE] = plain_graph(trained.gate).SerializeToString()
        models[bundle.GATE] = trained.gate
    if trained.harms and network:
        files[bundle.HARMS_MODEL] = bilstm_graph(trained.harms, network).SerializeToString()
        models[bundle.HARMS_MODEL] = trained.harms

    tokenizer = Tokenizer(description.vocabulary, normaliser.cleaning, normaliser.version)
    encoded = tokenizer.encode(description.parity_texts)
    windows, _ = cut_windows(encoded, normaliser.window, normaliser.stride)
    difference = float(np.max([_difference(models[name], files[name], windows) for name in models]))
    if not difference <= TOLERANCE:  # NaN fails too
        raise HatefilterError(
            f"ONNX and Keras scores differ by {difference:.1e}, over the limit of {TOLERANCE:.0e}. "
            "Nothing was written. Install the versions in pyproject.toml and export again."
        )

    files |= zip(RECHECK_FILES, trained.recheck_files or (), strict=False)
    files[bundle.VOCABULARY] = _to_json(description.vocabulary, indent=1)
    config = _config(description, files)
    kind = "A BiLSTM on static BERT embeddings. " if network else ""
    card = f"# {config.model_id}\n\n{kind}{description.origin}\n"
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in {
        **files,
        bundle.CARD: card.encode(),
        bundle.CONFIG: _to_json(config),
    }.items():
        with atomic_file(folder / name) as file:
            file.write(content)
    return difference


def _difference(model: keras.Model, graph: bytes, windows: Sequences) -> float:
    rows = np.argsort(windows.lengths)
    exported = run_batches(Session(graph, "cpu"), windows, rows, BATCH_TOKENS["cpu"])
    return float(np.abs(exported - sigmoid(predict(model, windows.to_lists()))[rows]).max())


def _config(description: Description, files: dict[str, bytes]) -> bundle.Config:
    checksums = {name: bundle.checksum(content) for name, content in sorted(files.items())}
    name = description.study_network.name if description.study_network else "bilstm"
    return bundle.Config(
        format_version=bundle.FORMAT_VERSION,
        model_id=f"{name}-{bundle.checksum(_to_json(checksums))[:10]}",
        normaliser=description.normaliser,
        checksums=checksums,
        modes=description.modes,
        gate_ceiling=description.gate_ceiling,
        harms=description.harms,
        recheck=description.recheck,
        gate_short_share=description.gate_short_share,
    )


def _to_json(value: object, indent: int = 2) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=indent) + b"\n"
