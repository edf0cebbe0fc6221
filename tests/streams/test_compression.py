"""Compressed input, however it is joined, padded, damaged or delivered."""

import bz2
import gzip
import lzma
import zlib
from random import Random

import pytest

from hatefilter.errors import InputError
from hatefilter.streams.blocks import BLOCK_BYTES, PAUSE
from hatefilter.streams.compression import decompress, zstd

each_codec = pytest.mark.parametrize(
    "codec", [gzip, bz2, lzma, zstd], ids=["gz", "bz2", "xz", "zst"]
)


def unpacked(content, block=BLOCK_BYTES):
    return b"".join(decompress(content[at : at + block] for at in range(0, len(content), block))[1])


@each_codec
@pytest.mark.parametrize("padding", [0, 1, 4, 20_000])
@pytest.mark.parametrize("block", [7, BLOCK_BYTES])
def test_zeros_between_and_after_streams_cost_nothing(codec, padding, block):
    parts = [b"one\n", b"", Random(0).randbytes(20_000) + bytes(30), b"t\0w\0o\0"]
    content = b"".join(codec.compress(part) + bytes(padding) for part in parts)
    assert unpacked(content, block) == b"".join(parts)


@each_codec
@pytest.mark.parametrize("rest", ["junk", "cut", "cut and padded", "damaged"])
def test_a_bad_later_stream_is_never_passed_over(codec, rest):
    good = codec.compress(b"some words\n" * 50)
    bad = {
        "junk": b"not compressed at all",
        "cut": good[:-5],
        "cut and padded": good[:-12] + bytes(3),
        "damaged": b"?" + good[1:],
    }[rest]
    with pytest.raises(InputError, match=r"damaged|cut off"):
        unpacked(good + bad)


@each_codec
def test_blocks_stay_bounded(codec):
    _, blocks = decompress(iter([codec.compress(bytes(10 * BLOCK_BYTES))]))
    assert max(map(len, blocks)) < 2 * BLOCK_BYTES


@pytest.mark.parametrize(
    "codec", [None, gzip, bz2, lzma, zstd], ids=["flushed", "gz", "bz2", "xz", "zst"]
)
def test_a_live_stream_is_passed_on_before_more_is_awaited(codec):
    stream, seen = zlib.compressobj(wbits=31), []

    def live():
        for line in (b"one\n", b"two\n"):
            yield (
                codec.compress(line)
                if codec
                else stream.compress(line) + stream.flush(zlib.Z_SYNC_FLUSH)
            )
            yield PAUSE
            assert seen[-2:] == [line, PAUSE]
        if not codec:
            yield stream.flush()

    for block in decompress(live())[1]:
        seen.append(block)
    assert b"".join(seen) == b"one\ntwo\n"
