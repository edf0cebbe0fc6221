"""Read back what a scan added to a record. The file may have been edited since."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hatefilter.errors import UsageError
from hatefilter.scoring.outputs import GROUPS, HARMS, HATE
from hatefilter.verdicts import fields
from hatefilter.verdicts.steps import STEPS, UNSCORED

UNSURE = "(unsure)"
_LONGEST_NAME = 40


@dataclass(frozen=True, slots=True)
class Scanned:
    step: int
    reason: str | None  # None where it was not flagged
    harm_steps: dict[str, int]  # read on flagged records alone
    # These hold UNSURE where the scan could not tell, and nothing where it was not asked.
    targets: tuple[str, ...]
    language: str | None

    @classmethod
    def of(cls, values: dict[str, Any], source: str, line: int) -> "Scanned":
        score = values.get(fields.SCORE.name, "missing")
        step = UNSCORED if score in (None, "") else _step_of(score)
        if step is None:
            raise UsageError(
                f"{source}: line {line} has no valid {fields.SCORE.name}. "
                "Run `hatefilter scan` first, and give its output."
            )
        language = _name(values.get(fields.LANGUAGE.name))
        if fields.LANGUAGE.name in values and step != UNSCORED:
            language = language or UNSURE
        if step == UNSCORED or str(values.get(fields.FLAG.name)).strip().lower() != "true":
            return cls(step, None, {}, (), language)
        harm_steps = {
            harm: harm_step
            for harm, field in fields.HARM_SCORES.items()
            if (harm_step := _step_of(values.get(field.name))) is not None
        }
        reason = _name(values.get(fields.REASON.name))
        reason = reason if reason in HARMS else HATE
        return cls(step, reason, harm_steps, _targets(values.get(fields.TARGET.name)), language)


def _step_of(score: object) -> int | None:
    with suppress(ValueError):
        if 0 <= (number := float(str(score).replace(",", "."))) <= 1:
            return round(number * STEPS)
    return None


def _name(value: object) -> str | None:
    return value.strip()[:_LONGEST_NAME] or None if isinstance(value, str) else None


def _targets(value: object) -> tuple[str, ...]:
    if isinstance(value, str):  # a CSV cell
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not isinstance(value, list):
        return ()
    return tuple(group for group in GROUPS if group in value) or (UNSURE,)
