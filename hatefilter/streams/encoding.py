"""Bring any text encoding to UTF-8."""

import codecs

from hatefilter.errors import InputError
from hatefilter.streams.blocks import PAUSE, Blocks

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_WINDOWS_1252 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
_STRAY_BYTES = "hatefilter-windows-1252"


def _read_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _WINDOWS_1252[error.object[error.start]], error.start + 1


codecs.register_error(_STRAY_BYTES, _read_as_windows_1252)


def decode(content: bytes) -> str:
    """UTF-8, with stray bytes read as Windows-1252."""
    return content.decode("utf-8", _STRAY_BYTES)


def is_utf8(head: bytes) -> bool:
    """Allows a character that is cut off at the end."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return True


def detect_encoding(head: bytes, named: str | None) -> tuple[str, bytes]:
    """The encoding, and the byte-order mark that the input begins with, if any."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding, mark
    if named and (name := codecs.lookup(named).name) not in ("utf-16", "utf-8-sig"):
        return name, b""
    even, odd = head[:64:2], head[1:64:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > 0.7 * len(high) and low.count(0) < 0.2 * len(low):
            return encoding, b""
    return "utf-8", b""


def to_utf8(blocks: Blocks, encoding: str, mark: bytes) -> Blocks:
    blocks = _without_first(len(mark), blocks)
    return blocks if encoding == "utf-8" else _transcoded(blocks, encoding)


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
