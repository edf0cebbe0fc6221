"""What a string is, whatever its field is called: prose, or an id, a date or a link."""

import re
from itertools import islice

# Labels and people's names mostly have fewer.
PROSE_WORDS = 3
_FREE_TEXT_SHARE = 0.3
_LINK = r"(?:[a-z]{2,9}://|www\.)"
_DATE_WORD = (
    r"(?:jan|febr)uary|march|april|june|july|august|(?:septem|octo|novem|decem)ber"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun|yester|to)day|mon|tue|wed|thu|fri|sat|sun"
    r"|(?:second|minute|hour|day|week|month|year)s?|ago|about|an?|at|of|edited"
    r"|st|nd|rd|th|[ap]\.?m|[tz]|utc|gmt|[a-z][sd]t|ces?t|à|h|min|s"
)
_DATE = rf"(?i:(?:[\d\s.,:/()+-]++|(?:{_DATE_WORD})(?![a-z]))++)"
# A pattern that some strings match, but no prose. It is quick on the usual ids and labels.
NO_PROSE = rf"\A(?:\S*+(?:\s++\S*+)?+|{_DATE})\Z"

# True of all prose, and of no cells joined by NUL that have two words at most.
may_hold_prose = re.compile(r"\s[^\s\0]++\s").search
is_count = re.compile(r"\s*\d[\d,. ]*+[kKmM]?\s*").fullmatch
_is_date = re.compile(_DATE).fullmatch
_words_in = re.compile(rf"(?<!\S)(?!{_LINK})\S*?[^\W\d_]").finditer
_is_code = re.compile(
    rf"""{_LINK}\S*+ | true | false | null | none | nan
    | (?= (?:\D*+\d){{3}} | (?=\D*+\d) [^_:/-]*+[_:/-] ) [\w.:/-]++""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
).fullmatch
_LONGEST_NAME, _MOST_NAME_LETTERS = 5, 60  # the first in words
_ends_a_clause = re.compile(r"[!?。，！？؟।]|\w{4}\.\s*$").search
_IN_NAMES = frozenset("al bin da de del den der di do dos du e el la le of the van von y".split())


def is_prose(value: str) -> bool:
    return (
        may_hold_prose(value) is not None
        and not _is_date(value)
        and len(list(islice(_words_in(value), PROSE_WORDS))) == PROSE_WORDS
    )


def is_sentence(value: str) -> bool:
    """Prose that could not be a person's name."""
    if not is_prose(value):
        return False
    words = value.split(maxsplit=_LONGEST_NAME)
    return (
        len(words) > _LONGEST_NAME
        or (len(words) > PROSE_WORDS and value.isupper())
        or any(word.islower() and word not in _IN_NAMES for word in words)
    )


def is_name(value: str, in_any_case: bool) -> bool:
    """Of a person or a place. A script without capitals or spaces does not show that by itself."""
    if len(value) > _MOST_NAME_LETTERS or _ends_a_clause(value):
        return False
    words = [word for word in value.split() if word[0].isalpha()]
    if in_any_case:
        return len(words) <= _LONGEST_NAME
    capitals = [word[0].isupper() for word in words if word not in _IN_NAMES]
    return len(capitals) <= PROSE_WORDS and all(capitals)


def sentences_in(label: object) -> list[str]:
    """In a string, or a list of them, that stands where a name or a profile would."""
    is_listed = isinstance(label, list) and label and isinstance(label[0], str)
    values = label if is_listed and isinstance(label, list) else [label]
    return [value for value in values if isinstance(value, str) and is_sentence(value)]


def prose_among(values: list[str]) -> set[str]:
    """Quick where there is none, as in a column of ids."""
    joined = "\0".join(values)
    if len(joined.split(maxsplit=1)) < 2 or not may_hold_prose(joined):
        return set()
    return set(filter(is_prose, set(values)))


def is_free_text(cells: list[str]) -> bool:
    wordy = sum(is_prose(cell) and not is_json(cell) for cell in cells)
    return wordy > _FREE_TEXT_SHARE * len(cells)


def is_json(cell: str) -> bool:
    return cell.startswith(('{"', '[{"', '["')) and cell.endswith(("}", "]"))


def is_code(value: str) -> bool:
    """An id, a number, a date, a link or a truth value."""
    has_digit = any(map(value.__contains__, "0123456789"))
    return bool(_is_code(value.strip()) or (has_digit and _is_date(value)))
