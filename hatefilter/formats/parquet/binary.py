"""Binary values that are no plain text: how they are written, and what can be read in them."""

import base64
import re
from contextlib import suppress

from hatefilter.errors import InputError
from hatefilter.records import limits
from hatefilter.streams.blocks import peek
from hatefilter.streams.compression import decompress
from hatefilter.streams.encoding import decode

_CONTROLS = "\0-\x08\x0e-\x1f"
_has_controls = re.compile(f"[{_CONTROLS}]".encode()).search
_strings_in = re.compile(f"[^{_CONTROLS}\ufffd]{{8,}}").findall
# Stricter than prose, which an image's bytes would pass for here and there.
_has_words = re.compile(r"[^\W\d_]{2}(?:\W{0,2}\s[^\W\d_]{2,}+){2}").search


def written(value: bytes) -> str:
    return base64.b64encode(value).decode() if b"\0" in value else decode(value)


def legible(value: bytes) -> str:
    """The prose in it, be it compressed, padded, in UTF-16 or amid other data."""
    with suppress(InputError):
        value = peek(decompress(iter([value]))[1], limits.RECORD_BYTES, lambda start: False)[0]
    if not _has_controls(value):
        return decode(value)
    strings = _strings_in(value.replace(b"\0", b"").decode(errors="replace"))
    return "\n".join(filter(_has_words, strings))
