"""Any records, in any dialect and cut at any point, come back whole and in order."""

import csv
import gzip
import io
import json
from contextlib import suppress
from pathlib import PurePath

from helpers import parse_csv, parse_jsonl
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hatefilter.errors import InputError
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.source import Source
from hatefilter.scan.inputs import Input
from hatefilter.scan.observer import Observer
from hatefilter.scan.scanner import Scanner
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.tasks import TaskRunner
from hatefilter.scan.workers import Threads
from hatefilter.scoring.bundle import Bundle
from hatefilter.verdicts.judge import Judge
from hatefilter.verdicts.options import ScoringOptions

JUDGE = Judge(Bundle.open(), "cpu", ScoringOptions(threshold=0.5))
seeded = settings(max_examples=150, suppress_health_check=list(HealthCheck))
awkward = st.text(
    st.sampled_from('ab ,;|\t"\\\n\r{}[]:é\u2028🙂=')
    | st.characters(codec="utf-8", min_codepoint=32),
    max_size=12,
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | awkward,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["a", "b]", '"']), inner, max_size=3)
    ),
    max_leaves=6,
)
records = st.lists(
    st.fixed_dictionaries({"text": awkward, "extra": values}), min_size=1, max_size=8
)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
block_sizes = st.integers(1, 40)


def scanned(content, block, count, to=None):
    """The output, once the counts agree with it and with the `count` records that went in."""
    blocks = (content[at : at + block] for at in range(0, len(content), block))
    source = Source("input", blocks, ReadOptions())
    chosen = ScanSettings(ReadOptions(), JUDGE.options, to=to, raw_cells=True)
    out, rejects = io.BytesIO(), io.BytesIO()
    observer = Observer()
    observer.write_rejects = rejects.write
    writer = chosen.writer(out.write, source.format, None)
    scanner = Scanner(Threads(TaskRunner(JUDGE, ()), 2), chosen, "model", observer)

    def open_(job):
        job.source, job.printer = source, chosen.printer(source, source, None)

    for job in scanner.jobs([Input("input", PurePath())], open_):
        report = job.report
        scanner.write(job, writer, observer.rejected)
    writer.finish()

    if chosen.output_format(source.format) == "csv":
        rows = parse_csv(out.getvalue(), source.table.delimiter if source.table else ",")[1:]
        flags = [json.loads(row[-1] or "null") for row in rows]
    else:
        flags = [record["hate_flag"] for record in parse_jsonl(out.getvalue())]
    rejected = len(parse_jsonl(rejects.getvalue()))
    assert report.read == len(flags) + rejected and count in (None, report.read)
    assert (report.scored, report.flagged, report.unscored, report.malformed) == (
        len(flags) - flags.count(None),
        flags.count(True),
        flags.count(None),
        rejected,
    )
    return out.getvalue()


def own_fields(out):
    return [
        {key: value for key, value in record.items() if key[:5] != "hate_"}
        for record in parse_jsonl(out)
    ]


@seeded
@given(
    records,
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.booleans(),
    encodings,
    block_sizes,
    st.booleans(),
)
def test_jsonl_keeps_its_bytes(records, line_end, escaped, encoding, block, packed):
    lines = [json.dumps(record, ensure_ascii=escaped) for record in records]
    content = line_end.join(lines).encode(encoding)
    out = scanned(gzip.compress(content, mtime=0) if packed else content, block, len(records))
    assert [
        line.rpartition(',"hate_score"')[0] + "}" for line in out.decode().split("\n")[:-1]
    ] == lines


@seeded
@given(
    records,
    st.sampled_from([None, "items", "whatever"]),
    st.sampled_from([None, 0, 2]),
    encodings,
    block_sizes,
)
def test_documents(records, key, indent, encoding, block):
    document = {"version": [1], key: records, "next": None} if key else records
    out = scanned(
        json.dumps(document, indent=indent, ensure_ascii=False).encode(encoding),
        block,
        len(records),
    )
    assert own_fields(out) == records


@seeded
@given(
    st.lists(st.tuples(awkward, awkward), max_size=12),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    encodings,
    block_sizes,
)
def test_tables_keep_their_cells(cells, delimiter, quoting, encoding, block):
    rows = [["id", "text", "note"], *([str(number), *pair] for number, pair in enumerate(cells))]
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows(rows)
    content = saved.getvalue().encode(encoding)
    assert [row[:-2] for row in parse_csv(scanned(content, block, len(cells)), delimiter)] == rows
    assert [
        list(record.values()) for record in own_fields(scanned(content, block, len(cells), "jsonl"))
    ] == rows[1:]


@seeded
@given(records, block_sizes)
def test_json_to_csv_keeps_every_text(records, block):
    header, *rows = parse_csv(
        scanned("\n".join(map(json.dumps, records)).encode(), block, len(records), "csv")
    )
    assert [row[header.index("text")] for row in rows] == [record["text"] for record in records]


@seeded
@given(st.lists(st.none() | st.binary(max_size=12), max_size=12), block_sizes)
def test_junk_lines_never_cost_a_good_record(junk, block):
    good = b'{"text": "good"}'
    lines = [
        good,
        *(good if line is None else b"!" + line.replace(b"\n", b"") for line in junk),
        good,
    ]
    assert len(parse_jsonl(scanned(b"\n".join(lines), block, len(lines)))) == lines.count(good)


@settings(seeded, max_examples=600)
@given(
    st.lists(
        st.sampled_from(
            [*'{}[]",:\\\n\r\t 1;', '"text"', '"data"', '{"text":"a"}', "text", "null", "\0"]
        )
    ),
    block_sizes,
)
def test_any_input_is_read_or_refused_cleanly(pieces, block):
    with suppress(InputError):
        scanned("".join(pieces).encode(), block, None, "jsonl")
