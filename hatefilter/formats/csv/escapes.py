"""Text that a program saved with backslash escapes."""

import codecs
import re

from hatefilter.streams.encoding import decode

_BYTES_LITERAL = re.compile(r"b(['\"])(.*)\1", re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:x[0-9a-fA-F]{2}|[nrt\\'\"])")
_LAYOUT = re.compile(r"\\[nrt]")


def readings(text: str) -> list[str]:
    """What to score for it. A backslash may well be meant, so it cannot hide a letter."""
    if "\\" not in text and text[:1] != "b":
        return [text]
    if literal := _BYTES_LITERAL.fullmatch(text):  # as Python prints bytes
        return [decode(_unescaped(literal[2]))]
    return [text, decode(_unescaped(text))] if _LAYOUT.search(text) else [text]


def escaped_among(texts: list[str | None]) -> list[int]:
    """The places of all whose readings may be more than the text itself."""
    return [at for at, text in enumerate(texts) if text and ("\\" in text or text[0] == "b")]


def _unescaped(text: str) -> bytes:
    return _ESCAPE.sub(
        lambda escape: codecs.decode(escape[0], "unicode_escape").encode("latin-1"),
        text.encode("utf-8", "replace"),
    )
