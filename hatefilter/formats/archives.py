"""zip and tar archives, whose members are read as inputs of their own."""

import tarfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hatefilter.errors import InputError
from hatefilter.formats.format import Format, Reader
from hatefilter.formats.origin import Allowance, ContainerError
from hatefilter.formats.xlsx import XLSX
from hatefilter.formats.zipped import neighbours_in, open_zip, zip_members
from hatefilter.records.batch import Collector
from hatefilter.streams.blocks import BLOCK_BYTES, Blocks

_MOST_HEADER_BYTES = 1024 * 1024
_END_MARK = bytes(tarfile.BLOCKSIZE)


class _ZipReader(Reader):
    has_parts = True

    def read(self, blocks: Blocks, collector: Collector) -> None:
        origin = self.head.origin
        with origin.seekable(blocks) as file, open_zip(file, origin.allowance) as archive:
            if "xl/workbook.xml" in archive.namelist():  # with its parts in an unusual order
                file.seek(0)
                XLSX.reader(self.head).read(iter(lambda: file.read(BLOCK_BYTES), b""), collector)
            else:
                members = zip_members(archive, origin.allowance)
                self.head.read_members(members, self.head, collector, neighbours_in(archive))


class _TarReader(Reader):
    has_parts = True

    def read(self, blocks: Blocks, collector: Collector) -> None:
        members = tar_members(blocks, self.head.origin.allowance)
        self.head.read_members(members, self.head, collector, lambda name: b"")


class _ForwardFile:
    """The file that tarfile takes. Unlike its own streaming mode, this shows how the tar ended."""

    def __init__(self, blocks: Blocks) -> None:
        self._blocks = blocks
        self._held = memoryview(b"")
        self._position = 0
        self.stop: int | None = None  # tarfile holds a header whole, so it must end before this
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if size < 0 or (self.stop is not None and self._position + size > self.stop):
            raise tarfile.ReadError
        self.last_read = b"".join(self._pieces(size))
        return self.last_read

    def seek(self, position: int) -> None:
        if position < self._position:
            raise tarfile.ReadError
        deque(self._pieces(position - self._position), maxlen=0)

    def tell(self) -> int:
        return self._position

    def _pieces(self, size: int) -> Iterator[memoryview]:
        while size:
            if not self._held:
                if not (block := next(filter(None, self._blocks), None)):
                    return
                self._held = memoryview(block)
            piece, self._held = self._held[:size], self._held[size:]
            self._position += len(piece)
            size -= len(piece)
            yield piece


def tar_members(blocks: Blocks, allowance: Allowance) -> Iterator[tuple[str, Blocks]]:
    """Each member's blocks must be read, or left, before the next is asked for."""
    file: Any = _ForwardFile(allowance.charged(blocks))
    with _naming_damage():
        file.stop = _MOST_HEADER_BYTES
        archive: Any = tarfile.TarFile(fileobj=file, encoding="utf-8", errors="replace")
        while info := archive.next():
            archive.members.clear()
            allowance.spend_member()
            if allowance.file_bytes:  # a pipe earns its allowance as it is read
                allowance.expect_bytes(archive.offset - file.tell())
            file.stop = None
            if info.isreg():
                content = _unpacked(archive, info)
                yield info.name, allowance.charged(content) if info.issparse() else content
            elif not info.isdir():  # a link or a device is never followed
                yield info.name, iter(())
            file.stop = archive.offset + _MOST_HEADER_BYTES
        # tarfile takes a missing or damaged header for the end.
        file.stop = None
        if file.last_read != _END_MARK:
            raise tarfile.ReadError
        while rest := file.read(BLOCK_BYTES):
            if rest.strip(b"\0"):
                raise ContainerError("more data follows the tar archive's end. Unpack it first.")


def _unpacked(archive: tarfile.TarFile, info: tarfile.TarInfo) -> Blocks:
    with _naming_damage():
        member = archive.extractfile(info)
        while member and (block := member.read(BLOCK_BYTES)):
            yield block


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except InputError as error:  # in the compression around the tar
        raise ContainerError(str(error)) from error
    except (tarfile.TarError, ValueError, IndexError, OverflowError, RecursionError) as error:
        raise ContainerError(
            "the tar data is damaged or cut off (truncated). Get the whole file and scan again."
        ) from error


ZIP = Format(
    "zip",
    _ZipReader,
    magic=rb"PK\x03\x04(?!.{26}mimetype)|PK\x05\x06",  # OpenDocument opens with its `mimetype`
    suffixes=(".zip",),
)
TAR = Format("tar", _TarReader, magic=rb".{257}ustar(?:\x0000|  \x00)", suffixes=(".tar", ".tgz"))
