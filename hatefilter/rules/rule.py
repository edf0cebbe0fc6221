"""One rule, as it travels in the scoring options, and whether it can match at all."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from hatefilter.records.paths import field_names, follow, listing, without_brackets

REASON_PREFIX = "rule:"


class Rule(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It has either `words` or a `pattern`."""

    name: str
    blocks: bool  # or else it allows
    words: tuple[str, ...] = ()
    pattern: str | None = None
    field: str | None = None

    @property
    def reason(self) -> str:
        return REASON_PREFIX + self.name


class FieldSearch:
    """Finds the rules whose field no record of a whole run has. Safe to share between threads."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = [rule for rule in rules if rule.field]
        self._missing = {without_brackets(rule.field or "") for rule in self._rules}
        self._other_fields: list[str] = []

    def note(self, fields: dict[str, Any]) -> None:
        for path in tuple(self._missing):
            if any(not isinstance(value, dict) for _, value in follow(fields, path)):
                self._missing.discard(path)
        if self._missing and not self._other_fields:
            self._other_fields = field_names([fields])

    def add(self, other: "FieldSearch") -> None:
        self._missing &= other._missing
        self._other_fields = self._other_fields or other._other_fields

    def problems(self) -> Iterator[str]:
        """One for each missing field; none if there were no records."""
        first_rules = {without_brackets(rule.field or ""): rule for rule in self._rules[::-1]}
        for path in sorted(self._missing) if self._other_fields else ():
            yield (
                f"rule {first_rules[path].name!r} names the field {path!r}, which no record has, "
                f"so it matched nothing. The nearest are {listing(self._other_fields, [path])}."
            )
