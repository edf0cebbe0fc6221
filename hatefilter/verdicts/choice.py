"""The model options that the commands share."""

import signal
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.cores import usable_cores

if TYPE_CHECKING:
    from hatefilter.scoring.engine import Engine


@dataclass(frozen=True)
class ModelChoice:
    folder: Path | None = None
    device: str = "auto"
    mode: str = "balanced"
    threshold: float | None = None
    exact: bool = False
    jobs: int | None = None

    @property
    def threads(self) -> int:
        return self.jobs or usable_cores()

    def resolve(self) -> tuple[Bundle, float, bool]:
        """The bundle, the threshold, and whether the gate must be skipped."""
        bundle = Bundle.open(self.folder)
        threshold = bundle.config.threshold(self.mode) if self.threshold is None else self.threshold
        return bundle, threshold, self.exact or bundle.config.needs_exact(threshold)

    def load(self, bundle: Bundle, exact: bool) -> "Engine":
        from hatefilter.scoring.engine import Engine  # slow to import, and `--help` needs none

        # Importing polars puts in a Ctrl-C handler that cannot wake a waiting thread.
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
        return Engine(bundle, self.device, exact)
