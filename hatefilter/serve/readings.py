"""What the borrowed protocols need to know of a text, taken from its verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from hatefilter.scoring.bundle import Config
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.serve.curves import Curve, curved
from hatefilter.verdicts import fields
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.points import SCALE

# Rudeness and swearing flag only where the operator asks for it.
FLAGGING_HARMS = ("insult", "threat", "sexual")
BLOCKED = "blocked"


class Reading(msgspec.Struct, frozen=True):
    """Scores are by output. What has no text, such as `[deleted]`, scores 0."""

    scores: dict[str, float]
    curved: dict[str, float]  # on Perspective's scale
    reasons: frozenset[str]  # the outputs that flag it, and BLOCKED if a rule does
    language: str | None
    is_foreign: bool

    @property
    def is_unread(self) -> bool:
        """As in a scan, a flag stands whatever the language: foreign padding is no escape."""
        return self.is_foreign and not self.reasons


def reading_options(options: ScoringOptions, config: Config) -> ScoringOptions:
    """The operator's settled options, with the language and all harms that the model has.

    Every harm is given a threshold, since the recheck reads a harm only from there up.
    """
    harms = {harm: None for harm in HARMS if options.mode in config.harm_modes(harm)}
    return msgspec.structs.replace(
        options,
        harms=config.harms is not None,
        flag_on=tuple((harms | dict(options.flag_on)).items()),
        language=True,
        target=False,
        explain=False,
    ).settled(config)


@dataclass(frozen=True)
class Reader:
    judge: Judge  # with `reading_options`
    curves: Mapping[str, Curve]
    also_flagging: Sequence[str] = ()

    @property
    def outputs(self) -> tuple[str, ...]:
        return (HATE, *self.judge.options.scored_harms)

    def read(self, texts: Sequence[str]) -> list[Reading]:
        verdicts, outputs = self.judge.judge_texts(texts), self.outputs
        scores = {output: verdicts.points[output].clip(0) / SCALE for output in outputs}
        flagging = (HATE, *FLAGGING_HARMS, *self.also_flagging)
        flags = [
            (reason if reason in outputs else BLOCKED, mask)
            for reason, mask in verdicts.flagged_for.items()
            if reason in flagging or reason not in outputs
        ]
        languages = verdicts.values.get(fields.LANGUAGE, [None] * len(texts))
        return [
            Reading(
                own := {output: scores[output].item(row) for output in outputs},
                curved(own, self.curves),
                frozenset(reason for reason, mask in flags if mask[row]),
                language,
                bool(verdicts.foreign[row]),
            )
            for row, language in enumerate(languages)
        ]
