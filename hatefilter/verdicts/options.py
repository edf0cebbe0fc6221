"""The options that change what is decided about a record, for every command that scores."""

import os
from contextlib import suppress
from numbers import Real
from typing import Self

import msgspec

from hatefilter.errors import UsageError
from hatefilter.rules.rule import Rule
from hatefilter.scoring.bundle import MODES as MODES
from hatefilter.scoring.bundle import Config
from hatefilter.scoring.outputs import HARMS, HATE


class ScoringOptions(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """They travel whole to a cluster's workers, and into an output folder's settings.

    So each must be hashable, and must by default leave the output as it is without it.
    """

    mode: str = "balanced"
    threshold: float | None = None
    exact: bool = False
    source: bool = False
    explain: bool = False
    recheck: bool = False
    harms: bool = False
    flag_on: tuple[tuple[str, float | None], ...] = ()  # harms; None takes the mode's threshold
    target: bool = False
    language: bool = False
    english_only: bool = False
    multilingual: bool = False  # reads the bundle's other languages, which `recheck` implies
    rules: tuple[Rule, ...] = ()
    has_rules_file: bool = False  # which adds its field even while it holds no rule

    def with_rules(self, path: str | os.PathLike[str] | None) -> Self:
        if path is None:
            return self
        from hatefilter.rules.file import read_rules  # it loads polars

        return msgspec.structs.replace(self, rules=read_rules(path), has_rules_file=True)

    def settled(self, config: Config) -> Self:
        """With all filled in that the bundle decides."""
        threshold = self.threshold
        if threshold is None:
            threshold = config.threshold(self.mode, self.recheck)
        flag_on = tuple(
            (harm, config.threshold(self.mode, harm=harm) if given is None else given)
            for harm, given in sorted(dict(self.flag_on).items())
        )
        exact = self.exact or config.needs_exact(threshold)
        wants_others = (self.multilingual or self.recheck) and not self.english_only
        return msgspec.structs.replace(
            self,
            threshold=threshold,
            exact=exact,
            flag_on=flag_on,
            multilingual=wants_others and bool(config.languages),
        )

    @property
    def settled_threshold(self) -> float:
        assert self.threshold is not None, "the options are not settled"
        return self.threshold

    @property
    def harm_thresholds(self) -> dict[str, float]:
        """Of the harms that flag."""
        settled = {harm: threshold for harm, threshold in self.flag_on if threshold is not None}
        assert len(settled) == len(self.flag_on), "the options are not settled"
        return settled

    @property
    def thresholds(self) -> dict[str, float]:
        """Of hate, and of the harms that flag."""
        return {HATE: self.settled_threshold, **self.harm_thresholds}

    @property
    def scored_harms(self) -> tuple[str, ...]:
        """A harm that flags is printed too, so that every flag has its score beside it."""
        return tuple(harm for harm in HARMS if self.harms or harm in dict(self.flag_on))

    @property
    def needs_harms_model(self) -> bool:
        return bool(self.scored_harms) or self.target

    @property
    def gives_reasons(self) -> bool:
        return bool(self.flag_on or self.rules) or self.has_rules_file


def is_share(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 1


def harm_to_flag(value: str) -> tuple[str, float | None]:
    """One value of `--flag-on`."""
    name, has_threshold, number = value.partition("=")
    harm = name.strip().lower()
    if harm not in HARMS:
        raise UsageError(
            f"--flag-on: unknown harm {name!r}. Choose from {', '.join(HARMS)}; "
            "repeat the option for several."
        )
    if not has_threshold:
        return harm, None
    with suppress(ValueError):
        if is_share(float(number)):
            return harm, float(number)
    raise UsageError(
        f"--flag-on {harm}: {number!r} is no threshold. Give a number from 0 to 1, "
        f"as in --flag-on {harm}=0.8."
    )
