"""Bring any text encoding to UTF-8."""

import codecs
import json

from hatefilter.errors import InputError
from hatefilter.streams.blocks import PAUSE, Blocks

_MARKED = ("utf-8-sig", "utf-16", "utf-32")
# UTF-32 needs its mark: without one, the zeros are more likely padding.
_READ_AS_UTF8 = ("utf-8-sig", "utf-32-le", "utf-32-be")
_WINDOWS_1252 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
_STRAY_BYTES = "hatefilter-windows-1252"


def _read_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _WINDOWS_1252[error.object[error.start]], error.start + 1


codecs.register_error(_STRAY_BYTES, _read_as_windows_1252)


def decode(content: bytes) -> str:
    """UTF-8, with stray bytes read as Windows-1252."""
    return content.decode("utf-8", _STRAY_BYTES)


def decode_each(lines: list[bytes]) -> list[str]:
    return [line.decode("utf-8", _STRAY_BYTES) for line in lines]


def is_utf8(head: bytes) -> bool:
    """Allows a character that is cut off at the end."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return True


def encoding_of(head: bytes, named: str | None) -> str:
    """A byte-order mark overrules the user, who may have named one encoding for many files."""
    found = json.detect_encoding(head)  # by the mark or the first character, so for any text
    if not named or found in _MARKED:
        return "utf-8" if found in _READ_AS_UTF8 else found
    name = codecs.lookup(named).name.removesuffix("-sig")
    return found if found in (f"{name}-le", f"{name}-be") else name


def to_utf8(blocks: Blocks, encoding: str, head: bytes) -> Blocks:
    """UTF-8 passes undecoded, so that a record can keep its own bytes."""
    if encoding != "utf-8":
        return _transcoded(blocks, encoding)
    return (
        _without_first(len(codecs.BOM_UTF8), blocks) if head.startswith(codecs.BOM_UTF8) else blocks
    )


def _without_first(count: int, blocks: Blocks) -> Blocks:
    for block in blocks:
        if not block or len(block) > count:
            yield block[count:]
        count = max(0, count - len(block))


def _transcoded(blocks: Blocks, encoding: str) -> Blocks:
    # Half an emoji is common in UTF-16; in other encodings an error means a wrong --encoding.
    decoder = codecs.getincrementaldecoder(encoding)(
        "replace" if encoding.startswith("utf") else "strict"
    )
    line = 1
    for block in blocks:
        try:
            text = decoder.decode(block)
        except UnicodeError as error:
            line += block.count(b"\n", 0, getattr(error, "start", 0))
            raise InputError(
                f"line {line} is not valid {encoding}. Name the right --encoding."
            ) from error
        line += text.count("\n")
        if text or block == PAUSE:
            yield text.encode("utf-8", "replace")
    if decoder.getstate()[0]:
        raise InputError(f"the {encoding} text is cut off inside a character. Get the whole file.")
