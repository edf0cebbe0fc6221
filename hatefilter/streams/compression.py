"""gzip, bzip2, xz and zstd: told by content when reading, by suffix when writing."""

import bz2
import gzip
import lzma
import re
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase
from itertools import pairwise
from pathlib import PurePath
from typing import Any, BinaryIO, Final

from hatefilter.errors import InputError
from hatefilter.streams.blocks import BLOCK_BYTES, PAUSE, Blocks, peek

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

REDDIT_WINDOW_LOG = 31  # 2 GiB, which decoders refuse by default
# A header may ask for a window of gigabytes, rightly or through damage.
BEYOND_MEMORY = (
    "packed with a window that needs more memory than is free. Free some, or unpack it first"
)
_MAGIC_BYTES = 10
_MOST_CLOSING_ZEROS = 64  # that a stream itself may end with
STOP: Final = None  # reads, once, as the end of the file
# Fewer bytes than this may give no output, and leave a reader waiting for more.
_LEAD_BYTES = 16 * 1024
# gzip asks for its header's fields by size, and takes a short one for damage.
_FIELD_BYTES = 8


@dataclass(frozen=True)
class Codec:
    name: str
    suffixes: tuple[str, ...]
    magic: bytes
    reader: Callable[[Any], BufferedIOBase]
    writer: Callable[[BinaryIO], Any]
    skips_padding: bool = False  # whether its reader passes over zeros after a stream


CODECS = (
    # No name or time in the header, so that equal records give equal bytes.
    Codec(
        "gzip",
        (".gz",),
        rb"\x1f\x8b",
        lambda file: gzip.GzipFile(fileobj=file, mode="rb"),
        lambda file: gzip.GzipFile("", "wb", 4, file, 0),
        skips_padding=True,
    ),
    Codec(
        "bzip2",
        (".bz2",),
        rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
        bz2.BZ2File,
        lambda file: bz2.BZ2File(file, "wb"),
    ),
    Codec(
        "xz",
        (".xz",),
        rb"\xfd7zXZ\x00",
        lzma.LZMAFile,
        partial(lzma.LZMAFile, mode="wb", preset=2),
    ),
    Codec(
        "zstd",
        (".zst", ".zstd"),
        rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
        lambda file: zstd.ZstdFile(
            file, options={zstd.DecompressionParameter.window_log_max: REDDIT_WINDOW_LOG}
        ),
        lambda file: zstd.ZstdFile(
            file, "wb", options={zstd.CompressionParameter.checksum_flag: 1}
        ),
    ),
)
_BY_SUFFIX = {suffix: codec for codec in CODECS for suffix in codec.suffixes}


def codec_for_name(path: PurePath) -> Codec | None:
    return _BY_SUFFIX.get(path.suffix.lower())


def format_suffix(path: PurePath) -> str:
    """The suffix before any compression suffix, in lower case."""
    return (path.with_suffix("") if codec_for_name(path) else path).suffix.lower()


def decompress(blocks: Blocks) -> tuple[Codec | None, Blocks]:
    head, _, blocks = peek(blocks, _MAGIC_BYTES, lambda head: b"\n" in head)
    codec = next((codec for codec in CODECS if re.match(codec.magic, head)), None)
    return codec, _decompressed(blocks, codec) if codec else blocks


def _decompressed(blocks: Blocks, codec: Codec) -> Blocks:
    """In blocks as large as a plain file's. What came before any damage is still passed on."""
    feed = Feed(blocks if codec.skips_padding else _stopping_at_padding(blocks, codec))
    block, problem = b"", None
    try:
        for plain in _read_streams(feed, codec):
            block += plain
            is_pause = feed.runs_dry()
            if is_pause or len(block) >= BLOCK_BYTES:
                yield block
                block = b""
            if is_pause:
                yield PAUSE
    except EOFError:
        problem = "cut off (truncated). Get the whole file and scan again"
    except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, MemoryError) as error:
        lacks_memory = isinstance(error, MemoryError) or "not enough memory" in str(error)
        problem = BEYOND_MEMORY if lacks_memory else f"damaged ({error}). Get the file again"
    if block:
        yield block
    if problem:
        raise InputError(f"the {codec.name} data is {problem}.")


def _read_streams(feed: "Feed", codec: Codec) -> Blocks:
    while feed.skip_zeros():
        with codec.reader(feed) as reader:
            while True:
                try:
                    if not (plain := reader.read1(BLOCK_BYTES)):
                        break
                    yield plain
                except EOFError:
                    if feed.has_ended:
                        raise
        # The bzip2 and xz readers end without a word at a later stream that is damaged.
        if not feed.gave_nothing:
            raise OSError("what follows a stream is no stream")


def _stopping_at_padding(blocks: Blocks, codec: Codec) -> Iterator[bytes | None]:
    """Stop the reader wherever padding may begin: it ends if its stream has, and else reads on."""
    zeros = re.compile(
        rb"(?s)\x00(?<!\x00\x00)\x00*+(?=%b|.{0,%d}\Z)" % (codec.magic, _MAGIC_BYTES)
    )
    for block in blocks:
        stops = [
            at
            for run in zeros.finditer(block)
            for at in range(*run.span())[: _MOST_CLOSING_ZEROS + 1]
        ]
        for start, end in pairwise([0, *stops]):
            yield from (block[start:end], STOP) if start < end else (STOP,)
        yield block[stops[-1] :] if stops else block


class Feed:
    """A stream of blocks as the file that a library's reader takes.

    A reader cannot pass a pause on, so its caller asks `runs_dry` between reads.
    """

    def __init__(self, parts: Iterator[bytes | None]) -> None:
        self._parts = parts
        self._held: deque[memoryview | None] = deque()
        self._held_bytes = 0
        self._is_paused = False
        self.has_ended = False
        self.gave_nothing = False  # at the last read

    def read(self, size: int) -> bytes:
        while not self._held and self._pull():
            pass
        self.has_ended = not self._held
        part = self._take()
        self.gave_nothing = part is STOP
        if part is STOP:
            return b""
        if len(part) > size:
            self._put_back(part[size:])
        elif len(part) < size <= _FIELD_BYTES:
            return bytes(part) + self.read(size - len(part))
        return bytes(part[:size])

    def skip_zeros(self) -> bool:
        """Whether anything follows them."""
        while self._held or self._pull():
            if rest := bytes(self._take() or b"").lstrip(b"\0"):
                self._put_back(memoryview(rest))
                return True
        return False

    def runs_dry(self) -> bool:
        """Whether the source has paused, and the next read may have to wait for it."""
        while self._held_bytes < _LEAD_BYTES:
            if self._is_paused:
                return True
            if not self._pull():
                break
        return False

    def _take(self) -> memoryview | None:
        part = self._held.popleft() if self._held else STOP
        self._held_bytes -= len(part or b"")
        return part

    def _put_back(self, part: memoryview) -> None:
        self._held.appendleft(part)
        self._held_bytes += len(part)

    def _pull(self) -> bool:
        for part in self._parts:
            self._is_paused = part == b""
            if not self._is_paused:
                self._held.append(STOP if part is STOP else memoryview(part))
                self._held_bytes += len(part or b"")
            return True
        return False
