"""A trained model on disk: what `train` leaves and `export` takes."""

from dataclasses import dataclass
from pathlib import Path

import keras
import msgspec

from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import (
    GATE_SHORT_SHARE,
    RECHECK_MODEL,
    RECHECK_TOKENIZER,
    Bundle,
    HarmsConfig,
    NormaliserSettings,
    OperatingPoint,
    RecheckConfig,
)
from hatefilter.text.vocabulary import Vocabulary
from train.recipe import NetworkSettings

PARITY_TEXTS = 1000
RECHECK_FILES = (RECHECK_MODEL, RECHECK_TOKENIZER)


class StudyNetwork(msgspec.Struct, frozen=True):
    name: str
    length: int


class Description(msgspec.Struct, frozen=True):
    network: NetworkSettings | None  # None for a network of the study
    vocabulary: Vocabulary
    modes: dict[str, OperatingPoint]
    gate_ceiling: float | None
    origin: str
    # Real comments of mixed lengths, on which the export is checked. They enter no bundle.
    parity_texts: list[str]
    study_network: StudyNetwork | None = None
    # A run folder that names no version is from before there was a second.
    normaliser_version: int = 1
    harms: HarmsConfig | None = None
    recheck: RecheckConfig | None = None
    gate_short_share: float = GATE_SHORT_SHARE

    @property
    def normaliser(self) -> NormaliserSettings:
        version = self.normaliser_version
        if study := self.study_network:
            return NormaliserSettings(version, study.length, study.length // 2, "paper")
        assert self.network
        return NormaliserSettings(version, self.network.window, self.network.stride)


@dataclass(frozen=True)
class TrainedModel:
    model: keras.Model
    gate: keras.Model | None
    description: Description
    harms: keras.Model | None = None
    recheck_files: tuple[bytes, bytes] | None = None

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.model.save(folder / "model.keras")
        if self.gate:
            self.gate.save(folder / "gate.keras")
        if self.harms:
            self.harms.save(folder / "harms.keras")
        for name, content in zip(RECHECK_FILES, self.recheck_files or (), strict=False):
            (folder / name).write_bytes(content)
        (folder / "trained.json").write_bytes(msgspec.json.encode(self.description))

    @classmethod
    def load(cls, folder: Path) -> "TrainedModel":
        import train.model.network  # these register their layers with Keras
        import train.study.recurrent  # noqa: F401

        try:
            description = msgspec.json.decode(
                (folder / "trained.json").read_bytes(), type=Description
            )
            has_gate = description.gate_ceiling is not None
            gate = keras.saving.load_model(folder / "gate.keras") if has_gate else None
            harms = keras.saving.load_model(folder / "harms.keras") if description.harms else None
            recheck = None
            if description.recheck:
                graph, tokenizer = ((folder / name).read_bytes() for name in RECHECK_FILES)
                recheck = graph, tokenizer
            model = keras.saving.load_model(folder / "model.keras")
            return cls(model, gate, description, harms, recheck)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"{folder}: no complete trained model here. "
                "Name the --run folder of `python -m train build`, or the --refit one of `study`."
            ) from error


def recheck_files(bundle: Bundle) -> tuple[bytes, bytes] | None:
    if not bundle.config.recheck:
        return None
    return bundle.read(RECHECK_MODEL), bundle.read(RECHECK_TOKENIZER)


def mixed_lengths(texts: list[str]) -> list[str]:
    """An even sample from the longest text down to the shortest."""
    return sorted(texts, key=len, reverse=True)[:: max(1, len(texts) // PARITY_TEXTS)]
