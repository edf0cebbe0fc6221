"""Move finished files into their places, so that a crash at any point does no harm."""

import shutil
from pathlib import Path

import msgspec

from hatefilter.scan.folder.state import Entry, OutputFolder


def publish_output(folder: OutputFolder, entry: Entry, whole: Path) -> Path:
    target = folder.root / entry.output
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_file():
        shutil.copymode(target, whole)
        # A crash just after the rename must not leave the old entry vouching for the new file.
        folder.record(Entry(entry.output, entry.source))
    whole.replace(target)
    folder.record(msgspec.structs.replace(entry, output_bytes=target.stat().st_size))
    return target


def publish_rejects(folder: OutputFolder, entry: Entry, whole: Path) -> None:
    target = folder.rejects_path(entry)
    target.parent.mkdir(parents=True, exist_ok=True)
    whole.replace(target)


def withdraw_rejects(folder: OutputFolder, entry: Entry) -> None:
    folder.rejects_path(entry).unlink(missing_ok=True)
