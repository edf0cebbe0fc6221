"""Codes for colour, style and the direction of text, which one client obeys and another shows."""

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

OVERRIDE = "\u202e"
_RIGHT_TO_LEFT = "\u202b\u2067"
_OPENERS = "\u202a\u202d\u2066\u2068" + _RIGHT_TO_LEFT + OVERRIDE
_CLOSERS = "\u202c\u2069"
_DIRECTION = re.compile(f"([{_OPENERS}{_CLOSERS}])")
_PARAGRAPH = re.compile("[^\n\r\x85\u2029]+")
# Accents stay behind their letter, and a flag's two halves in their order.
_GLYPH = re.compile("[\U0001f1e6-\U0001f1ff]{2}|.[\u0300-\u036f\ufe0f\u20e3]*")
_MIRRORED = str.maketrans("()[]{}<>", ")(][}{><")
_DEEPEST = 63  # Unicode's own limit, which keeps the time linear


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


def in_both_orders(text: str) -> str:
    """Many platforms strip the override, so paragraphs that it turns follow as they were typed."""
    typed = []

    def turned(paragraph: re.Match[str]) -> str:
        shown, plain = _reorder(paragraph[0]), _DIRECTION.sub("", paragraph[0])
        if shown != plain:
            typed.append(plain)
        return shown

    return "\n".join([_PARAGRAPH.sub(turned, text), *typed])


def _reorder(paragraph: str) -> str:
    stack: list[tuple[str, list[str]]] = [("", [])]

    def close() -> None:
        opener, units = stack.pop()
        stack[-1][1].append("".join(reversed(units) if opener == OVERRIDE else units))

    for piece in filter(None, _DIRECTION.split(paragraph)):
        opener, units = stack[-1]
        if piece in _CLOSERS:
            if opener:
                close()
        elif piece in _OPENERS:
            if len(stack) <= _DEEPEST:
                stack.append((piece, []))
        elif opener == OVERRIDE:
            units += _GLYPH.findall(piece.translate(_MIRRORED))
        else:
            units.append(piece)
    while len(stack) > 1:
        close()
    return "".join(stack[0][1])
