"""gzip, bzip2, xz and zstd: told by content when reading, by suffix when writing."""

import bz2
import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any, BinaryIO

from hatefilter.errors import InputError
from hatefilter.streams.blocks import BLOCK_BYTES, PAUSE, Blocks, peek

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

REDDIT_WINDOW_LOG = 31  # 2 GiB, which decoders refuse by default
_MAGIC_BYTES = 10


class _GzipDecompressor:
    """zlib behind the interface that the other three share."""

    def __init__(self) -> None:
        self._zlib = zlib.decompressobj(16 + zlib.MAX_WBITS)
        self.needs_input, self.eof, self.unused_data = True, False, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        plain = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.needs_input = len(plain) < max_length
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        return plain


@dataclass(frozen=True)
class Codec:
    name: str
    suffixes: tuple[str, ...]
    magic: bytes
    decompressor: Callable[[], Any]
    writer: Callable[[BinaryIO], Any]


CODECS = (
    # No name or time in the header, so that equal records give equal bytes.
    Codec(
        "gzip",
        (".gz",),
        rb"\x1f\x8b",
        _GzipDecompressor,
        lambda file: gzip.GzipFile("", "wb", 4, file, 0),
    ),
    Codec(
        "bzip2",
        (".bz2",),
        rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
        bz2.BZ2Decompressor,
        lambda file: bz2.BZ2File(file, "wb"),
    ),
    Codec(
        "xz",
        (".xz",),
        rb"\xfd7zXZ\x00",
        lzma.LZMADecompressor,
        partial(lzma.LZMAFile, mode="wb", preset=2),
    ),
    Codec(
        "zstd",
        (".zst", ".zstd"),
        rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
        lambda: zstd.ZstdDecompressor(
            options={zstd.DecompressionParameter.window_log_max: REDDIT_WINDOW_LOG}
        ),
        lambda file: zstd.ZstdFile(
            file, "wb", options={zstd.CompressionParameter.checksum_flag: 1}
        ),
    ),
)


def codec_for_name(path: PurePath) -> Codec | None:
    return next((codec for codec in CODECS if path.suffix.lower() in codec.suffixes), None)


def format_suffix(path: PurePath) -> str:
    """The suffix before any compression suffix, in lower case."""
    return (path.with_suffix("") if codec_for_name(path) else path).suffix.lower()


def decompress(blocks: Blocks) -> tuple[Codec | None, Blocks]:
    head, _, blocks = peek(blocks, _MAGIC_BYTES, lambda head: b"\n" in head)
    codec = next((codec for codec in CODECS if re.match(codec.magic, head)), None)
    return codec, _decompressed(blocks, codec) if codec else blocks


def _decompressed(blocks: Blocks, codec: Codec) -> Blocks:
    """One stream or several joined, a bounded block at a time."""
    stream = None
    for block in blocks:
        if not block:
            yield PAUSE
        while block or (stream and not stream.needs_input):
            if stream is None:
                if not (block := block.lstrip(b"\0")):  # padding between or after streams
                    break
                stream = codec.decompressor()
            try:
                plain, block = stream.decompress(block, BLOCK_BYTES), b""
            except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
                raise InputError(
                    f"the {codec.name} data is damaged ({error}). Get the file again."
                ) from error
            if plain:
                yield plain
            if stream.eof:
                block, stream = stream.unused_data, None
    if stream:
        raise InputError(
            f"the {codec.name} data is cut off (truncated). Get the whole file and scan again."
        )
