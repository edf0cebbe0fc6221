"""Move finished files into their places, so that neither they nor a crash lose anything."""

import shutil
from pathlib import Path

from msgspec.structs import replace

from hatefilter.errors import InputError
from hatefilter.scan.folder.state import Entry, OutputFolder, checksum_of
from hatefilter.streams.atomic import earlier_names, holds_more


def publish(
    folder: OutputFolder, entry: Entry, whole: Path, rejects: Path | None, force: bool
) -> Path:
    """What lay there before is kept beside it, with its rejects, unless the new stands in."""
    target, earlier = folder.root / entry.output, folder.entries.get(entry.output)
    target.parent.mkdir(parents=True, exist_ok=True)
    if not (earlier or force) and holds_more(target, whole):
        raise InputError(
            f"its output {target} is a file that no scan into this folder is known to have "
            "written. Move it, or give --force, which keeps it under another name."
        )
    is_outdated = is_empty = False
    if earlier and folder.is_as_written(earlier):
        is_outdated, is_empty = entry.stands_in_for(earlier), earlier.is_empty
    keeps_output = not (is_outdated or is_empty) and holds_more(target, whole)
    if target.is_file():
        shutil.copymode(target, whole)
    # After a crash just past the rename, the file must be known as ours, but not as current.
    folder.record(replace(earlier or entry, stamp=None))
    kept_as = _free_name(folder, target)
    _replace_rejects(folder, target, rejects, None if is_outdated else kept_as)
    if keeps_output:
        target.replace(kept_as)
    entry = replace(entry, output_bytes=whole.stat().st_size, checksum=checksum_of(whole))
    whole.replace(target)
    folder.record(entry)
    return target


def publish_rejects_alone(folder: OutputFolder, entry: Entry, rejects: Path) -> None:
    """For an input that failed, and so stands in for nothing."""
    target = folder.root / entry.output
    _replace_rejects(folder, target, rejects, _free_name(folder, target))


def _replace_rejects(
    folder: OutputFolder, output: Path, new: Path | None, kept_as: Path | None
) -> None:
    place = folder.rejects_of(output)
    if kept_as and holds_more(place, new):
        place.replace(folder.rejects_of(kept_as))
    if new:
        place.parent.mkdir(parents=True, exist_ok=True)
        new.replace(place)
    else:
        place.unlink(missing_ok=True)


def _free_name(folder: OutputFolder, target: Path) -> Path:
    return next(name for name in earlier_names(target) if not folder.rejects_of(name).exists())
