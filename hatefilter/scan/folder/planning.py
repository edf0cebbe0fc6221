"""Decide what a folder run does with an input: skip it, or where it goes and in what pieces."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from hatefilter.errors import InputError
from hatefilter.formats.registry import BY_NAME, format_implied_by, is_binary
from hatefilter.formats.source import Source
from hatefilter.scan.folder.pieces import Piece, split_at_line_ends
from hatefilter.scan.folder.runner import Runner
from hatefilter.scan.folder.state import Entry, OutputFolder, stamp_of
from hatefilter.scan.inputs import Input, identity
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.summary import InputReport
from hatefilter.streams.blocks import ByteRange
from hatefilter.streams.compression import codec_for_name


@dataclass(frozen=True)
class Plan:
    entry: Entry
    pieces: list[Piece]
    opened: Source


class Planner:
    def __init__(
        self,
        folder: OutputFolder,
        inputs: Sequence[Input],
        settings: ScanSettings,
        model_id: str,
        force: bool,
    ) -> None:
        self.settings, self.force = settings, force
        self._folder = folder
        self._digest = settings.digest(model_id)
        self._claimed: set[str] = set()
        self._input_files = {identity(item.path) for item in inputs if not item.ignored_because}
        self._earlier: dict[str, list[Entry]] = {}
        for entry in () if force else folder.entries.values():
            self._earlier.setdefault(entry.source, []).append(entry)

    def keep_current(self, item: Input) -> Entry | None:
        """The output of an earlier run, if it is still good. No other input may then take it."""
        for entry in [] if item.ignored_because else self._earlier.get(_source_of(item), []):
            is_in_place = PurePath(entry.output).parent == item.relative.parent
            if is_in_place and self._folder.is_current(entry, stamp_of(item.path), self._digest):
                self._claimed.add(entry.output)
                return entry
        return None

    def plan(self, item: Input, report: InputReport, runner: Runner) -> Plan | None:
        """None for an input that is ignored."""
        stamp = stamp_of(item.path)  # before reading, so that a file which grows is redone
        source = item.open(self.settings.reading, report, runner.read_here)
        if source is None:
            return None
        output = self._output_name(item.relative, source.format)
        entry = Entry(output.as_posix(), _source_of(item), stamp, self._digest)
        self._claim(entry)
        target, work = (self._folder.root / output).absolute(), self._folder.work.absolute()
        pieces = [
            Piece(item.path, os.path.abspath(item.path), source.format, target, work, byte_range)
            for byte_range in self._byte_ranges(source, output, runner.piece_bytes)
        ]
        return Plan(entry, pieces, source)

    def _output_name(self, name: PurePath, input_format: str) -> PurePath:
        written = self.settings.output_format(input_format)
        # Excel goes by the suffix, and would refuse a plain workbook that is named `.xlsm`.
        is_same_text = written == input_format and not is_binary(written)
        if is_same_text or written == format_implied_by(name):
            return name
        if codec_for_name(name):
            return name.with_name(f"{name.stem}.{written}{name.suffix}")
        return name.with_name(f"{name.name}.{written}")

    def _claim(self, entry: Entry) -> None:
        target, owner = self._folder.root / entry.output, self._folder.entries.get(entry.output)
        is_owned = (
            owner
            and owner.source != entry.source
            and os.path.exists(owner.source)
            and target.exists()
        )
        if entry.output in self._claimed or is_owned:
            raise InputError(
                f"its output {target} belongs to another input. Rename one of the two."
            )
        if identity(target) in self._input_files:
            raise InputError(
                f"its output {target} is itself an input. Choose another --output-dir."
            )
        self._claimed.add(entry.output)

    def _byte_ranges(
        self, source: Source, output: PurePath, size: int | None
    ) -> Sequence[ByteRange | None]:
        """Pieces must join by plain appending, and need no count of the records before them."""
        written = BY_NAME[self.settings.output_format(source.format)]
        joins = (
            written.splits_at_lines
            and not self.settings.scoring.source
            and not codec_for_name(output)
        )
        if size and joins and source.is_splittable and os.path.getsize(source.name) > size:
            return split_at_line_ends(source.name, size)
        return [None]


def _source_of(item: Input) -> str:
    """Only the folder is resolved: two links to one file are two inputs."""
    folder, name = os.path.split(item.path)
    return os.path.join(os.path.realpath(folder), name)
