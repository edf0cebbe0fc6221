"""What a string is, whatever its field is called: prose, a name, or an id, a date or a link."""

import re
from collections.abc import Sequence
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
# Thai to Khmer, kana and Han put no spaces between words, so their letters are counted.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff0c"
UNSPACED_PROSE = f"[{_UNSPACED}]{{5}}"
# A pattern that some strings match, but no prose. It is quick on the usual ids and labels.
NO_PROSE = rf"\A(?:[^\s{_UNSPACED}]*+(?:\s++[^\s{_UNSPACED}]*+)?+|{_DATE})\Z"
# Under any name, a list of words with one of these is a sentence. Topics and labels have none.
FUNCTION_WORDS = frozenset(
    """is are was were have should must will would you we they them their she the these those this
    that all and not of with""".split()
)

_has_three_parts = re.compile(r"\s[^\s\0]++\s").search
_has_unspaced_prose = re.compile(UNSPACED_PROSE).search
_has_unspaced_sentence = re.compile(f"[{_UNSPACED}]{{12}}").search  # longer than a nickname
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


def may_hold_prose(value: str) -> bool:
    """True of all prose, and of no cells joined by NUL that have two words at most."""
    return _has_three_parts(value) is not None or _is_unspaced_prose(value)


def _is_unspaced_prose(value: str) -> bool:
    return not value.isascii() and _has_unspaced_prose(value) is not None


def is_prose(value: str) -> bool:
    return _is_unspaced_prose(value) or (
        _has_three_parts(value) is not None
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
        or _has_unspaced_sentence(value) is not None
        or (len(words) > PROSE_WORDS and value.isupper())
        or (len(words) >= PROSE_WORDS and any(map(str.islower, set(words) - _IN_NAMES)))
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
    values = label if isinstance(label, list) and label and isinstance(label[0], str) else [label]
    return [value for value in values if isinstance(value, str) and is_sentence(value)]


def sentence_of(tokens: list[object]) -> str | None:
    words = [token for token in tokens if isinstance(token, str)]
    if FUNCTION_WORDS.isdisjoint(words) or any(map(is_prose, words)):
        return None
    return " ".join(words)


def prose_among(values: list[str], joined: str = "") -> set[str]:
    """Quick where there is none, as in a column of ids. `joined`: by NUL, if that is at hand."""
    joined = joined or "\0".join(values)
    if (joined.isascii() and len(joined.split(maxsplit=1)) < 2) or not may_hold_prose(joined):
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
