"""Everything that decides what a scan writes."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import PurePath

from hatefilter import __version__
from hatefilter.formats.format import Printer, Writer
from hatefilter.formats.json.raw import to_json
from hatefilter.formats.options import ReadOptions, WriteOptions
from hatefilter.formats.registry import BY_NAME, is_binary, written_as
from hatefilter.formats.source import Source
from hatefilter.streams.compression import format_suffix
from hatefilter.streams.destination import Write
from hatefilter.verdicts.fields import outdated_by_a_rescan, result_fields
from hatefilter.verdicts.options import ScoringOptions


@dataclass(frozen=True)
class ScanSettings:
    reading: ReadOptions
    scoring: ScoringOptions  # settled
    only: tuple[str, ...] = ()
    to: str | None = None
    raw_cells: bool = False
    bom: bool = False
    own_fields: tuple[str, ...] = ()
    to_stdout: bool = False
    seen: tuple[str, str | None] | None = None  # what tells the file from others, and the id field

    def digest(self, model_id: str) -> str:
        """By it a rerun knows that an output, or a seen record's verdict, is still good."""
        deciding = [__version__, model_id, replace(self, to_stdout=False)]
        return hashlib.sha256(to_json(deciding)).hexdigest()[:16]

    def output_format(self, input_format: str) -> str:
        return self.to or written_as(input_format, self.to_stdout)

    def writer(
        self, write: Write, input_format: str, target: PurePath | None, several: bool = False
    ) -> Writer:
        """`several`: other inputs follow, which under `--to` may be in any format."""
        written = BY_NAME[self.output_format(input_format)]
        assert written.writer
        return written.writer(write, self.write_options(input_format, target, several))

    def write_options(
        self, input_format: str, target: PurePath | None = None, several: bool = False
    ) -> WriteOptions:
        return WriteOptions(
            result_fields(self.scoring),
            suffix=format_suffix(target) if target else "",
            converts=self._converts(input_format, several),
            input_format=input_format,
            raw_cells=self.raw_cells,
            bom=self.bom,
            own_fields=self.own_fields,
            outdated=outdated_by_a_rescan(),
        )

    def printer(
        self, source: Source, first: Source, target: PurePath | None, several: bool = False
    ) -> Printer | None:
        """The one that the writer will have for `source`, long before the writer gets there."""
        if source.has_parts or not self.writes_at_once(first.format, several):
            return None
        writer = self.writer(lambda content: None, first.format, target, several)
        for each in (first, source):
            writer.begin(each.name, each.table)
        return writer.printer()

    def writes_at_once(self, input_format: str, several: bool) -> bool:
        """Whether records can be read as they are written, and need not wait for the end."""
        written = self.output_format(input_format)
        return written == "jsonl" or not (
            is_binary(written) or self._converts(input_format, several)
        )

    def _converts(self, input_format: str, several: bool) -> bool:
        return input_format != self.output_format(input_format) or (several and self.to is not None)
