"""`eval --errors`: the misjudged records, written as `scan --source` would write them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress
from pathlib import Path

import numpy as np

from hatefilter.errors import OutputError
from hatefilter.formats.format import begin_part
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.registry import format_implied_by
from hatefilter.records.batch import Batch, Part
from hatefilter.records.results import Results
from hatefilter.review.labels import Labelled
from hatefilter.review.reading import RecordSource
from hatefilter.review.scored_labels import OnBatch
from hatefilter.scan.settings import ScanSettings
from hatefilter.streams.destination import open_destination
from hatefilter.verdicts.decide import Verdicts
from hatefilter.verdicts.options import ScoringOptions


@contextmanager
def mistake_file(path: Path, options: ScoringOptions, harm: str | None = None) -> Iterator[OnBatch]:
    """In the format that the name says, else JSONL."""
    settings = ScanSettings(ReadOptions(), options, to=format_implied_by(path))
    with open_destination(path) as write:
        writer = settings.writer(write, "jsonl", path)

        def keep(source: RecordSource, rows: list[Labelled], verdicts: Verdicts) -> None:
            flagged = verdicts.flagged_for[harm] if harm else verdicts.flagged
            is_wrong = flagged != np.array([row.label for row in rows], bool)
            records = [row.record for row in compress(rows, is_wrong)]
            if isinstance(source, Part):
                begin_part(writer, source)
            else:
                writer.begin(source.name, source.table)
            written = writer.write(
                Results(source.name, Batch.of(records), verdicts.take(is_wrong).values)
            )
            for reject in written.left_out.values():
                raise OutputError(f"{reject.source}, line {reject.line}: {reject.reason}.")

        yield keep
        writer.finish()
