"""Turn the names on the command line into a list of inputs."""

import errno
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from urllib.parse import unquote

from hatefilter.errors import UsageError
from hatefilter.formats.detect.other_files import (
    has_json_twin,
    is_other_file,
    is_page,
    open_if_dump,
    refuse_page_of_talk,
)
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.origin import Partition
from hatefilter.formats.source import Source
from hatefilter.scan.summary import InputReport
from hatefilter.streams.blocks import STDIN, open_blocks

_PARTIAL_SUFFIXES = (
    ".part",
    ".partial",
    ".crdownload",
    ".download",
    ".filepart",
    ".tmp",
    ".temp",
    ".aria2",
    ".ytdl",
    "~",
)
_LOOP = "a loop of symbolic links"
_NO_DUMP = "not a comment dump"
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Input:
    path: str
    # Its place under --output-dir.
    relative: PurePath
    from_folder: bool = False
    ignored_because: str | None = None

    @property
    def size(self) -> int | None:
        """None for a pipe or a device."""
        try:
            status = os.stat(0 if self.path == STDIN else self.path)
        except OSError:  # it fails when opened
            return 0
        return status.st_size if stat.S_ISREG(status.st_mode) else None

    @property
    def is_live(self) -> bool:
        return not self.ignored_because and self.size is None

    @property
    def partition(self) -> Partition:
        """From folders such as `day=2026-03-01`, below the one that was named."""
        pairs = (folder.partition("=") for folder in self.relative.parent.parts)
        return tuple(
            (unquote(name), None if value == _NULL_PARTITION else unquote(value))
            for name, equals, value in pairs
            if name and equals
        )

    def open(
        self,
        options: ReadOptions,
        report: InputReport,
        on_bytes: Callable[[int], None] = lambda count: None,
        partition: Partition = (),
    ) -> Source | None:
        """None, with the reason in `report`, for the other things that a folder holds."""
        if self.ignored_because:
            path = Path(self.path)
            if self.ignored_because == _NO_DUMP and is_page(path) and not has_json_twin(path):
                blocks = open_blocks(self.path, lambda count: None)
                refuse_page_of_talk(path, blocks, is_in_folder=True)
            source = None
        else:
            open_source = partial(
                Source.of_file, self.path, self.path, options, on_bytes, partition
            )
            source = open_if_dump(self.relative, open_source) if self.from_folder else open_source()
        if source:
            report.format = source.format
        else:
            report.status, report.error = "ignored", self.ignored_because or _NO_DUMP
        return source


def list_inputs(names: Sequence[str], own_paths: Sequence[Path | int] = ()) -> list[Input]:
    """Folders are walked in a stable order. `own_paths` are what this run itself writes."""
    own = {identity(path) for path in own_paths} - {None}
    inputs: list[Input] = []
    for name in names:
        if name != STDIN and not os.path.exists(name):
            problem = _LOOP if _loops(name) else "no such file or folder"
            raise UsageError(f"{name}: {problem}. Check the path.")
        if name != STDIN and os.path.isdir(name):
            inputs += _walk(name, PurePath(), own)
        else:
            inputs.append(Input(name, PurePath(os.path.basename(name))))
    if names.count(STDIN) > 1:
        raise UsageError("stdin (-) can be read only once. Name it once.")
    return inputs


def total_bytes(inputs: Sequence[Input]) -> int | None:
    """None if a pipe is among them."""
    sizes = [item.size for item in inputs if not item.ignored_because]
    return None if None in sizes else sum(filter(None, sizes))


def refuse_overwriting(names: Sequence[str], targets: Sequence[Path | int]) -> None:
    """No target (a path or a descriptor) may be an input, or another target."""
    taken = {identity(0 if name == STDIN else name) for name in names}
    for target in targets:
        if (key := identity(target)) is not None and key in taken:
            shown = "stdout" if isinstance(target, int) else target
            raise UsageError(
                f"{shown}: this is also an input or another output. Write to a different file."
            )
        taken.add(key)


def refuse_output_among_inputs(names: Sequence[str], output: Path) -> None:
    """A file that is already in a scanned folder may be a dump, and must not be replaced."""
    folders = [Path(name).resolve() for name in names if name != STDIN and os.path.isdir(name)]
    if output.is_file() and any(output.resolve().is_relative_to(folder) for folder in folders):
        raise UsageError(
            f"{output}: this is also an input, since its folder is one. Write to a file outside it."
        )


def identity(file: str | Path | int) -> object:
    """Equal for two names of one file or folder, made or not yet; None for pipes and devices."""
    try:
        status = os.stat(file)
    except OSError:
        return None if isinstance(file, int) else os.path.realpath(file)
    return (
        (status.st_dev, status.st_ino)
        if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
        else None
    )


def _walk(folder: str, relative: PurePath, own: set[object]) -> Iterator[Input]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield Input(folder, relative, True)  # it fails when opened, and so gets reported
        return
    for entry in entries:
        reason = _reason_to_ignore(entry, own)
        if not reason and entry.is_dir():
            yield from _walk(entry.path, relative / entry.name, own)
        else:
            yield Input(entry.path, relative / entry.name, True, reason)


def _loops(path: str | os.DirEntry[str]) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return error.errno == errno.ELOOP
    return False


def _reason_to_ignore(entry: os.DirEntry[str], own: set[object]) -> str | None:
    name = PurePath(entry.name.lower())
    if identity(entry.path) in own:
        return "written by this run"
    if entry.name.startswith((".", "~$")):
        return "hidden"
    if name.name.endswith(_PARTIAL_SUFFIXES):
        return "a partial download or temporary file"
    if entry.is_symlink() and _loops(entry):
        return _LOOP
    if entry.is_dir():
        return "a link to a folder" if entry.is_symlink() else None
    if not entry.is_file():
        return "not a regular file"
    return _NO_DUMP if is_other_file(name) else None
