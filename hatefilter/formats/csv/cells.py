"""Values as CSV cells."""

import re
from collections.abc import Iterator

from hatefilter.formats.json.raw import members, parse
from hatefilter.streams.encoding import decode

FORMULA_STARTS = frozenset("=+-@\t\r")
_PLAIN_NUMBER = re.compile(r"[+-](?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


def defuse(cell: str) -> str:
    """Strangers write these cells and spreadsheets open them, so none may run as a formula."""
    if cell[:1] not in FORMULA_STARTS or _PLAIN_NUMBER.fullmatch(cell):
        return cell
    is_mention = cell[0] == "@" and "(" not in cell and "|" not in cell
    return cell if is_mention else f"'{cell}"


def flatten(raw: bytes, prefix: str = "") -> Iterator[tuple[str, str]]:
    """A JSON object's fields: objects as dotted names, arrays as JSON, numbers digit for digit."""
    for member in members(raw):
        name, value = f"{prefix}{member.key}", raw[member.value_start : member.end]
        if value.startswith(b"{") and b":" in value:
            yield from flatten(value, f"{name}.")
        elif value.startswith(b'"'):
            yield name, parse(value)
        else:
            yield name, "" if value == b"null" else decode(value)
