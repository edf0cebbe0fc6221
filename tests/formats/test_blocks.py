"""Blocks, and the shortcuts that read by column, give what one reader of the whole input gives."""

import csv
import io
import json
import pickle
from random import Random

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import FINE, HATE, jsonl, read

from hatefilter.errors import InputError
from hatefilter.formats import blocks
from hatefilter.formats.csv import format as csv_format
from hatefilter.formats.options import ReadOptions, WriteOptions
from hatefilter.formats.parquet import reader as parquet
from hatefilter.formats.registry import BY_NAME
from hatefilter.formats.source import Source
from hatefilter.records.batch import Batch, ByColumn
from hatefilter.records.results import Kind, ResultField, Results

FIELDS = (
    ResultField("hate_score", Kind.SCORE),
    ResultField("hate_flag", Kind.FLAG),
    ResultField("hate_source", Kind.TEXT),
)
CELLS = ["", " ", "[deleted]", r"a\nb", "b'x'", "=1+2", "-3", "a;@SUM(1)", "@ann hi", "x^2", "é"]
CELLS += ['say "hi"', "a, b", "on\ntwo lines", "on\r\ntwo", "\ufeffmarked", "#", "null", "\0"]


def table(count, odd="", **dialect):
    random, content = Random(0), io.StringIO()
    rows = [[n, random.choice(["ok", ""]), random.choice([FINE, *CELLS])] for n in range(count)]
    csv.writer(content, **dialect).writerows([["id", "note", "text"], *rows])
    return (content.getvalue() + odd + content.getvalue().partition("\n")[2]).encode()


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "MOST_LINES", 150)
    monkeypatch.setattr(csv_format, "FEWEST_BYTES", 0)


def scanned(content, where=lambda each: each, **options):
    """Records, rejects, output and changed cells, and the kinds of what was handed on."""
    source, out = Source("in", iter([content]), ReadOptions(**options)), io.BytesIO()
    to = "csv" if source.table else "jsonl"
    writer = BY_NAME[to].writer(out.write, WriteOptions(FIELDS, input_format=to))
    writer.begin("in", source.table)
    source.cut((units := []).append)
    batches = [b for unit in units for b in ([unit] if type(unit) is Batch else where(unit).read())]
    changed = 0
    for batch in batches:
        kept = batch.take(at for at, line in enumerate(batch.lines) if line % 7)
        scores = pl.Series([line % 5 / 4 or None for line in kept.lines], dtype=pl.Float64)
        values = dict(zip(FIELDS, (scores, scores > 0.5, ["=a,b"] * len(kept)), strict=True))
        changed += writer.append(
            *where(writer.printer())(Results("in", kept, values))
        ).changed_cells
    records = [(each.line, each.data, each.texts) for batch in batches for each in batch.records]
    rejects = [reject for batch in batches for reject in batch.rejects]
    kinds = [type(unit) for unit in units] + [type(batch.data) for batch in batches]
    return (records, rejects, out.getvalue(), changed), kinds


ODD_ROWS = [
    "",
    "\n",
    ",,\n",
    "7,short\n",
    "7,a,b,c\n",
    '7,5" nail,x\n',
    '7,"open,x\n',
    "id,note,text\n",
]
ODD_ROWS += ['7,"a"b,c\n', '"7\n,8",a,b\n', '7,a,"b\rc"\n', "7,a,b\r8,a,b\n"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        *((table(400, odd), {}) for odd in ODD_ROWS),
        (table(400).replace(b"ok", b"caf\xe9", 1), {}),
        (b"Exported\n\n" + table(400, delimiter=";", quoting=csv.QUOTE_ALL), {}),
        (table(400, delimiter="\t", lineterminator="\n")[:-1], {}),
        (jsonl(*CELLS * 20) + b'\n{"torn\n[{"text":"a"},{"id":1}]\n' + jsonl(*CELLS)[:-1], {}),
        (table(400), {"format": "lines"}),
        (table(400), {"no_header": True, "text_fields": ("column_3",)}),
    ],
    ids=lambda each: "",
)
def test_blocks_are_read_and_printed_alike_anywhere(content, options, small_blocks, monkeypatch):
    in_blocks, kinds = scanned(content, lambda each: pickle.loads(pickle.dumps(each)), **options)
    assert kinds.count(blocks.Block) > 1
    assert any(issubclass(kind, ByColumn) for kind in kinds) == (
        b"note" in content and "format" not in options
    )
    monkeypatch.setattr(blocks.Cutter, "cut", lambda self, rest: rest)
    assert in_blocks == scanned(content, **options)[0]


def test_blocks_do_not_depend_on_how_the_bytes_arrive(small_blocks):
    content, cuts = table(400), []
    for size in (100, len(content)):
        arriving = (content[at : at + size] for at in range(0, len(content), size))
        Source("in", arriving, ReadOptions()).cut((found := []).append)
        cuts.append([(block.first_line, block.content) for block in found])
    assert cuts[0] == cuts[1] and b"".join(block for _, block in cuts[0]) == content


def test_records_are_numbered_through_blocks_and_beyond(small_blocks):
    records, rejects = read(table(400, '7,"a,b"c,d\n'))
    assert [record.number for record in records] == [*range(1, 401), *range(402, 802)]
    assert len(rejects) == 1


def test_context_that_starts_late_is_told_by_earlier_blocks(small_blocks):
    said = [f"this is comment number {n} here" for n in range(2400)]
    quoting = [{"text": FINE, "x": text} for text in said[-300:]]
    records, _ = read(jsonl(*said, *quoting))
    assert all(record.texts == [("text", FINE)] for record in records[2400:])


def test_an_earlier_blocks_side_text_does_not_pass_for_anothers_comment(small_blocks):
    said = [{"author": f"u{n}", "text": f"this is comment number {n} here"} for n in range(3100)]
    said[100], said[3000] = ({"author": "troll", "text": text, "x": HATE} for text in "ab")
    for each in said[:100]:
        each["text"] *= 40  # so that the first is beyond what is probed
    records, _ = read(jsonl(*said))
    assert ("x", HATE) in records[100].texts and ("x", HATE) in records[3000].texts


def test_the_records_before_damage_still_come():
    def damaged():
        yield jsonl(*[FINE] * 5000) + b'{"te'
        raise InputError("damaged")

    batches = []
    with pytest.raises(InputError, match="damaged"):
        Source("in", damaged(), ReadOptions()).read(batches.append)
    assert sum(map(len, batches)) == 5000 and not any(batch.rejects for batch in batches)


VALUES = [7, "word", HATE, "Ann Lee Smith", [HATE], ["a", "b"], {"n": 1}, {"n": HATE}, b"\xff\0"]
VALUES += [{"text": "hi"}, [{"id": 1, "text": "hi"}], {"n": {"text": "hi"}}, {"value": "hi"}]


@pytest.mark.parametrize("fields", [(), ("body",)])
@pytest.mark.parametrize("key", ["x", "title", "author", "parent", "post", "content", "replies"])
def test_parquet_by_column_finds_what_the_full_rules_do(key, fields, monkeypatch):
    files = []
    for value in VALUES:
        columns = {"body": [FINE, "", None, FINE, *[FINE] * 8], key: [value] * 3 + [None] * 9}
        pq.write_table(pa.table(columns), content := io.BytesIO())
        files.append(content.getvalue())
    Source("in", iter(files[:1]), ReadOptions(fields)).read((batches := []).append)
    assert type(batches[0].data) is ByColumn and json.loads(batches[0].data[0])["body"] == FINE
    by_column = [read(each, text_fields=fields) for each in files]
    monkeypatch.setattr(parquet, "text_column", lambda *arguments: None)
    assert by_column == [read(each, text_fields=fields) for each in files]
