"""Messages on stderr. Whatever came from a file is shown as text, never run as a control code."""

import re
import sys
from contextlib import suppress

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def warn(message: str) -> None:
    with suppress(OSError):  # a broken stderr must not cost the data
        if sys.stderr:
            print("hatefilter:", printable(message).replace("\n", " "), file=sys.stderr, flush=True)
