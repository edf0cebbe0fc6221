"""Put text under a right-to-left override in each order that a reader may see."""

import re

OVERRIDE = "\u202e"
_RIGHT_TO_LEFT = "\u202b\u2067"
_OPENERS = "\u202a\u202d\u2066\u2068" + _RIGHT_TO_LEFT + OVERRIDE
_CLOSERS = "\u202c\u2069"
_CONTROL = re.compile(f"([{_OPENERS}{_CLOSERS}])")
_PARAGRAPH = re.compile("[^\n\r\x85\u2029]+")
# Accents stay behind their letter, and a flag's two halves in their order.
_GLYPH = re.compile("[\U0001f1e6-\U0001f1ff]{2}|.[\u0300-\u036f\ufe0f\u20e3]*")
_MIRRORED = str.maketrans("()[]{}<>", ")(][}{><")
_DEEPEST = 63  # Unicode's own limit, which keeps the time linear


def in_both_orders(text: str) -> str:
    """Many platforms strip the override, so paragraphs that it turns follow as they were typed."""
    typed = []

    def turned(paragraph: re.Match[str]) -> str:
        shown, plain = _reorder(paragraph[0]), _CONTROL.sub("", paragraph[0])
        if shown != plain:
            typed.append(plain)
        return shown

    return "\n".join([_PARAGRAPH.sub(turned, text), *typed])


def _reorder(paragraph: str) -> str:
    stack: list[tuple[str, list[str]]] = [("", [])]

    def close() -> None:
        opener, units = stack.pop()
        stack[-1][1].append("".join(reversed(units) if opener == OVERRIDE else units))

    for piece in filter(None, _CONTROL.split(paragraph)):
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
