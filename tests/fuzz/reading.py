"""Take an input through its reader and a writer, as a scan does, but without a model."""

import io
from dataclasses import dataclass, field

from helpers import parse_csv

from hatefilter.errors import HatefilterError
from hatefilter.formats.format import begin_part
from hatefilter.formats.options import WriteOptions
from hatefilter.formats.registry import BY_NAME
from hatefilter.formats.source import Source
from hatefilter.records.batch import Part
from hatefilter.records.results import Results
from hatefilter.verdicts.fields import FLAG, SCORE


@dataclass
class Outcome:
    format: str | None = None
    whole: Part | None = None
    batches: list = field(default_factory=list)
    is_refused: bool = False

    @property
    def records(self):
        return [record for batch in self.batches for record in batch.records]

    @property
    def rejects(self):
        return [reject for batch in self.batches for reject in batch.rejects]

    @property
    def passed_over(self):
        return sum(batch.passed_over for batch in self.batches)

    @property
    def account(self):
        """All that is scored, or else is reported as unscored or malformed."""
        kept = [record.texts or record.data for record in self.records]
        return str(kept + [reject.raw for reject in self.rejects])


def read(name, content, options, block):
    outcome = Outcome()
    blocks = (content[at : at + block] for at in range(0, len(content), block))
    try:
        source = Source(name, blocks, options)
        outcome.format, outcome.whole = source.format, Part(name, source.table)
        source.read(outcome.batches.append)
    except HatefilterError:
        outcome.is_refused = True
    else:  # a scan fails an input in which it finds no text at all
        has_text = any(batch.has_text_field for batch in outcome.batches)
        outcome.is_refused = bool(outcome.records) and not has_text
    return outcome


def rows_written(outcome, to):
    """None if the writer refuses."""
    options = WriteOptions((SCORE, FLAG), converts=outcome.format != to)
    content = io.BytesIO()
    try:
        writer = BY_NAME[to].writer(content.write, options)
        for batch in outcome.batches:
            if batch.records:
                part, count = batch.part or outcome.whole, len(batch.records)
                begin_part(writer, part)
                values = {SCORE: [0.5] * count, FLAG: [False] * count}
                writer.write(Results(part.name, batch, values))
        writer.finish()
    except HatefilterError:
        return None
    return _COUNTERS[to](content.getvalue())


def _csv_rows(content):
    delimiter = content.decode().partition("hate_flag")[0][-1]
    return sum(row[-2:] == ["0.5000", "false"] for row in parse_csv(content, delimiter))


def _jsonl_rows(content):
    return sum(line.endswith(b'"hate_flag":false}') for line in content.split(b"\n"))


def _parquet_rows(content):
    import pyarrow.parquet as pq

    return pq.read_metadata(io.BytesIO(content)).num_rows


def _xlsx_rows(content):
    import openpyxl

    return sum(sheet.max_row - 1 for sheet in openpyxl.load_workbook(io.BytesIO(content)))


_COUNTERS = {"jsonl": _jsonl_rows, "csv": _csv_rows, "parquet": _parquet_rows, "xlsx": _xlsx_rows}
