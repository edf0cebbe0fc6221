"""The settings of a training run, read from a TOML file."""

from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import GATE_SHORT_SHARE

SHIPPED_RECIPE = Path(__file__).with_name("recipe.toml")
Loaded = TypeVar("Loaded")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A section of the recipe. A misspelt key is an error."""


class CorpusSettings(Settings, frozen=True):
    own_share: float = 0.0
    measure_only: bool = False


class Pretrained(Settings, frozen=True):
    name: str
    revision: str = "main"


class VocabularySettings(Settings, frozen=True):
    bert: Pretrained
    min_word_count: int
    min_piece_count: int
    contexts_per_token: int


class NetworkSettings(Settings, frozen=True):
    components: int
    embedding_width: int
    lstm_width: int
    window: int
    stride: int
    dropout: float = 0.0
    tune_table: bool = False
    attention: bool = False
    input_scale: float = 1.0
    whitening: float = 0.0


class FitSettings(Settings, frozen=True):
    epochs: int
    patience: int
    batch_size: int
    learning_rate: float
    epsilon: float = 1e-7
    offset_decay: float = 0.0  # weight decay of each token's offset; in a later stage, of its row


class Augmentation(Settings, frozen=True):
    written_sentences: int = 0
    identity_swaps: float = 0.0
    disguises: float = 0.0
    typos: float = 0.0
    padding: float = 0.0
    harmful_padding: float = 0.0
    asides: float = 0.0
    emoji: float = 0.0
    word_dropout: float = 0.0
    written_threats: int = 0
    compliments: int = 0
    easy_rows: float = 1.0
    written_rows: float = 1.0
    thinned_from: int = 0
    twins: int = 0
    topic_twins: int = 0
    topic_words: float = 0.0
    threat_sentences: int = 0
    written_weight: float = 1.0
    everyday_weight: float = 1.0
    objects_weight: float = 1.0


class Stage(Settings, frozen=True):
    fit: FitSettings
    augmentation: Augmentation = Augmentation()


class StudentSettings(Settings, frozen=True):
    network: NetworkSettings
    stages: Annotated[list[Stage], msgspec.Meta(min_length=1)]
    output_weights: dict[str, float] = {}  # in the loss, where they are not 1


class TeacherSettings(Settings, frozen=True):
    model: Pretrained
    batch_size: int
    max_tokens: int
    learning_rate: float
    rows: dict[str, int]
    scored: dict[str, int]
    share: float
    frozen_layers: int = 0
    augmentation: Augmentation = Augmentation()


class GateSettings(Settings, frozen=True):
    width: int
    flags_kept: float
    fit: FitSettings
    short_share: float = GATE_SHORT_SHARE


class RecheckStage(Settings, frozen=True):
    rows: dict[str, int]
    learning_rates: tuple[float, float]  # of the first step and the last
    translated: int = 0
    unlabelled_foreign: bool = False
    remaining: bool = False
    augmentation: Augmentation = Augmentation()


class RecheckSettings(Settings, frozen=True):
    model: Pretrained
    vocabulary: int
    max_tokens: int
    batch_tokens: int
    stages: Annotated[list[RecheckStage], msgspec.Meta(min_length=1)]
    share: float
    weight: float
    languages: list[str]
    frozen_layers: int = 0


class Recipe(Settings, frozen=True):
    seed: int
    vocabulary: VocabularySettings
    hate: StudentSettings
    heated_weight: float = 1.0
    kind_scale: float = 0.0  # 0 leaves the kinds of words out
    corpora: dict[str, CorpusSettings] = {}
    teacher: TeacherSettings | None = None
    gate: GateSettings | None = None
    harms: StudentSettings | None = None
    precision_corpus: str | None = None
    recheck: RecheckSettings | None = None


def load_recipe(path: Path) -> Recipe:
    return load_toml(path, Recipe)


def load_toml(path: Path, kind: type[Loaded]) -> Loaded:
    try:
        return msgspec.toml.decode(path.read_bytes(), type=kind)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{path}: {error}. The TOML files in train/ show what is valid."
        ) from error
