"""The settings of a training run, read from a TOML file."""

from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import GATE_SHORT_SHARE

SHIPPED_RECIPE = Path(__file__).with_name("recipe.toml")
Loaded = TypeVar("Loaded")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A section of the recipe. A misspelt key is an error."""


class CorpusSettings(Settings, frozen=True):
    weight: float = 1.0
    negative_weight: float = 1.0
    ordinary: bool = False
    teacher_negatives: float = 1.0  # the share of 0 rows that a teacher without lessons reads


class VocabularySettings(Settings, frozen=True):
    bert: str
    min_word_count: int
    min_piece_count: int
    contexts_per_token: int


class EverydaySettings(Settings, frozen=True):
    heated: list[str]
    unseen: list[str] = []
    repeats: int = 1


class Lesson(Settings, frozen=True):
    learning_rate: float
    rows: dict[str, int]
    longest: int = 10_000
    label_rounds: int = 1


class TeacherSettings(Settings, frozen=True):
    model: str
    batch_size: int
    max_tokens: int
    frozen_layers: int = 0
    exits: list[int] = []  # by default, the last layer alone
    lessons: list[Lesson] = []
    # Without lessons, it makes so many passes over all the corpora.
    epochs: int = 1
    learning_rate: float = 5e-5


class NetworkSettings(Settings, frozen=True):
    components: int
    embedding_width: int
    lstm_width: int
    window: int
    stride: int
    dropout: float = 0.0
    tune_table: bool = False
    attention: bool = False


class FitSettings(Settings, frozen=True):
    epochs: int
    patience: int
    batch_size: int
    learning_rate: float
    epsilon: float = 1e-7
    average_weights: bool = False
    teacher_share: float = 0.0
    components: int | None = None  # this and `dropout` are the network's by default
    dropout: float | None = None
    # How static BE enters the network, and how far the offsets of single tokens may stray from it.
    input_scale: float = 1.0
    whitening: float = 0.0
    offset_decay: float = 0.0


class Augmentation(Settings, frozen=True):
    written_sentences: int = 0
    identity_swaps: float = 0.0
    disguises: float = 0.0
    padding: float = 0.0
    emoji: float = 0.0
    word_dropout: float = 0.0
    written_threats: int = 0
    easy_rows: float = 1.0
    twins: int = 0


class GateSettings(Settings, frozen=True):
    width: int
    flags_kept: float
    fit: FitSettings
    short_share: float = GATE_SHORT_SHARE


class DraftSettings(Settings, frozen=True):
    fit: FitSettings
    longest: int
    rows: dict[str, int]
    label_rounds: int = 1
    augmentation: Augmentation | None = None  # by default, the hate network's


class TutoringSettings(Settings, frozen=True):
    longest: int
    variations: int
    statements: int
    share_of_read: float
    label_rounds: int = 1
    trusted: list[str] = []


class HarmsSettings(Settings, frozen=True):
    fit: FitSettings
    augmentation: Augmentation = Augmentation()
    threat_sentences: int = 0
    precision_corpus: str | None = None


class RecheckSettings(Settings, frozen=True):
    layers: int
    bits: Literal[4, 8, 32]
    tokens: int
    share: float
    weight: float


class Recipe(Settings, frozen=True):
    seed: int
    vocabulary: VocabularySettings
    network: NetworkSettings
    fit: FitSettings
    augmentation: Augmentation = Augmentation()
    corpora: dict[str, CorpusSettings] = {}
    everyday: EverydaySettings | None = None
    teacher: TeacherSettings | None = None
    draft: DraftSettings | None = None
    gate: GateSettings | None = None
    harms: HarmsSettings | None = None
    recheck: RecheckSettings | None = None
    tutoring: TutoringSettings | None = None

    def __post_init__(self) -> None:
        if self.recheck and not (self.teacher and self.recheck.layers in self.teacher.exits):
            raise ValueError("`recheck.layers` must be one of `teacher.exits`")
        if self.tutoring and not self.recheck:
            raise ValueError("`tutoring` needs a `recheck`, whose model is the tutor")


def load_recipe(path: Path) -> Recipe:
    return load_toml(path, Recipe)


def load_toml(path: Path, kind: type[Loaded]) -> Loaded:
    try:
        return msgspec.toml.decode(path.read_bytes(), type=kind)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{path}: {error}. The TOML files in train/ show what is valid."
        ) from error
