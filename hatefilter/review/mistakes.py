"""`eval --errors`: the misjudged records, written as `scan --source` would write them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hatefilter.formats.options import ReadOptions
from hatefilter.formats.source import Source
from hatefilter.records.results import STEPS, ResultColumns, Results
from hatefilter.review.labels import Labelled
from hatefilter.review.sample import OnBatch
from hatefilter.scan.settings import ScanSettings, format_implied_by
from hatefilter.streams.destination import open_destination


@contextmanager
def mistake_file(path: Path, threshold: float) -> Iterator[OnBatch]:
    """CSV if the name says so, else JSONL."""
    settings = ScanSettings(
        ReadOptions(), ResultColumns(threshold, source=True), to=format_implied_by(path) or "jsonl"
    )
    with open_destination(path) as write:
        writer = settings.writer(write, "jsonl", path)

        def keep(source: Source, rows: list[Labelled], steps: list[int]) -> None:
            wrong = [
                at for at, row in enumerate(rows) if row.label != (steps[at] / STEPS >= threshold)
            ]
            writer.begin(source.name, source.table)
            writer.write(
                Results(
                    source.name, [rows[at].record for at in wrong], [steps[at] for at in wrong], {}
                )
            )

        yield keep
        writer.finish()
