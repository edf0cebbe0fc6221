"""Move finished files into their places, so that a crash at any point does no harm."""

import shutil
from itertools import count
from pathlib import Path

import msgspec

from hatefilter.scan.folder.state import Entry, OutputFolder
from hatefilter.streams.compression import codec_for_name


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


def publish_beside_earlier(folder: OutputFolder, entry: Entry, whole: Path) -> Path:
    """For an output that holds only new records, and so cannot stand in for the one before it."""
    target, earlier = folder.root / entry.output, folder.entries.get(entry.output)
    # After a power cut the entry may be older than the file, so the size must agree too.
    empty_bytes = earlier.output_bytes if earlier and earlier.is_empty else None
    if target.is_file() and target.stat().st_size != empty_bytes:
        shutil.copymode(target, whole)
        folder.record(Entry(entry.output, entry.source))
        target.replace(_free_name_beside(target))
    return publish_output(folder, entry, whole)


def publish_rejects(folder: OutputFolder, entry: Entry, whole: Path) -> None:
    target = folder.rejects_path(entry)
    target.parent.mkdir(parents=True, exist_ok=True)
    whole.replace(target)


def withdraw_rejects(folder: OutputFolder, entry: Entry) -> None:
    folder.rejects_path(entry).unlink(missing_ok=True)


def _free_name_beside(target: Path) -> Path:
    """`chat.jsonl.gz` gives `chat.earlier-1.jsonl.gz`, and then the next number."""
    ending = "".join(target.suffixes[-2 if codec_for_name(target) else -1 :])
    stem = target.name.removesuffix(ending)
    names = (target.with_name(f"{stem}.earlier-{number}{ending}") for number in count(1))
    return next(name for name in names if not name.exists())
