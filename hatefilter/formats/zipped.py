"""A zip file's members as streams, within an allowance."""

import copy
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from hatefilter.errors import InputError
from hatefilter.formats.origin import Allowance, ContainerError
from hatefilter.streams.blocks import BLOCK_BYTES, Blocks
from hatefilter.streams.compression import BEYOND_MEMORY, decompress

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_IS_ENCRYPTED = 0x1
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_DIRECTORY_BYTES_A_MEMBER = 256
_LZMA_STEP = 4096  # zipfile unpacks all that it reads of LZMA at once
_END_ENTRIES, _END_DIRECTORY_BYTES, _END_DIRECTORY_START = 4, 5, 6


def open_zip(file: IO[bytes], allowance: Allowance) -> zipfile.ZipFile:
    with _naming_damage():
        # zipfile loads its whole directory, so the limit is checked on the record that closes it.
        if end := zipfile._EndRecData(file):  # type: ignore[attr-defined]
            by_size = end[_END_DIRECTORY_BYTES] // _DIRECTORY_BYTES_A_MEMBER
            allowance.expect_members(max(end[_END_ENTRIES], by_size))
        archive = zipfile.ZipFile(file)
        # zipfile lets a damaged entry swallow those after it. And in a file that is cut off just
        # after an inner zip, it reads that one and skips all before it.
        is_short = len(archive.infolist()) < end[_END_ENTRIES]
        if is_short or archive.start_dir != end[_END_DIRECTORY_START]:
            raise zipfile.BadZipFile
        return archive


def zip_members(archive: zipfile.ZipFile, allowance: Allowance) -> Iterator[tuple[str, Blocks]]:
    """A member is unpacked only if its blocks are read."""
    for info in archive.infolist():
        allowance.spend_member()
        if info.file_size or not info.filename.endswith(("/", "\\")):
            yield info.filename, member_blocks(archive, info, allowance)


def member_blocks(archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: Allowance) -> Blocks:
    if info.flag_bits & _IS_ENCRYPTED:
        raise InputError("it is encrypted. Unpack it with its password, and scan the files.")
    if info.compress_type not in _METHODS:
        raise InputError("it is packed by a rare method, such as Deflate64. Unpack it first.")
    allowance.expect_bytes(info.file_size)
    if info.compress_type == zipfile.ZIP_BZIP2:
        # A few bytes of it may stand for gigabytes, which zipfile would unpack in one step.
        packed = copy.copy(info)
        packed.compress_type, packed.file_size = zipfile.ZIP_STORED, info.compress_size
        del packed.CRC
        yield from allowance.charged(decompress(_unpacked(archive, packed))[1])
    else:
        yield from allowance.charged(_unpacked(archive, info))


def neighbours_in(archive: zipfile.ZipFile) -> Callable[[str], bytes]:
    def start_of(name: str) -> bytes:
        with suppress(KeyError, InputError):  # damage is reported when the member's turn comes
            return next(member_blocks(archive, archive.getinfo(name), Allowance()), b"")
        return b""

    return start_of


def _unpacked(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Blocks:
    step = _LZMA_STEP if info.compress_type == zipfile.ZIP_LZMA else BLOCK_BYTES
    with _naming_damage(), archive.open(info) as member:
        try:
            while block := member.read(step):
                yield block
        except MemoryError as error:
            raise InputError(f"it is {BEYOND_MEMORY}.") from error


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, NotImplementedError, OverflowError) as error:
        raise ContainerError(
            "the zip data is damaged or cut off (truncated). Get the whole file and scan again."
        ) from error
