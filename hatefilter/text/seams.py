"""Markup between letters may lie inside a word or between two, so it leaves a seam."""

import re
from collections.abc import Callable

SEAM = "\ufdd0"  # a noncharacter, which Unicode keeps for internal use

_IDLE = re.compile(rf"{SEAM}(?!(?<=[^\W_]{SEAM})[^\W_])")
_WORD = re.compile(rf"(?:[^\W_]|[{SEAM}@$]|(?<=\w)'(?=\w))+")


def without_idle_seams(text: str) -> str:
    return _IDLE.sub("", re.sub(f"{SEAM}+", SEAM, text))


def close_or_part(chunk: str, repair: Callable[[str], str | None]) -> str:
    """Part a word at its seams only where it is unknown and all the pieces are known."""

    def read(word: re.Match[str]) -> str:
        pieces = word[0].split(SEAM)
        joined = "".join(pieces)
        apart = all((len(each) > 1 or each in ("a", "i")) and repair(each) for each in pieces)
        return " ".join(pieces) if apart and not repair(joined) else joined

    return _WORD.sub(read, chunk)
