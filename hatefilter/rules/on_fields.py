"""The rules that name a field: its value equals one of their words, or matches their pattern."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from hatefilter.records.paths import follow, without_brackets
from hatefilter.rules.rule import Rule
from hatefilter.rules.search import Search
from hatefilter.rules.wording import Wordings


class FieldRules:
    """Rules of one kind on one field. Safe to share between threads.

    They allow only what is exactly as written, or "Fern" and "f3rn" could pass for "fern".
    """

    def __init__(self, rules: Sequence[Rule], read: Callable[[Sequence[str]], Wordings]) -> None:
        self._path = without_brackets(rules[0].field or "")
        self._read, self._is_exact = read, not rules[0].blocks
        self._comparable = _exact if self._is_exact else _loose
        self._patterns = Search([rule for rule in rules if rule.pattern is not None])
        self._names: dict[str, list[str]] = {}
        for rule in rules:
            for word in rule.words:
                self._names.setdefault(self._comparable(word), []).append(rule.name)

    def matches(self, records: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, list[int]]]:
        """Rules' names with rows that they match. A name may come more than once."""
        rows: dict[str, list[int]] = {}
        for row, fields in enumerate(records):
            for value in self._values(fields):
                rows.setdefault(value, []).append(row)
        if not rows:
            return
        wordings, rows_of = self._read(list(rows)), list(rows.values())
        for value, owner in zip(wordings.texts.to_list(), wordings.owners.tolist(), strict=True):
            for name in self._names.get(self._comparable(value), ()):
                yield name, rows_of[owner]
        for hit in self._patterns.hits(wordings):
            for rule in hit.rules:
                owners = hit.rows
                if self._is_exact and rule.pattern:  # the search ignores letter case
                    written = wordings.texts.gather(owners)
                    owners = owners.compress(written.str.contains(rule.pattern).to_numpy())
                yield rule.name, [row for owner in owners.tolist() for row in rows_of[owner]]

    def _values(self, fields: Mapping[str, Any]) -> list[str]:
        """Each of a list's counts, as with roles or badges."""
        if isinstance(value := fields.get(self._path), str | int):
            return [str(value)]
        return [
            str(each)
            for _, value in follow(fields, self._path)
            for each in (value if isinstance(value, list) else [value])
            if isinstance(each, str | int | float)
        ]


def _exact(value: str) -> str:
    """But for a switch, which TOML, JSON and each spreadsheet spell in their own case."""
    return value.lower() if value.lower() in ("true", "false") else value


def _loose(value: str) -> str:
    return value.strip().lower()
