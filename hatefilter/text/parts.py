"""Split a run of non-space characters into words, marks and emoji."""

import re
from collections.abc import Callable

from hatefilter.text.clean.sentences import LONGEST_NAME, sentence_in

EMOJI = "[\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\u534d\u5350\U0001f000-\U0001faff]"

MARKS = ".,!?"

_LETTER = r"(?:[^\W_]|[\u0300-\u036f@$])"
# Symbols count as part of a word only inside it, where they may stand for letters.
_WORD = rf"#?{_LETTER}+(?:(?:['!|+]|\*{{1,3}}){_LETTER}+)*"
_NUMBER = r"\$?\d+(?:[.,:]\d+)+(?![^\W_])"
_ECHO = r"\(\(\(|\)\)\)"
_MARK_RUN = f'([{MARKS}"])[{MARKS}]*'
_PART = re.compile(f"({EMOJI}|{_ECHO}|{_NUMBER}|{_WORD})|{_MARK_RUN}")
_HANDLE = re.compile(
    r"(?<![\w@])/?u/[\w-]+|@\w*_\w*|(?<![\w.+-])[\w.+-]+@[\w-]+\.(?:com|org|net|edu)\b"
)

# For polars, which has no look-around for numbers and handles, and its own idea of a letter.
_PICTURES = "\u2764\U0001f300-\U0001f4b1\U0001f4b3-\U0001faff"  # none stands for a letter
HARD_TO_SPLIT = f"[^ -~{_PICTURES}]|[0-9][.,:][0-9]|@|u/"
EASY_PART = f"[{_PICTURES}]|{_ECHO}|{_WORD.replace(_LETTER, '[a-zA-Z0-9$]')}|{_MARK_RUN}"
RUN_OF_MARKS = f"^{_MARK_RUN}"


def split_parts(chunk: str) -> list[str]:
    """A run of marks counts as its first; brackets and Markdown signs are dropped."""
    return [word or mark for word, mark in _PART.findall(without_handles(chunk))]


def replace_words(chunk: str, change: Callable[[str], str]) -> str:
    """Change each word that `split_parts` finds, and keep what lies between."""
    return _PART.sub(lambda part: change(part[1]) if part[1] else part[0], without_handles(chunk))


def with_false_handles_read(chunk: str) -> str:
    """A sentence is no name, whatever sign stands before it."""

    def read(handle: re.Match[str]) -> str:
        name = handle[0].removeprefix("/").removeprefix("u/").lstrip("@").partition("@")[0]
        if len(name) <= LONGEST_NAME:
            return handle[0]
        # As one word, it is left to the vocabulary to part.
        return f" {sentence_in(name) or '@' + ''.join(filter(str.isalpha, name))} "

    return _HANDLE.sub(read, chunk) if "@" in chunk or "u/" in chunk else chunk


def without_handles(chunk: str) -> str:
    return _HANDLE.sub(" ", chunk) if "@" in chunk or "u/" in chunk else chunk
