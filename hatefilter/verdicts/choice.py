"""Which model a command runs, and on what."""

import signal
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.cores import processes_that_fit, usable_cores
from hatefilter.verdicts.options import ScoringOptions

if TYPE_CHECKING:
    from hatefilter.verdicts.judge import Judge

DEVICES = ("auto", "cpu", "cuda")


@dataclass(frozen=True)
class ModelChoice:
    folder: Path | None = None
    device: str = "auto"
    jobs: int | None = None

    @property
    def threads(self) -> int:
        return self.jobs or usable_cores()

    @property
    def processes(self) -> int:
        return self.jobs or min(usable_cores(), processes_that_fit())

    def resolve(self, options: ScoringOptions) -> tuple[Bundle, ScoringOptions]:
        """The bundle, and the options as it settles them."""
        bundle = Bundle.open(self.folder)
        bundle.require(options.recheck, options.needs_harms_model)
        return bundle, options.settled(bundle.config)

    def load(self, bundle: Bundle, options: ScoringOptions, threads: int = 1) -> "Judge":
        """`threads` share one batch's foreign texts, for a caller that has few batches at once."""
        from hatefilter.verdicts.judge import Judge  # slow to import, and `--help` needs none

        # Importing polars puts in a Ctrl-C handler that cannot wake a waiting thread.
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
        return Judge(bundle, self.device, options, threads)
