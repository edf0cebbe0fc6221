"""What the user may say about an input, in place of detection."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    text_fields: tuple[str, ...] = ()
    records_path: str | None = None
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
