"""What an output folder remembers between runs, in `.hatefilter/` beside the outputs."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import msgspec

from hatefilter.errors import HatefilterError
from hatefilter.formats.json.raw import parse, to_json
from hatefilter.streams.atomic import PARTIAL_SUFFIX, atomic_file
from hatefilter.streams.blocks import BLOCK_BYTES
from hatefilter.streams.destination import sync_content, writing

STATE_VERSION = 1


class Entry(msgspec.Struct, frozen=True):
    """One output, and what it was made from."""

    output: str  # relative to the output folder
    source: str  # the input's real path
    # Size and times of the input; None while the output is not known to match them.
    stamp: list[int] | None = None
    settings: str = ""  # a digest of the model and the settings
    output_bytes: int = 0
    is_empty: bool = False  # of records; a header or a compressor's frame may remain
    is_sifted: bool = False  # by --seen, so that it holds only some of the input's records
    checksum: int | None = None  # of the output; older state has none

    def stands_in_for(self, earlier: "Entry") -> bool:
        """Whether this output makes the earlier one, and its rejects, needless."""
        if self.is_sifted or self.source != earlier.source:
            return False
        return not earlier.is_sifted or self.stamp == earlier.stamp


def checksum_of(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


def stamp_of(path: str) -> list[int] | None:
    """The change time shows an edit even when the size and modification time were kept."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


class OutputFolder:
    """The state is a journal: a line is added as each file is done, and the last one counts."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.home = root / ".hatefilter"
        self.work = self.home / "work"
        self.entries: dict[str, Entry] = {}
        self._journal = self.home / "state.jsonl"

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.home / "lock", self.root)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Needs the lock. Clears what a killed run left, and leaves nothing itself."""
        with writing(self.root):
            self._load()
            for leftover in self.root.rglob(f".*{PARTIAL_SUFFIX}"):
                leftover.unlink()
            shutil.rmtree(self.work, ignore_errors=True)
            self.work.mkdir(exist_ok=True)
            self._compact()
            try:
                yield
            finally:
                shutil.rmtree(self.work, ignore_errors=True)
            self._compact()

    def rejects_of(self, output: Path) -> Path:
        return self.home / "rejects" / f"{output.relative_to(self.root)}.rejects.jsonl"

    def record(self, entry: Entry) -> None:
        self.entries[entry.output] = entry
        with writing(self._journal), self._journal.open("ab") as journal:
            journal.write(to_json(entry) + b"\n")

    def sync(self) -> None:
        sync_content(self._journal)

    def is_as_written(self, entry: Entry) -> bool:
        """False once somebody has edited or replaced the output."""
        output = self.root / entry.output
        is_whole = output.is_file() and output.stat().st_size == entry.output_bytes
        return is_whole and (entry.checksum is None or entry.checksum == checksum_of(output))

    def is_current(self, entry: Entry, stamp: list[int] | None, settings: str) -> bool:
        output = stamp_of(str(self.root / entry.output))
        is_intact = output is not None and output[0] == entry.output_bytes
        return (
            is_intact and stamp is not None and (entry.stamp, entry.settings) == (stamp, settings)
        )

    def _load(self) -> None:
        """A line that cannot be read, as one torn by a crash, only means that a file is redone."""
        lines = self._journal.read_bytes().splitlines() if self._journal.exists() else []
        for line in lines:
            with suppress(ValueError, TypeError, AttributeError):
                value = parse(line)
                if value.get("version", 0) > STATE_VERSION:
                    raise HatefilterError(
                        f"{self._journal}: written by a newer hatefilter. Upgrade, "
                        "or use another --output-dir."
                    )
                entry = msgspec.convert(value, Entry)
                self.entries[entry.output] = entry

    def _compact(self) -> None:
        kept = [
            entry for output, entry in sorted(self.entries.items()) if (self.root / output).exists()
        ]
        with atomic_file(self._journal) as journal:
            journal.writelines(
                to_json(line) + b"\n" for line in [{"version": STATE_VERSION}, *kept]
            )


@contextmanager
def locked(lock_file: Path, guarded: Path) -> Iterator[None]:
    """The kernel holds the lock, so it goes with its process however that ends."""
    from filelock import FileLock, Timeout  # slow to import, and most runs need no lock

    lock = FileLock(lock_file, blocking=False, fallback_to_soft=False, preserve_lock_file=True)
    with writing(guarded):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise HatefilterError(
                f"{guarded}: locked by another run that is still going. "
                "Try again when it has ended."
            ) from None
    try:
        yield
    finally:
        lock.release()
