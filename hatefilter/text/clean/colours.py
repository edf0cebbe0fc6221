"""Colour and style codes, which one client obeys and another shows."""

import re
from collections.abc import Callable

# Patterns for polars.
_ANSI = r"(?:\x1b\[|\x{9b})"
_ESCAPED_ANSI = r"(?:\\e|\\x1[bB]|\\033|\\u001[bB]|\^\[|␛)\["  # as logs write it
COLOUR_CODE = "|".join(
    (
        r"\x03(?:[0-9]{1,2}(?:,[0-9]{1,2})?)?",  # IRC
        r"\x04[0-9a-fA-F]{6}(?:,[0-9a-fA-F]{6})?",
        rf"{_ANSI}[0-9;:?]*[0-9][a-zA-Z]|{_ESCAPED_ANSI}[0-9;]*[0-9]m|\x1b\(0",
        r"\x1b\]8;(?:id=[0-9a-fA-F.-]*)?;|\x1b\\",  # around a terminal link's address
        r"§(?:#[0-9a-fA-F]{6}|[0-9])",  # Minecraft
    )
)
# The letter that ends these codes may begin a word instead, so they become Minecraft's sign.
BEFORE_CODE_LETTER = rf"{_ANSI}[0-9;:?]*|{_ESCAPED_ANSI}[0-9;]*;|\x1b\("
SIGN = "§"
LONE_CODE = r"§[a-xA-HJ-X]\b"  # "I" is a word
MAY_HOLD_CODE = r"[\x03\x04\x1b\x9b§␛]|\\[ex0u]|\^\["
MAY_HOLD_ESCAPED_CODE = r"\[[0-9;]+m"

_CODE = re.compile("§[a-z]")
_WORD = re.compile(r"(?:[^\W_]|[§@$]|(?<=\w)'(?=\w))+")


def without_codes(chunk: str, repair: Callable[[str], str | None]) -> str:
    """The vocabulary tells "§cred" from "§red". Where it cannot, both readings count."""

    def read(match: re.Match[str]) -> str:
        word = match[0]
        if not _CODE.search(word):
            return word
        obeyed, shown = _CODE.sub("", word), word.replace(SIGN, " ").strip()
        joined = (obeyed, word.replace(SIGN, ""))
        known = [each for each in joined if repair(each) == each] or [*filter(repair, joined)]
        # Short scraps are known by chance.
        if all(len(each) > 2 and repair(each) for each in shown.split()):
            known.append(shown)
        return " ".join(dict.fromkeys(known or (obeyed, shown)))

    return _WORD.sub(read, chunk)
