"""Everything that decides what a scan writes."""

from dataclasses import dataclass
from pathlib import PurePath

from hatefilter.formats.csv.writer import CsvWriter, SpoolingCsvWriter
from hatefilter.formats.json.writer import JsonlWriter
from hatefilter.formats.options import ReadOptions
from hatefilter.records.results import ResultColumns
from hatefilter.streams.compression import format_suffix
from hatefilter.streams.destination import Write

Writer = JsonlWriter | CsvWriter
_FORMAT_OF_SUFFIX = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def format_implied_by(path: PurePath | None) -> str | None:
    return _FORMAT_OF_SUFFIX.get(format_suffix(path)) if path else None


@dataclass(frozen=True)
class ScanSettings:
    reading: ReadOptions
    columns: ResultColumns
    exact: bool = False
    only: tuple[str, ...] = ()
    to: str | None = None
    raw_cells: bool = False

    def output_format(self, input_format: str) -> str:
        return self.to or ("csv" if input_format == "csv" else "jsonl")

    def writer(
        self, write: Write, input_format: str, target: PurePath | None, several: bool = False
    ) -> Writer:
        """`several`: other inputs follow, which under `--to csv` may be JSON."""
        if self.output_format(input_format) == "jsonl":
            return JsonlWriter(write, self.columns)
        spools = input_format != "csv" or (several and self.to == "csv")
        delimiter = "\t" if target and format_suffix(target) == ".tsv" else ","
        return (SpoolingCsvWriter if spools else CsvWriter)(
            write, self.columns, self.raw_cells, delimiter
        )
