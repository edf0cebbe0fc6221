"""One rule, as it travels in the scoring options."""

import msgspec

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
