"""Where an input's bytes come from, for the formats that seek in them or unpack them."""

import os
import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from io import FileIO
from typing import IO, Any

from hatefilter.errors import InputError
from hatefilter.streams.blocks import BLOCK_BYTES, Blocks
from hatefilter.streams.destination import writing

ARCHIVE_MEMBERS = 250_000
ARCHIVE_NESTING = 3
# Real exports unpack to at most some fifty times their size.
FREE_BYTES, EXPANSION = 256 * 1024 * 1024, 200
# The columns that Spark and Hive keep in the names of a file's folders alone, and their values.
Partition = tuple[tuple[str, str | None], ...]


class ContainerError(InputError):
    """Damage or a passed limit. It ends the whole input, and not just one member."""


@dataclass
class Allowance:
    """One for an input and all that lies within it, so that nesting multiplies nothing."""

    file_bytes: int = 0  # unknown for a pipe
    bytes_read: int = 0
    unpacked: int = 0
    members: int = 0

    def counted(self, blocks: Blocks) -> Blocks:
        """For the input's own bytes."""
        for block in blocks:
            self.bytes_read += len(block)
            yield block

    def expect_bytes(self, count: int) -> None:
        if self.unpacked + count > FREE_BYTES + EXPANSION * max(self.file_bytes, self.bytes_read):
            raise ContainerError(
                f"it unpacks to more than the limit of {FREE_BYTES >> 20} MB plus {EXPANSION} "
                "times its size. If you trust it, unpack or convert it first."
            )

    def spend_bytes(self, count: int) -> None:
        self.expect_bytes(count)
        self.unpacked += count

    def expect_members(self, count: int) -> None:
        if self.members + count > ARCHIVE_MEMBERS:
            raise ContainerError(
                f"it has more than the limit of {ARCHIVE_MEMBERS:,} members. "
                "Unpack it and scan the folder."
            )

    def spend_member(self) -> None:
        self.expect_members(1)
        self.members += 1

    def charged(self, blocks: Blocks) -> Blocks:
        """For what they unpack to."""
        for block in blocks:
            self.spend_bytes(len(block))
            yield block


@dataclass(frozen=True)
class Origin:
    path: str | None = None  # of a regular file that holds just these bytes
    on_bytes: Callable[[int], None] = lambda count: None
    allowance: Allowance = field(default_factory=Allowance)
    archives_around: int = 0
    partition: Partition = ()
    neighbours: Callable[[str], bytes] = lambda name: b""  # in an archive

    def start_of_neighbour(self, name: str) -> bytes:
        """The first block of that file in the same folder; empty if it cannot be had."""
        if self.path and os.path.isfile(path := os.path.join(os.path.dirname(self.path), name)):
            with suppress(OSError), open(path, "rb") as file:
                return file.read(BLOCK_BYTES)
        return self.neighbours(name)

    def of_a_member(self) -> "Origin":
        if self.archives_around >= ARCHIVE_NESTING:
            raise ContainerError(
                f"archives lie within archives past the limit of {ARCHIVE_NESTING} levels. "
                "Unpack the outer ones first."
            )
        return Origin(allowance=self.allowance, archives_around=self.archives_around + 1)

    @contextmanager
    def seekable(self, blocks: Blocks) -> Iterator[IO[bytes]]:
        """The file itself, or else `blocks` in a temporary file without a name."""
        if self.path:
            with _ReportingFile(self.path, self.on_bytes, self.allowance.bytes_read) as file:
                yield file
            return
        with temporary_file() as spool:
            with spooling():
                spool.writelines(self.allowance.charged(blocks))
                spool.seek(0)
            yield spool


class _ReportingFile(FileIO):
    """Moves the progress bar, though parts of the file are skipped and others read twice."""

    def __init__(self, path: str, on_bytes: Callable[[int], None], reported: int) -> None:
        super().__init__(path)
        self._on_bytes = on_bytes
        self._unreported = max(0, os.path.getsize(path) - reported)

    def read(self, size: int | None = -1) -> bytes:
        content = super().read(size)
        self._report(len(content))
        return content

    def close(self) -> None:
        self._report(self._unreported)
        super().close()

    def _report(self, count: int) -> None:
        if count := min(count, self._unreported):
            self._unreported -= count
            self._on_bytes(count)


class Spool:
    """Values that wait in a temporary file, in order."""

    def __init__(self, file: IO[bytes] | None = None) -> None:
        self._file = file or temporary_file()

    def add(self, value: object) -> None:
        with spooling():
            pickle.dump(value, self._file)

    def __iter__(self) -> Iterator[Any]:
        with spooling(), suppress(EOFError):
            self._file.seek(0)
            while True:
                yield pickle.load(self._file)

    def close(self) -> None:
        with spooling():
            self._file.close()


def temporary_file() -> IO[bytes]:
    with spooling():
        return tempfile.TemporaryFile()


def spooling() -> AbstractContextManager[None]:
    return writing(f"a temporary file in {tempfile.gettempdir()} (TMPDIR)")
