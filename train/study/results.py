"""From folds to figures: means, spreads, differences and the results file."""

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hatefilter.errors import UsageError
from hatefilter.streams.atomic import atomic_file
from train.study.choices import FOLDS
from train.study.outcomes import Outcome, Trial

# The paper's five. Its F1, precision and recall are macro averages.
METRICS = {
    "f1": "macro_f1",
    "accuracy": "accuracy",
    "precision": "macro_precision",
    "recall": "macro_recall",
    "specificity": "specificity",
}
COLUMNS = [*Trial.__struct_fields__, *METRICS, *(f"{metric}_sd" for metric in METRICS), "seed"]
T_95 = 2.262  # Student's t, for ten folds


@dataclass(frozen=True)
class Result:
    trial: Trial
    outcomes: list[Outcome]

    @property
    def is_complete(self) -> bool:
        return len(self.outcomes) == FOLDS

    @property
    def best_epoch_f1(self) -> float:
        """The mean of each fold's highest F1 on the rows that picked its checkpoint."""
        return 100 * float(np.mean([max(fold.f1s) for fold in self.outcomes]))

    def by_fold(self, metric: str) -> NDArray[np.float64]:
        """In percent."""
        return np.array([100 * getattr(fold.counts, METRICS[metric]) for fold in self.outcomes])

    def mean(self, metric: str) -> float:
        return float(self.by_fold(metric).mean())

    def spread(self, metric: str) -> float:
        """The standard deviation between folds."""
        return float(self.by_fold(metric).std(ddof=1)) if len(self.outcomes) > 1 else math.nan


def difference(first: Result, second: Result, metric: str) -> tuple[float, float]:
    """The mean of the fold-by-fold differences, and the half-width of its 95% interval.

    Folds share most of their training rows, so the variance is widened (Nadeau and Bengio, 2003).
    """
    differences = first.by_fold(metric) - second.by_fold(metric)
    variance = (1 / FOLDS + 1 / (FOLDS - 1)) * differences.var(ddof=1)
    return float(differences.mean()), T_95 * math.sqrt(variance)


def winner(results: Sequence[Result]) -> Result | None:
    """The best F1 on all folds; under `nested` where there is any, since `published` flatters."""
    return max(
        (result for result in results if result.is_complete),
        key=lambda result: (result.trial.protocol == "nested", result.mean("f1")),
        default=None,
    )


def read_results(path: Path) -> list[dict[str, str]]:
    if not path.exists():
        return []
    reader = csv.DictReader(io.StringIO(path.read_text("utf-8-sig", "replace")))
    if reader.fieldnames != COLUMNS:
        raise UsageError(f"{path}: line 1 is not the header of a study. Name another --results.")
    return list(reader)


def update_results(path: Path, results: Sequence[Result], seed: int) -> None:
    """Each result replaces the row of its trial. Other rows stay, so a part loses nothing."""
    rows = {
        Trial(row["network"], row["embedding"], row["protocol"]): [row[name] for name in COLUMNS]
        for row in read_results(path)
    }
    for result in results:
        trial = result.trial
        figures = (f"{of(metric):.2f}" for of in (result.mean, result.spread) for metric in METRICS)
        rows[trial] = [trial.network, trial.embedding, trial.protocol, *figures, str(seed)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows.values()])
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_file(path) as file:
        file.write(text.getvalue().encode())
