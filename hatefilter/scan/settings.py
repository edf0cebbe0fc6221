"""Everything that decides what a scan writes."""

from dataclasses import dataclass
from pathlib import PurePath

from hatefilter.formats.format import Writer
from hatefilter.formats.options import ReadOptions, WriteOptions
from hatefilter.formats.registry import BY_NAME, written_as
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

    def output_format(self, input_format: str) -> str:
        return self.to or written_as(input_format)

    def writer(
        self, write: Write, input_format: str, target: PurePath | None, several: bool = False
    ) -> Writer:
        """`several`: other inputs follow, which under `--to` may be in any format."""
        written = BY_NAME[self.output_format(input_format)]
        assert written.writer
        options = WriteOptions(
            result_fields(self.scoring),
            suffix=format_suffix(target) if target else "",
            converts=input_format != written.name or (several and self.to is not None),
            raw_cells=self.raw_cells,
            bom=self.bom,
            own_fields=self.own_fields,
            outdated=outdated_by_a_rescan(),
        )
        return written.writer(write, options)
