"""Find the rules that can match nothing, because no record has their field."""

from collections.abc import Iterator, Sequence
from typing import Any

from hatefilter.records.paths import field_names, follow, listing, without_brackets
from hatefilter.rules.rule import Rule


class FieldSearch:
    """Over a whole run, since few records may have a field. Safe to share between threads."""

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
