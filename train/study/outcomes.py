"""What each fold gave, kept on disk so that a study goes on where it stopped."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np

from hatefilter.metrics import Confusion
from hatefilter.scoring.bundle import THRESHOLD_WITHOUT_MODES
from hatefilter.streams.atomic import atomic_file


class Trial(msgspec.Struct, frozen=True):
    """One row of the results table."""

    network: str
    embedding: str
    protocol: str

    @property
    def pair(self) -> tuple[str, str]:
        return self.network, self.embedding

    @property
    def model(self) -> str:
        return " + ".join(dict.fromkeys(self.pair))

    def __str__(self) -> str:
        return f"{self.model}, {self.protocol}"


class Outcome(msgspec.Struct, frozen=True):
    trial: Trial
    fold: int
    # The checkpoint that was picked, and each epoch's loss and macro-F1 on the rows that picked it.
    epoch: int
    losses: list[float]
    f1s: list[float]
    labels: list[bool]
    scores: list[float]

    @property
    def counts(self) -> Confusion:
        return Confusion.of(self.labels, np.array(self.scores) >= THRESHOLD_WITHOUT_MODES)


class Outcomes:
    def __init__(self, run: Path, *inputs: object, stamp: Callable[[str], str]) -> None:
        """Outcomes are kept apart by `inputs` (rows, seed) and by their embedding's `stamp`."""
        self._stamp = stamp
        self.folder = run / hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()[:12]

    def load(self, trial: Trial, fold: int) -> Outcome | None:
        try:
            return msgspec.json.decode(self._path(trial, fold).read_bytes(), type=Outcome)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def finished(self, trial: Trial, folds: int) -> list[Outcome]:
        return [outcome for fold in range(1, folds + 1) if (outcome := self.load(trial, fold))]

    def save(self, outcome: Outcome) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with atomic_file(self._path(outcome.trial, outcome.fold)) as file:
            file.write(msgspec.json.encode(outcome))

    def _path(self, trial: Trial, fold: int) -> Path:
        embedding = trial.embedding + self._stamp(trial.embedding)
        return self.folder / f"{trial.network}.{embedding}.{trial.protocol}.{fold}.json"
