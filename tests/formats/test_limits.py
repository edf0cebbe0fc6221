"""Past each stated limit, a refusal that names it, under a cap on memory and processor time."""

import gzip
import io
import lzma
import resource
import tarfile
import zipfile
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
from fuzz.packing import zipped
from fuzz.samples import SHEET, WORKBOOK
from helpers import FINE, jsonl, load, scan, write

from hatefilter.streams.compression import REDDIT_WINDOW_LOG, zstd

MEGABYTE = 1 << 20
COLUMNS, DEEP, MEMBERS, UNPACKS = "5,000 columns", "200 levels", "250,000 members", "unpacks to"


def parquet(columns, **options):
    pq.write_table(pa.table(columns), content := io.BytesIO(), **options)
    return content.getvalue()


def workbook(rows, **parts):
    sheet = b"<worksheet><sheetData>%b</sheetData></worksheet>" % rows
    parts = {f"xl/{name}.xml": part for name, part in parts.items()}
    return zipped(WORKBOOK | {SHEET.name: sheet} | parts, zipfile.ZIP_DEFLATED)


def tar_of_zeros(kind):
    """Two gigabytes in two megabytes."""
    info = tarfile.TarInfo("a.jsonl")
    info.size, info.type = 1 << 31, kind
    return gzip.compress(info.tobuf()) + gzip.compress(bytes(MEGABYTE)) * 2048


def zip_that_claims(size):
    content = zipped({"a.jsonl": bytes(MEGABYTE)}, zipfile.ZIP_DEFLATED)
    at = content.rindex(b"PK\x01\x02") + 24
    return content[:at] + size.to_bytes(4, "little") + content[at + 4 :]


def zip_with_members(count):
    one = zipped({"a": ""})
    start, end = one.index(b"PK\x01\x02"), bytearray(one[-22:])
    directory = one[start:-22] * count
    end[12:16] = len(directory).to_bytes(4, "little")
    return one[:start] + directory + end


def zip_with_a_window(size):
    content = zipped({"a.jsonl": jsonl(FINE)}, zipfile.ZIP_LZMA)
    at = content.index(b"a.jsonl") + len("a.jsonl") + 5
    return content[:at] + size.to_bytes(4, "little") + content[at + 4 :]


def xz_with_the_largest_window():
    content = bytearray(lzma.compress(b"text\nso\n"))
    content[16] = 40
    content[20:24] = zlib.crc32(content[12:20]).to_bytes(4, "little")
    return bytes(content)


def zstd_with_reddits_window():
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: REDDIT_WINDOW_LOG})
    return packer.compress(b"text\nso\n") + packer.flush()


def nested(value, wrap, levels):
    for _ in range(levels):
        value = wrap(value)
    return value


def inputs():
    """Each with what its refusal must say."""
    names = ["text", *(f"c{number}" for number in range(5000))]
    yield "wide.csv", "text" + ",a" * 1_000_000 + f"\n{FINE}\n", COLUMNS
    yield "wide.parquet", parquet(dict.fromkeys(names, pa.array([FINE]))), COLUMNS
    yield "wide.xlsx", workbook(b'<row><c r="XFD1"><v>1</v></c></row>'), COLUMNS

    yield "deep.jsonl", jsonl(FINE) + b'{"a":' * 1_000_000 + b"1" + b"}" * 1_000_000, DEEP
    yield "deep.js", "window.YTD.tweets.part0 = [" + '{"a":' * 999 + "1" + "}" * 999 + "]", DEEP
    yield "deep.xml", "<disqus><post>" + "<a>" * 1_000_000, DEEP
    yield "deep.xlsx", workbook(b"<row>" * 1_000_000), DEEP
    column = nested(pa.array([FINE]), lambda inner: pa.StructArray.from_arrays([inner], "a"), 500)
    yield "deep.parquet", parquet({"text": column}, store_schema=False), "100 levels"
    yield "deep.zip", nested(jsonl(FINE), lambda inner: zipped({"a": inner}), 50), "3 levels"

    yield "many.zip", zip_with_members(1_400_000), MEMBERS

    yield "large.zip", zip_that_claims(4_000_000_000), UNPACKS
    yield "large.tgz", tar_of_zeros(tarfile.REGTYPE), UNPACKS
    yield "header.tgz", tar_of_zeros(tarfile.XHDTYPE), "damaged"
    strings = b"<sst><si><t>%b</t></si></sst>" % (b"so " * MEGABYTE)
    row = b"<row>%b</row>" % (b'<c t="s"><v>0</v></c>' * 4000)
    yield "large.xlsx", workbook(row, sharedStrings=strings), UNPACKS
    one_row = pa.ListArray.from_arrays([0, 40_000_000], pa.nulls(40_000_000))
    yield "large.parquet", parquet({"text": [FINE], "votes": one_row}), UNPACKS

    yield "window.zip", zip_with_a_window(4_000_000_000), "more memory"
    yield "window.xz", xz_with_the_largest_window(), "more memory"
    yield "window.zst", zstd_with_reddits_window(), "more memory"


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    resource.setrlimit(resource.RLIMIT_DATA, (1536 * MEGABYTE, 1536 * MEGABYTE))


def test_each_limit_is_refused_by_name():
    expected = {write(name, content).name: words for name, content, words in inputs()}
    options = ["--to", "jsonl", "--jobs", 1, "--summary", "s.json"]
    run = scan(*expected, *options, expect=4, preexec_fn=cap)
    assert [each["path"] for each in load("s.json")["inputs"]] == list(expected)
    for name, words in expected.items():
        assert any(name in line and words in line for line in run.err.splitlines()), run.err
