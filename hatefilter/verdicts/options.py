"""The options that change what is decided about a record, for every command that scores."""

from typing import Self

import msgspec

from hatefilter.scoring.bundle import Config


class ScoringOptions(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """They travel whole to a cluster's workers, and into an output folder's settings.

    So each must be hashable, and must by default leave the output as it is without it.
    """

    mode: str = "balanced"
    threshold: float | None = None
    exact: bool = False
    source: bool = False
    explain: bool = False

    def settled(self, config: Config) -> Self:
        """With all filled in that the bundle decides."""
        threshold = config.threshold(self.mode) if self.threshold is None else self.threshold
        exact = self.exact or config.needs_exact(threshold)
        return msgspec.structs.replace(self, threshold=threshold, exact=exact)

    @property
    def settled_threshold(self) -> float:
        assert self.threshold is not None, "the options are not settled"
        return self.threshold
