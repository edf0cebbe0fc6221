"""Names to offer when the text field is not found."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, islice
from typing import Any

# A longer name may be a comment, as in a table without a header, and messages never quote those.
_QUOTABLE = re.compile(r"[\w.:#@$-]{1,80}(?: [\w.#-]{1,30})?")
_MOST_LISTED = 12
_SAMPLE_RECORDS = 20
_MOST_VALUES = 2000


def field_names(records: Iterable[dict[str, Any]]) -> list[str]:
    """The dotted names in the first few records, as `--text-field` takes them."""
    found = chain.from_iterable(_names(record, "") for record in islice(records, _SAMPLE_RECORDS))
    return list(dict.fromkeys(islice(found, _MOST_VALUES)))


def listing(names: Iterable[str], asked_for: Sequence[str] = ()) -> str:
    """Those most like a name in `asked_for` come first."""

    def likeness(name: str) -> float:
        spellings = {name.casefold(), name.casefold().rpartition(".")[2]}
        pairs = ((asked.casefold(), spelling) for asked in asked_for for spelling in spellings)
        return max((SequenceMatcher(None, *pair).ratio() for pair in pairs), default=0)

    shown = sorted(filter(_QUOTABLE.fullmatch, map(str.strip, names)), key=likeness, reverse=True)
    more = ", ..." if len(shown) > _MOST_LISTED else ""
    return ", ".join(map(repr, shown[:_MOST_LISTED])) + more


def _names(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            if _QUOTABLE.fullmatch(dotted := f"{name}.{key}" if name else key):
                yield from _names(inner, dotted)
    elif isinstance(value, list):
        for element in value:
            yield from _names(element, name)
    else:
        yield name
