"""What a table's cell holds: a number, a name or a sentence."""

import re
from collections.abc import Sequence
from itertools import islice

from hatefilter.records.prose import PROSE_WORDS

_NUMBER_OR_DATE = re.compile(r"\s*[-+]?\d[\d.,:/TZ+ -]*+(?:[AP]M ?)?(?:(?:UTC|GMT)[-+\d:]*)?\s*")
_WORD = re.compile(r"[^\W\d_]{2}\S*")
# A heading has no subject and no finite verb; most sentences have one of these.
_CLAUSE = re.compile(
    r"\b(?:i|you|we|they|them|he|she|is|are|was|were|should|must|will|would|don.t)\b", re.IGNORECASE
)
_ORDER = re.compile(
    r"""(?:^|[,.:?)]\s) (?:(?:please|kindly|briefly),?\s)*
    (?: (?:tell|let|give)\sus | describe | explain | suggest | specify | elaborate | provide
      | (?:share|enter|rate|list|write|type|add|leave|give)\s(?:your|any) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NOTES = re.compile(
    r"about|cover|help|info(rmation)?|instructions|key|legend|notes?|read ?me|summary", re.I
)
_NUMBERS_SHARE = 0.8
_MOST_HEADING_WORDS = 12


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def is_number(cell: str) -> bool:
    """Or a date."""
    return _NUMBER_OR_DATE.fullmatch(cell) is not None


def has_clause(cell: str) -> bool:
    return _CLAUSE.search(cell) is not None


def is_full_sentence(cell: str) -> bool:
    words = len(list(islice(_WORD.finditer(cell), _MOST_HEADING_WORDS + 1)))
    is_said = cell.rstrip(" \"'”)").endswith((".", "!", "?")) or has_clause(cell)
    return words > _MOST_HEADING_WORDS or (words >= PROSE_WORDS and is_said)


def is_prompt(cell: str) -> bool:
    """A form's question, or its order to write something."""
    return cell.endswith(("?", ":")) or _ORDER.search(cell) is not None


def names_notes(title: str) -> bool:
    """That of a sheet or a file."""
    return _NOTES.fullmatch(title.strip()) is not None


def filled_cells(rows: Sequence[list[str]], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column].strip()]


def are_numbers(cells: Sequence[str]) -> bool:
    return sum(map(is_number, cells)) > _NUMBERS_SHARE * len(cells)
