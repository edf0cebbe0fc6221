"""Read back what a scan added to a record. The file may have been edited since."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from hatefilter.errors import UsageError
from hatefilter.records.results import ResultField
from hatefilter.rules.rule import REASON_PREFIX
from hatefilter.scoring.outputs import GROUPS, HARMS, HATE
from hatefilter.verdicts import fields
from hatefilter.verdicts.points import SCALE, UNSCORED

UNSURE = "(unsure)"
_LONGEST_NAME = 200
# As a scan writes them, and as a database or a spreadsheet may save them again.
_FLAGS = {
    **dict.fromkeys("true t 1 1.0 yes wahr vrai verdadero verdadeiro vero waar".split(), True),
    **dict.fromkeys("false f 0 0.0 no falsch faux falso onwaar none null".split(), False),
    "": False,
}


class Scanned(NamedTuple):
    points: int
    reason: str | None  # None where it was not flagged
    harm_points: dict[str, int]  # read on flagged records alone
    # These hold UNSURE where the scan could not tell, and nothing where it was not asked.
    targets: tuple[str, ...]
    language: str | None

    @classmethod
    def of(cls, values: dict[str, Any], source: str, line: int) -> "Scanned":
        score = values.get(fields.SCORE.name, "missing")
        points = UNSCORED if score in (None, "") else points_of(score)
        if points is None:
            raise _not_scanned(fields.SCORE, source, line)
        is_flagged = _FLAGS.get(str(values.get(fields.FLAG.name)).strip().lower())
        if is_flagged is None:
            raise _not_scanned(fields.FLAG, source, line)
        language = None
        if fields.LANGUAGE.name in values:
            language = _name(values[fields.LANGUAGE.name]) or (
                None if points == UNSCORED else UNSURE
            )
        if not is_flagged:
            return cls(points, None, {}, (), language)
        harm_points = {
            harm: found
            for harm, field in fields.HARM_SCORES.items()
            if (found := points_of(values.get(field.name))) is not None
        }
        reason = _name(values.get(fields.REASON.name)) or HATE
        reason = reason if reason in HARMS or is_rule(reason) else HATE
        return cls(points, reason, harm_points, _targets(values.get(fields.TARGET.name)), language)

    @property
    def urgency(self) -> int:
        """The score of what it was flagged for, else of hate. A rule leaves no doubt."""
        return (
            SCALE
            if is_rule(self.reason)
            else self.harm_points.get(self.reason or HATE, self.points)
        )


def is_rule(reason: str | None) -> bool:
    return reason is not None and reason.startswith(REASON_PREFIX)


def points_of(score: object) -> int | None:
    try:
        number = score if type(score) is float else float(str(score).replace(",", "."))
    except ValueError:
        return None
    return round(number * SCALE) if 0 <= number <= 1 else None


def _not_scanned(field: ResultField, source: str, line: int) -> UsageError:
    return UsageError(
        f"{source}: line {line} has no valid {field.name}. "
        "Run `hatefilter scan` first, and give its output."
    )


def _name(value: object) -> str | None:
    return value.strip()[:_LONGEST_NAME] or None if isinstance(value, str) else None


def _targets(value: object) -> tuple[str, ...]:
    if isinstance(value, str):  # a CSV cell
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not isinstance(value, list):
        return ()
    return tuple(group for group in GROUPS if group in value) or (UNSURE,)
