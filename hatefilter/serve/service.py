"""The loaded models, and what the routes need to know of a text from its verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from msgspec.structs import replace

from hatefilter.scoring.bundle import Bundle, Config
from hatefilter.scoring.language import ENGLISH
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.serve.categories import categories_of
from hatefilter.serve.curves import Curve, curved, curves_of
from hatefilter.serve.queue import RequestQueue
from hatefilter.verdicts import fields
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.points import SCALE, UNSCORED

# Rudeness and swearing flag only where the operator asks for it.
FLAGGING_HARMS = ("insult", "threat", "sexual")
BLOCKED = "blocked"
# In characters. A batch is what the next request may have to wait for.
BATCH_SIZE, RECHECK_BATCH_SIZE = 32_768, 4096
# Not English, so that the language model is loaded too.
_WARM_UP = ["Dieser Satz lädt alles, was eine erste Anfrage braucht."]


class Reading(msgspec.Struct, frozen=True):
    """Scores are by output. What has no text, such as `[deleted]`, scores 0.

    A harm that the text's language does not offer has no score.
    """

    scores: dict[str, float]
    curved: dict[str, float]  # on Perspective's scale
    reasons: frozenset[str]  # the outputs that flag it, and BLOCKED if a rule does
    language: str | None
    is_foreign: bool  # it holds a language that was not read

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
class TextReader:
    judge: Judge  # with `reading_options`
    curves: Mapping[str, Curve]
    also_flagging: Sequence[str] = ()

    @property
    def outputs(self) -> tuple[str, ...]:
        return (HATE, *self.judge.options.scored_harms)

    def read(self, texts: Sequence[str]) -> list[Reading]:
        verdicts, outputs = self.judge.judge_texts(texts), self.outputs
        # Where hate has no score either, there was nothing to read.
        lowest = np.where(verdicts.points[HATE] == UNSCORED, 0, UNSCORED)
        scores = {output: verdicts.points[output].clip(lowest) / SCALE for output in outputs}
        flagging = (HATE, *FLAGGING_HARMS, *self.also_flagging)
        flags = [
            (reason if reason in outputs else BLOCKED, mask)
            for reason, mask in verdicts.flagged_for.items()
            if reason in flagging or reason not in outputs
        ]
        languages = verdicts.values.get(fields.LANGUAGE, [None] * len(texts))
        return [
            Reading(
                own := {name: each.item(row) for name, each in scores.items() if each[row] >= 0},
                curved(own, self.curves),
                frozenset(reason for reason, mask in flags if mask[row]),
                language,
                bool(verdicts.foreign[row]),
            )
            for row, language in enumerate(languages)
        ]


class Service:
    def __init__(self, choice: ModelChoice, bundle: Bundle, options: ScoringOptions) -> None:
        """The options must be settled. Other languages are read even without the recheck."""
        options = replace(options, multilingual=True).settled(bundle.config)
        reading = reading_options(options, bundle.config)
        judge = choice.load(bundle, reading, choice.threads)
        if options.multilingual:
            judge.engine.transformer()  # a damaged one must stop the start, not a request
        curves = curves_of(bundle.config, options.recheck)
        reader = TextReader(judge, curves, [*options.harm_thresholds])
        reader.read(_WARM_UP)
        # Naming the language is half of the work for a lone comment.
        quick_judge = judge.with_options(replace(reading, language=False))
        quick_reader = TextReader(quick_judge, {}, reader.also_flagging)
        own_judge = judge.with_options(options)

        self.model_id = bundle.config.model_id
        self.categories = categories_of(reading.thresholds, reader.also_flagging)
        self.outputs, self.named_harms = reader.outputs, reader.also_flagging
        others = bundle.config.languages if options.multilingual else {}
        self.languages = {ENGLISH: self.outputs} | {
            name: (HATE, *each.harms) for name, each in others.items()
        }
        self.is_calibrated = bool(curves)
        threads, size = choice.threads, RECHECK_BATCH_SIZE if options.recheck else BATCH_SIZE
        self.analyze = RequestQueue(reader.read, threads, size)
        self.moderate = RequestQueue(quick_reader.read, threads, size)
        self.judge = RequestQueue(
            lambda texts: own_judge.judge_texts(texts).as_dicts(), threads, size
        )
