"""What is stored of a record: a stamp of how it was last judged, and the verdict that came out."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from typing import Any

from hatefilter.formats.json.raw import to_json
from hatefilter.records.paths import follow, without_brackets
from hatefilter.rules.rule import Rule

STAMP_BYTES = VERDICT_BYTES = 6
NOT_DELIVERED = bytes(VERDICT_BYTES)


class Stamper:
    """While a record's stamp is the same, so is its verdict, and it need not be scored."""

    def __init__(self, settings: str, rules: Sequence[Rule]) -> None:
        self._settings = settings
        self._paths = sorted({without_brackets(rule.field) for rule in rules if rule.field})
        self._plain = _short_hash(settings.encode())

    def of(self, fields: dict[str, Any]) -> bytes:
        """A field that a rule reads, such as a count of reports, may change in a later export."""
        if not self._paths:
            return self._plain
        values = [[value for _, value in follow(fields, path)] for path in self._paths]
        return _short_hash(to_json([self._settings, values]))


@cache
def verdict_code(verdict: str) -> bytes:
    """For "clean", "unscored" or a flag's reason. A score alone is no other verdict."""
    return _short_hash(verdict.encode())


def _short_hash(content: bytes) -> bytes:
    return blake2b(content, digest_size=STAMP_BYTES).digest()
