"""A model bundle: a folder of ONNX graphs and JSON, checked before it is used."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from hatefilter.errors import BundleError, UsageError
from hatefilter.text import NORMALISER_VERSION, Cleaning
from hatefilter.text.vocabulary import Vocabulary

FORMAT_VERSION = 4
BUNDLED_MODEL = Path(__file__).parent.parent / "model"
MODEL_VARIABLE = "HATEFILTER_MODEL"
CONFIG, VOCABULARY, MODEL, GATE, CARD = (
    "config.json",
    "vocab.json",
    "model.onnx",
    "gate.onnx",
    "MODEL_CARD.md",
)
HARMS_MODEL, RECHECK_MODEL, RECHECK_TOKENIZER = (
    "harms.onnx",
    "recheck.onnx",
    "recheck_tokenizer.json",
)
MODES = ("strict", "balanced", "sensitive")
THRESHOLD_WITHOUT_MODES = 0.5
GATE_SHORT_SHARE = 1 / 6  # for a bundle that names none
REMEDY = "Reinstall hatefilter, or export the model again"

Parsed = TypeVar("Parsed")
Positive = Annotated[int, msgspec.Meta(gt=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class NormaliserSettings(msgspec.Struct, frozen=True, omit_defaults=True):
    version: int
    window: Positive
    stride: Positive
    cleaning: Cleaning = "standard"


class OperatingPoint(msgspec.Struct, frozen=True):
    """A threshold, with the error rates that were measured for it on dev rows."""

    threshold: Share
    false_positive_rate: Share
    recall: Share


class HarmsConfig(msgspec.Struct, frozen=True):
    """`modes` is by harm, then by mode. A group is named from a score of `group_threshold` up."""

    modes: dict[str, dict[str, OperatingPoint]]
    group_threshold: Share


class LanguageConfig(msgspec.Struct, frozen=True):
    """Thresholds on the transformer's own probability: for hate, and by harm, then by mode."""

    modes: dict[str, OperatingPoint]
    harms: dict[str, dict[str, OperatingPoint]] = {}


class HarmRecheck(msgspec.Struct, frozen=True):
    """The transformer reads a harm from `floor` up, or from its threshold if that is lower.

    `offset` is added to the mixed log-odds, so that the harm's thresholds flag the same shares.
    """

    floor: Share = 1.0
    offset: float = 0.0


class RecheckConfig(msgspec.Struct, frozen=True):
    """The transformer reads what scores `floor` or more, and has `weight` of the log-odds.

    It reads a comment `whole`, or else by passages. In `languages` it scores alone.
    """

    floor: Share
    weight: Share
    modes: dict[str, OperatingPoint]
    whole: bool = False
    languages: dict[str, LanguageConfig] = {}
    harms: dict[str, HarmRecheck] = {}

    def of_harm(self, harm: str) -> HarmRecheck:
        return self.harms.get(harm, HarmRecheck())


class Config(msgspec.Struct, frozen=True):
    format_version: int
    model_id: str
    normaliser: NormaliserSettings
    checksums: dict[str, str]
    modes: dict[str, OperatingPoint] = {}
    # Only a window that the gate scores below this may keep that score and skip the BiLSTM.
    gate_ceiling: Share | None = None
    harms: HarmsConfig | None = None
    recheck: RecheckConfig | None = None
    # A short window must score below this share of the ceiling.
    gate_short_share: Share = GATE_SHORT_SHARE

    def threshold(self, mode: str, recheck: bool = False, harm: str | None = None) -> float:
        """For hate, or for `harm`, whose thresholds are the same with the recheck."""
        modes = self.hate_modes(recheck)
        if harm:
            modes = self.harm_modes(harm)
            if mode not in modes:
                raise UsageError(
                    f"This model has no {mode} threshold for {harm}. Give one with "
                    f"--flag-on {harm}=X, or with --threshold X beside --harm."
                )
        return modes[mode].threshold if mode in modes else THRESHOLD_WITHOUT_MODES

    def hate_modes(self, recheck: bool) -> dict[str, OperatingPoint]:
        return self.recheck.modes if recheck and self.recheck else self.modes

    def harm_modes(self, harm: str) -> dict[str, OperatingPoint]:
        return self.harms.modes.get(harm, {}) if self.harms else {}

    @property
    def languages(self) -> dict[str, LanguageConfig]:
        """Other than English."""
        return self.recheck.languages if self.recheck else {}

    @property
    def files(self) -> list[str]:
        """Those that have a checksum, and those that the other settings call for."""
        needed = [MODEL, VOCABULARY]
        needed += [GATE] * (self.gate_ceiling is not None)
        needed += [HARMS_MODEL] * (self.harms is not None)
        needed += [RECHECK_MODEL, RECHECK_TOKENIZER] * (self.recheck is not None)
        return sorted({*needed, *self.checksums})

    def needs_exact(self, threshold: float) -> bool:
        """Whether a score given by the gate could reach `threshold`."""
        return self.gate_ceiling is not None and threshold <= self.gate_ceiling


class _Header(msgspec.Struct):
    format_version: int


@dataclass(frozen=True)
class Bundle:
    folder: Path
    config: Config

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None = None) -> "Bundle":
        if folder is None:
            folder = os.environ.get(MODEL_VARIABLE) or BUNDLED_MODEL
        folder = Path(folder)
        path = folder / CONFIG
        if not os.path.isfile(path):
            raise BundleError(
                f"{folder}: no model bundle here; name the folder that holds {CONFIG}."
            )
        content = _read(path)
        _refuse_newer(
            path, "bundle format", _parse(path, content, _Header).format_version, FORMAT_VERSION
        )
        config = _parse(path, content, Config)
        _refuse_newer(path, "normaliser", config.normaliser.version, NORMALISER_VERSION)
        return cls(folder, config)

    def read(self, name: str) -> bytes:
        content = _read(self.folder / name)
        if name not in self.config.checksums:
            raise BundleError(f"{self.folder / name}: {CONFIG} has no checksum for it. {REMEDY}.")
        if checksum(content) != self.config.checksums[name]:
            raise BundleError(f"{self.folder / name}: damaged (wrong checksum). {REMEDY}.")
        return content

    def require(self, recheck: bool = False, harms: bool = False) -> None:
        remedy = "or leave out --model to use the bundled one"
        if recheck and not self.config.recheck:
            raise UsageError(
                f"{self.folder}: this model has no transformer. Leave out --recheck, {remedy}."
            )
        if harms and not self.config.harms:
            raise UsageError(
                f"{self.folder}: this model scores hate alone. Leave out the options for harms "
                f"and targets, {remedy}."
            )

    def vocabulary(self) -> Vocabulary:
        return _parse(self.folder / VOCABULARY, self.read(VOCABULARY), Vocabulary)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BundleError(f"{path}: {error.strerror}. {REMEDY}.") from error


def _parse(path: Path, content: bytes, kind: type[Parsed]) -> Parsed:
    try:
        return msgspec.json.decode(content, type=kind)
    except ValueError as error:
        raise BundleError(f"{path}: damaged ({error}). {REMEDY}.") from error


def _refuse_newer(path: Path, what: str, found: int, known: int) -> None:
    if found > known:
        raise BundleError(
            f"{path}: {what} version {found} is newer than this program's ({known}). "
            "Upgrade hatefilter."
        )
